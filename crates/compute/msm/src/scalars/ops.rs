//! The functions that are compiled for each scalar field. All other code sees scalars as bytes.

use ark_ff::BigInteger;
use proofmill_arith::{FieldSpec, Scalar};

use super::glv::GlvDecomposer;
use super::profile::{Profile, SAMPLES, magnitude, sample_position};
use super::terms::{BlockBuilder, Terms};

/// A scalar field that is known only at run time.
pub(crate) struct ScalarOps {
    pub field: FieldSpec,
    /// Writes the limbs of each scalar as an integer, out of Montgomery form.
    pub to_integers: fn(&[u8], &mut [u64]),
    magnitude_bits: fn(&[u8]) -> u32,
    add_terms: fn(&[u8], Option<&GlvDecomposer>, &mut BlockBuilder<'_>),
}

impl ScalarOps {
    pub fn of<F: Scalar>() -> Self {
        Self {
            field: FieldSpec::of::<F>(),
            to_integers: to_integers::<F>,
            magnitude_bits: |scalar| magnitude(F::from_limb_bytes(scalar)).0.num_bits(),
            add_terms: add_terms::<F>,
        }
    }

    /// Samples `scalars`, of which there is at least one.
    pub fn profile(&self, scalars: &[u8]) -> Profile {
        let size = self.field.bytes();
        let sample =
            |sample| &scalars[sample_position(sample, scalars.len() / size) * size..][..size];
        Profile::of_lengths(&|index| (self.magnitude_bits)(sample(index)))
    }

    /// The length of the longest magnitude in a sample of `scalars`.
    pub fn longest_sample(&self, scalars: &[u8]) -> usize {
        let size = self.field.bytes();
        let positions = (0..SAMPLES).map(|sample| sample_position(sample, scalars.len() / size));
        let samples = positions.filter_map(|position| scalars.chunks_exact(size).nth(position));
        samples.map(self.magnitude_bits).max().unwrap_or(0) as usize
    }

    /// The profile of [`SAMPLES`] scalars that have been sampled already.
    pub fn profile_of_samples(&self, samples: &[u8]) -> Profile {
        let size = samples.len() / SAMPLES;
        Profile::of_lengths(&|index| (self.magnitude_bits)(&samples[index * size..][..size]))
    }

    /// The terms for the CPU. Scalar i goes with base `indices[i]`, or with base i. With a
    /// `decomposer`, the widest scalars are split in two.
    pub fn terms(
        &self,
        scalars: &[u8],
        indices: Option<&[u32]>,
        decomposer: Option<&GlvDecomposer>,
    ) -> Terms {
        let add_terms = |scalars: &[u8], builder: &mut BlockBuilder<'_>| {
            (self.add_terms)(scalars, decomposer, builder);
        };
        Terms::new(scalars, self.field.bytes(), indices, &add_terms)
    }
}

fn to_integers<F: Scalar>(scalars: &[u8], limbs: &mut [u64]) {
    let integers = limbs.chunks_exact_mut(F::BigInt::NUM_LIMBS);
    for (scalar, integer) in scalars.chunks_exact(size_of::<F>()).zip(integers) {
        integer.copy_from_slice(F::from_limb_bytes(scalar).into_bigint().as_ref());
    }
}

/// Gives `builder` the magnitude and the sign of each scalar that is not zero.
fn add_terms<F: Scalar>(
    scalars: &[u8],
    decomposer: Option<&GlvDecomposer>,
    builder: &mut BlockBuilder<'_>,
) {
    let minus_one = -F::ONE;
    for (position, scalar) in scalars.chunks_exact(size_of::<F>()).enumerate() {
        let scalar = F::from_limb_bytes(scalar);
        if scalar.is_zero() {
            continue;
        }
        // Witnesses are full of ones, which need no conversion from Montgomery form.
        if scalar == F::ONE || scalar == minus_one {
            builder.push_narrow(position, 1, scalar != F::ONE);
            continue;
        }
        let (magnitude, is_negative) = magnitude(scalar);
        if magnitude.num_bits() <= u64::BITS {
            builder.push_narrow(position, magnitude.as_ref()[0], is_negative);
        } else if let Some(decomposer) = decomposer {
            for (half, (part, is_negated)) in decomposer.split(magnitude).iter().enumerate() {
                builder.push_wide(half, position, part.as_ref(), is_negative != *is_negated);
            }
        } else {
            builder.push_wide(0, position, magnitude.as_ref(), is_negative);
        }
    }
}
