//! How gnark writes numbers and points.
//!
//! Numbers are big-endian and plain, with c1 before c0. A point's first byte holds a flag in the bits
//! that the prime leaves free:
//!
//! | Free bits | Raw | Raw identity | Smaller y | Larger y | Compressed identity |
//! |---|---|---|---|---|---|
//! | Two | 00 | All zeros | 10 | 11 | 01 |
//! | Three or more | 000 | 010 | 100 | 101 | 110 |

use std::fmt;

use ark_ec::short_weierstrass::Affine;
use ark_ec::{AffineRepr, CurveConfig};
use ark_ff::{AdditiveGroup, Field, PrimeField};
use bytes::{Buf, Bytes};
use proofmill_arith::{Curve, Element, ElementExt};
use proofmill_formats::points::{in_group, on_curve, write_uncompressed};
use proofmill_formats::{Cause, PointFault};

type Prime<C> = <<C as CurveConfig>::BaseField as Field>::BasePrimeField;

/// How the points of a list are stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// x and a flag, from `WriteTo`.
    Compressed,
    /// x and y, from `WriteRawTo`.
    Raw,
    /// Go's memory, which is laid out as ours, from `WriteDump`.
    Dump,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Flag {
    Raw,
    RawIdentity,
    Smaller,
    Larger,
    CompressedIdentity,
}

fn flag_bits<C: Curve>() -> u32 {
    (8 * size_of::<Prime<C>>() as u32 - Prime::<C>::MODULUS_BIT_SIZE).min(3)
}

fn flag<C: Curve>(first_byte: u8) -> Option<Flag> {
    let bits = flag_bits::<C>();
    Some(match (bits, first_byte >> (8 - bits)) {
        (_, 0) => Flag::Raw,
        (3, 0b010) => Flag::RawIdentity,
        (2, 0b10) | (3, 0b100) => Flag::Smaller,
        (2, 0b11) | (3, 0b101) => Flag::Larger,
        (2, 0b01) | (3, 0b110) => Flag::CompressedIdentity,
        _ => return None,
    })
}

/// Reads an element whose first `skipped_bits` are not part of it, if it is below the prime.
pub(super) fn element<F: Field>(bytes: &[u8], skipped_bits: u32) -> Option<F> {
    let degree = F::extension_degree() as usize;
    let mut parts = [F::BasePrimeField::ZERO; 2];
    for (index, part) in bytes.rchunks_exact(bytes.len() / degree).enumerate() {
        let mut integer = <F::BasePrimeField as PrimeField>::BigInt::default();
        let limbs = integer.as_mut();
        for (limb, word) in limbs.iter_mut().zip(part.as_chunks().0.iter().rev()) {
            *limb = u64::from_be_bytes(*word);
        }
        if index + 1 == degree {
            *limbs.last_mut()? &= u64::MAX >> skipped_bits;
        }
        parts[index] = F::BasePrimeField::from_bigint(integer)?;
    }
    F::from_base_prime_field_elems(parts.into_iter().take(degree))
}

impl Form {
    pub fn point_bytes<C: Curve>(self) -> usize {
        match self {
            Self::Compressed => size_of::<C::BaseField>(),
            Self::Raw | Self::Dump => size_of::<Affine<C>>(),
        }
    }

    /// Reads a point that is on its curve. A compressed one has y² in place of y, for [`choose_root`].
    pub fn start<C: Curve>(self, bytes: &[u8]) -> Result<Affine<C>, PointFault> {
        let (x, y) = bytes.split_at(size_of::<C::BaseField>());
        let read = |bytes, skipped| element(bytes, skipped).ok_or(PointFault::Coordinate);
        let point = match (self, flag::<C>(bytes[0])) {
            (Self::Dump, _) => Affine::from_limb_bytes(bytes),
            (Self::Raw, Some(Flag::Raw)) => Affine::new_unchecked(read(x, 0)?, read(y, 0)?),
            (Self::Compressed, Some(Flag::Smaller | Flag::Larger)) => {
                let x: C::BaseField = read(x, flag_bits::<C>())?;
                let square = C::add_b(x.square() * x) + C::mul_by_a(x);
                return Ok(Affine::new_unchecked(x, square));
            }
            (Self::Raw, Some(Flag::RawIdentity))
            | (Self::Compressed, Some(Flag::CompressedIdentity))
                if bytes[0] << flag_bits::<C>() == 0 && bytes[1..].iter().all(|it| *it == 0) =>
            {
                return Ok(Affine::identity());
            }
            _ => return Err(PointFault::Coordinate),
        };
        on_curve(&point).map(|()| point)
    }
}

/// Completes the compressed point at `bytes`, which [`Form::start`] began, with either `root` of y².
pub(super) fn choose_root<C: Curve>(
    bytes: &[u8],
    point: &mut Affine<C>,
    root: C::BaseField,
) -> Result<(), PointFault> {
    if !root.is_reduced() || root.square() != point.y {
        return Err(PointFault::OffCurve);
    }
    // arkworks orders an extension as gnark does, by c1 and then by c0.
    let is_wanted = (root > -root) == (flag::<C>(bytes[0]) == Some(Flag::Larger));
    point.y = if is_wanted { root } else { -root };
    Ok(())
}

/// Reads one point that is on its curve.
pub(super) fn point<C: Curve>(form: Form, bytes: &[u8]) -> Result<Affine<C>, PointFault> {
    let mut point = form.start::<C>(bytes)?;
    if form == Form::Compressed {
        let root = point.y.sqrt().ok_or(PointFault::OffCurve)?;
        choose_root(bytes, &mut point, root)?;
    }
    Ok(point)
}

/// Appends `point` in the raw form.
pub(super) fn write_point<C: Curve>(point: &Affine<C>, out: &mut Vec<u8>) {
    let start = out.len();
    out.resize(start + size_of::<Affine<C>>(), 0);
    write_uncompressed(&[*point], &mut out[start..]);
    if point.is_zero() && flag_bits::<C>() == 3 {
        out[start] = 0b010 << 5;
    }
}

/// gnark's files name neither their curve nor their version, so any fault may be another layout.
pub(super) fn unreadable(part: impl fmt::Display, problem: impl fmt::Display) -> Cause {
    Cause::GnarkLayout(format!("{part} {problem}"))
}

/// Reads one of gnark's files from its front.
pub(super) struct Reader {
    rest: Bytes,
    /// That of its first point, which every other must have.
    form: Option<Form>,
}

impl Reader {
    pub fn new(bytes: Bytes) -> Self {
        Self {
            rest: bytes,
            form: None,
        }
    }

    /// The next `count` items of `size` bytes.
    pub fn items(&mut self, part: &str, count: u64, size: usize) -> Result<Bytes, Cause> {
        match count.checked_mul(size as u64) {
            Some(length) if length <= self.rest.len() as u64 => {
                Ok(self.rest.split_to(length as usize))
            }
            _ => Err(unreadable(part, "runs past the end of the file")),
        }
    }

    pub fn u32(&mut self, part: &str) -> Result<u64, Cause> {
        Ok(self.items(part, 1, 4)?.get_u32().into())
    }

    pub fn u64(&mut self, part: &str) -> Result<u64, Cause> {
        Ok(self.items(part, 1, 8)?.get_u64())
    }

    pub fn scalar<F: Field + Element>(&mut self, part: &str) -> Result<Option<F>, Cause> {
        Ok(element(&self.items(part, 1, size_of::<F>())?, 0))
    }

    /// The form of the file's points. If none has been read yet, the next is one on `C`.
    pub fn form<C: Curve>(&mut self) -> Form {
        let first = self.rest.first().and_then(|byte| flag::<C>(*byte));
        *self.form.get_or_insert(match first {
            Some(Flag::Raw | Flag::RawIdentity) => Form::Raw,
            _ => Form::Compressed,
        })
    }

    /// The next point, or what keeps it out of its group.
    pub fn any_point<C: Curve>(
        &mut self,
        part: &str,
    ) -> Result<Result<Affine<C>, PointFault>, Cause> {
        let form = self.form::<C>();
        let bytes = self.items(part, 1, form.point_bytes::<C>())?;
        Ok(point(form, &bytes).and_then(|point| in_group(&point).map(|()| point)))
    }

    /// The next point, which must generate its group.
    pub fn setup_point<C: Curve>(&mut self, part: &str) -> Result<Affine<C>, Cause> {
        match self.any_point::<C>(part)? {
            Ok(point) if point.is_zero() => Err(unreadable(part, "is the identity")),
            point => point.map_err(|fault| unreadable(part, fault)),
        }
    }

    pub fn finish(self) -> Result<(), Cause> {
        match self.rest.len() {
            0 => Ok(()),
            extra => Err(unreadable(
                "its last part",
                format_args!("is followed by {extra} more bytes"),
            )),
        }
    }
}
