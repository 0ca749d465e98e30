//! gnark's proof: A, B, C, a u32 count and the commitments, and one point that proves knowledge of
//! them. That is there even when they are none.

use bytes::Bytes;
use proofmill_arith::{Curve, PairingCurve};
use proofmill_formats::{Cause, Error, Rejection, named};

use super::encoding::{Reader, write_point};

/// A Groth16 proof with its commitments.
pub struct Proof<E: PairingCurve> {
    pub(super) groth16: crate::proof::Proof<E>,
    pub(super) commitments: Vec<E::G1Affine>,
    pub(super) knowledge: E::G1Affine,
}

impl<E: PairingCurve> Proof<E> {
    /// The length of [`Self::to_bytes`] with so many `commitments`.
    pub fn raw_bytes(commitments: usize) -> usize {
        (3 + commitments) * size_of::<E::G1Affine>() + size_of::<E::G2Affine>() + size_of::<u32>()
    }

    /// What gnark's `WriteRawTo` writes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        write_point(&self.groth16.a, &mut out);
        write_point(&self.groth16.b, &mut out);
        write_point(&self.groth16.c, &mut out);
        out.extend((self.commitments.len() as u32).to_be_bytes());
        for point in self.commitments.iter().chain([&self.knowledge]) {
            write_point(point, &mut out);
        }
        out
    }

    /// Reads that, or what `WriteTo` writes, and checks that each point is in its group. There must be
    /// at most `most_commitments`.
    pub fn from_bytes(name: &str, bytes: Bytes, most_commitments: usize) -> Result<Self, Error> {
        named(name, || {
            let mut reader = Reader::new(bytes);
            let groth16 = crate::proof::Proof {
                a: next(&mut reader, "A")?,
                b: next(&mut reader, "B")?,
                c: next(&mut reader, "C")?,
            };
            let found = reader.u32("the count of commitments")? as usize;
            if found > most_commitments {
                return Err(Cause::Rejected(Rejection::CommitmentCount {
                    expected: most_commitments,
                    found,
                }));
            }
            let commitments = (0..found).map(|_| next(&mut reader, "a commitment"));
            let proof = Self {
                groth16,
                commitments: commitments.collect::<Result<_, _>>()?,
                knowledge: next(&mut reader, "the proof of knowledge")?,
            };
            reader.finish().map(|()| proof)
        })
    }
}

fn next<C: Curve>(
    reader: &mut Reader,
    name: &'static str,
) -> Result<ark_ec::short_weierstrass::Affine<C>, Cause> {
    (reader.any_point(name)?).map_err(|fault| Cause::Rejected(Rejection::Point { name, fault }))
}
