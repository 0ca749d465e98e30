//! Values cross between the libraries and arkworks as bytes: scalars little-endian, and points in
//! Zcash's uncompressed encoding, which is also arkworks' on this curve.

use ark_bls12_381::{Bls12_381, Fr};
use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::Affine;
use ark_ff::{BigInt, PrimeField};
use ark_serialize::{CanonicalDeserialize, CanonicalSerialize};
use proofmill_arith::Curve;
use proofmill_groth16::Proof;

pub(crate) type ScalarBytes = [u8; 32];

/// The libraries' scalars are always below r.
pub(crate) fn decode_scalar(bytes: &ScalarBytes) -> Fr {
    let limbs = bytes.as_chunks().0;
    let integer = BigInt(std::array::from_fn(|i| u64::from_le_bytes(limbs[i])));
    Fr::from_bigint(integer).unwrap_or_default()
}

#[cfg(feature = "sapling")]
pub(crate) fn encode_scalar(value: Fr) -> ScalarBytes {
    let limbs = value.into_bigint().0.map(u64::to_le_bytes);
    std::array::from_fn(|index| limbs.as_flattened()[index])
}

/// A point of a parameter file, or what is wrong with it. The file leaves identities out. Testing
/// the subgroup costs some hundred times as much as the rest.
pub(crate) fn decode_point<C: Curve>(
    bytes: &[u8],
    tests_subgroup: bool,
) -> Result<Affine<C>, &'static str> {
    match Affine::<C>::deserialize_uncompressed_unchecked(bytes) {
        Err(_) => Err("is not the encoding of a point"),
        Ok(point) if point.is_zero() => Err("is the identity"),
        Ok(point) if !point.is_on_curve() => Err("is not on the curve"),
        Ok(point) if tests_subgroup && !point.is_in_correct_subgroup_assuming_on_curve() => {
            Err("is not in the subgroup of order r")
        }
        Ok(point) => Ok(point),
    }
}

/// `N` is 96 in G1 and 192 in G2.
pub(crate) fn encode_point<const N: usize>(point: &Affine<impl Curve>) -> [u8; N] {
    let mut bytes = [0; N];
    (point.serialize_uncompressed(&mut bytes[..])).expect("the array has a point's size");
    bytes
}

/// The three points of a proof.
pub(crate) struct ProofBytes {
    pub a: [u8; 96],
    pub b: [u8; 192],
    pub c: [u8; 96],
}

impl ProofBytes {
    pub fn of(proof: &Proof<Bls12_381>) -> Self {
        Self {
            a: encode_point(&proof.a),
            b: encode_point(&proof.b),
            c: encode_point(&proof.c),
        }
    }

    /// The text of a `proof.json`.
    pub fn to_json(&self) -> String {
        fn decode<C: Curve>(bytes: &[u8]) -> Affine<C> {
            Affine::deserialize_uncompressed_unchecked(bytes).expect("a library encoded it")
        }
        let a = decode(&self.a);
        let b = decode(&self.b);
        let c = decode(&self.c);
        Proof::<Bls12_381> { a, b, c }.to_json()
    }
}

/// The text of a `public.json`.
pub(crate) fn public_to_json(inputs: impl Iterator<Item = ScalarBytes>) -> String {
    let inputs: Vec<_> = inputs.map(|bytes| decode_scalar(&bytes)).collect();
    proofmill_formats::public_to_json(&inputs)
}
