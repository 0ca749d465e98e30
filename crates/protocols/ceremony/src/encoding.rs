//! The three forms of a point in a ceremony's files.

use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::Affine;
use ark_ff::{Field, PrimeField};
use proofmill_arith::{Curve, ElementExt, as_bytes, parallel};
use proofmill_formats::PointFault;
use proofmill_formats::points::{on_curve, write_big_endian, write_uncompressed};

/// Flags in the first byte. BLS12-381 has these too, and not Zcash's.
const IS_LARGER: u8 = 0x80;
const IS_IDENTITY: u8 = 0x40;
/// Points that a thread converts at a time.
pub(crate) const TASK: usize = 1 << 9;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Encoding {
    /// As in memory.
    Stored,
    /// x and y as big-endian integers, c1 before c0.
    Uncompressed,
    /// x alone, with flags.
    Compressed,
}

impl Encoding {
    /// The size of a point that takes `stored` bytes in memory.
    pub fn size(self, stored: usize) -> usize {
        match self {
            Self::Compressed => stored / 2,
            _ => stored,
        }
    }

    pub fn encode<C: Curve>(self, points: &[Affine<C>]) -> Vec<u8> {
        let size = self.size(size_of::<Affine<C>>());
        let mut bytes = vec![0; points.len() * size];
        parallel::for_each_part(&mut bytes, TASK * size, &|first, bytes| {
            let points = &points[first / size..][..bytes.len() / size];
            match self {
                Self::Stored => bytes.copy_from_slice(as_bytes(points)),
                Self::Uncompressed => write_uncompressed(points, bytes),
                Self::Compressed => {
                    (points.iter().zip(bytes.chunks_exact_mut(size))).for_each(compress)
                }
            }
        });
        bytes
    }

    /// Reads one point, and checks that it is on the curve.
    pub fn decode<C: Curve>(self, bytes: &[u8]) -> Result<Affine<C>, PointFault> {
        let point = match self {
            Self::Stored => Affine::from_limb_bytes(bytes),
            _ if bytes[0] == IS_IDENTITY && bytes[1..].iter().all(|byte| *byte == 0) => {
                Affine::identity()
            }
            Self::Uncompressed => {
                let (x, y) = bytes.split_at(bytes.len() / 2);
                Affine::new_unchecked(read_big_endian(x, 0)?, read_big_endian(y, 0)?)
            }
            Self::Compressed => {
                let x = read_big_endian(bytes, IS_LARGER)?;
                let point = Affine::get_point_from_x_unchecked(x, bytes[0] & IS_LARGER != 0);
                return point.ok_or(PointFault::OffCurve);
            }
        };
        on_curve(&point).map(|()| point)
    }
}

/// The form in which hashes take single points.
pub(crate) fn uncompressed<C: Curve>(points: &[Affine<C>]) -> Vec<u8> {
    Encoding::Uncompressed.encode(points)
}

fn compress<C: Curve>((point, bytes): (&Affine<C>, &mut [u8])) {
    write_big_endian(&point.x, bytes);
    if point.is_zero() {
        bytes[0] = IS_IDENTITY;
    } else if point.y > -point.y {
        bytes[0] |= IS_LARGER;
    }
}

/// Reads a coordinate, less the `flags` of its first byte.
fn read_big_endian<F: Field>(bytes: &[u8], flags: u8) -> Result<F, PointFault> {
    let words = bytes
        .as_chunks()
        .0
        .iter()
        .map(|word| u64::from_be_bytes(*word));
    let flags = std::iter::once(u64::from(flags) << 56).chain(std::iter::repeat(0));
    let mut limbs = [0; 12];
    let limbs = &mut limbs[..bytes.len() / 8];
    for (limb, (word, flags)) in limbs.iter_mut().rev().zip(words.zip(flags)) {
        *limb = word & !flags;
    }
    let parts = limbs.chunks_exact(limbs.len() / F::extension_degree() as usize);
    let parts = parts.map_while(|limbs| {
        let mut integer = <F::BasePrimeField as PrimeField>::BigInt::default();
        integer.as_mut().copy_from_slice(limbs);
        F::BasePrimeField::from_bigint(integer)
    });
    F::from_base_prime_field_elems(parts).ok_or(PointFault::Coordinate)
}
