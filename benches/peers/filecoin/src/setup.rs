//! Throwaway parameters in bellperson's format. Its own setup would take a quarter of an hour for Window
//! PoSt. The circuit is one part many times over, so that part is run once, and the points are made on
//! the device.

use std::iter::successors;

use anyhow::Result;
use ark_bls12_381::{Fr, g1, g2};
use ark_ec::short_weierstrass::Affine;
use ark_ff::{
    AdditiveGroup, FftField, Field, PrimeField, UniformRand, Zero, batch_inversion_and_mul,
};
use ark_serialize::CanonicalSerialize;
use bellperson::{Circuit, ConstraintSystem, Index, LinearCombination, SynthesisError, Variable};
use blstrs::Scalar;
use proofmill_arith::Curve;
use proofmill_device::Device;
use rand::rngs::OsRng;
use rayon::prelude::*;

type Sum = LinearCombination<Scalar>;
/// A variable's polynomials in A, B and C, at τ.
type Columns = [Fr; 3];

/// The constraints of one part. Its input 0 is the constant, which all parts share.
#[derive(Default)]
struct Part {
    inputs: usize,
    private: usize,
    rows: Vec<[Vec<(Index, Fr)>; 3]>,
}

impl ConstraintSystem<Scalar> for Part {
    type Root = Self;

    fn alloc<F, A, AR>(&mut self, _: A, _: F) -> Result<Variable, SynthesisError> {
        self.private += 1;
        Ok(Variable(Index::Aux(self.private - 1)))
    }

    fn alloc_input<F, A, AR>(&mut self, _: A, _: F) -> Result<Variable, SynthesisError> {
        self.inputs += 1;
        Ok(Variable(Index::Input(self.inputs)))
    }

    fn enforce<A, AR, LA, LB, LC>(&mut self, _: A, a: LA, b: LB, c: LC)
    where
        LA: FnOnce(Sum) -> Sum,
        LB: FnOnce(Sum) -> Sum,
        LC: FnOnce(Sum) -> Sum,
    {
        let convert = |(Variable(index), value): (Variable, &Scalar)| {
            (index, Fr::from_le_bytes_mod_order(&value.to_bytes_le()))
        };
        let sums = [a(Sum::zero()), b(Sum::zero()), c(Sum::zero())];
        self.rows
            .push(sums.map(|sum| sum.iter().map(convert).collect()));
    }

    fn push_namespace<NR, N>(&mut self, _: N) {}

    fn pop_namespace(&mut self) {}

    fn get_root(&mut self) -> &mut Self {
        self
    }
}

impl Part {
    /// The columns of the constant and the inputs, given the Lagrange basis at the part's rows. Those of
    /// the private variables go to `private`.
    fn evaluate(&self, basis: &[Fr], private: &mut [Columns]) -> Vec<Columns> {
        let mut inputs = vec![[Fr::ZERO; 3]; 1 + self.inputs];
        for (row, weight) in self.rows.iter().zip(basis) {
            for (matrix, terms) in row.iter().enumerate() {
                for (index, coefficient) in terms {
                    let columns = match *index {
                        Index::Input(index) => &mut inputs[index],
                        Index::Aux(index) => &mut private[index],
                    };
                    columns[matrix] += *weight * coefficient;
                }
            }
        }
        inputs
    }
}

fn powers(first: Fr, ratio: Fr) -> impl Iterator<Item = Fr> {
    successors(Some(first), move |power| Some(*power * ratio))
}

/// A list of the file: its length, unless it is part of the head, and each scalar times the generator.
fn encode<C: Curve<ScalarField = Fr>>(
    device: &Device,
    scalars: &[Fr],
    has_length: bool,
) -> Result<Vec<u8>> {
    let points = proofmill_msm::multiples::<C>(device, scalars, &|_| ())?;
    let start = 4 * usize::from(has_length);
    let mut bytes = vec![0; start + size_of_val(&points[..])];
    bytes[..start].copy_from_slice(&u32::try_from(points.len())?.to_be_bytes()[..start]);
    let places = bytes[start..].par_chunks_mut(size_of::<Affine<C>>());
    (places.zip(&points)).try_for_each(|(place, point)| point.serialize_uncompressed(place))?;
    Ok(bytes)
}

/// The parameter file in pieces, and the number of constraints, for `copies` of `part` in a row.
pub fn parameters(
    device: &Device,
    part: impl Circuit<Scalar>,
    copies: usize,
) -> Result<(Vec<Vec<u8>>, usize)> {
    let mut shape = Part::default();
    part.synthesize(&mut shape)?;
    let constraints = copies * shape.rows.len();
    let size = (constraints + 1 + copies * shape.inputs).next_power_of_two();
    let [tau, alpha, beta, gamma, delta] = [(); 5].map(|()| Fr::rand(&mut OsRng));
    let vanishing = tau.pow([size as u64]) - Fr::ONE;
    let step = Fr::ONE / Fr::get_root_of_unity(size as u64).expect("the field has the root");
    // Lᵢ(τ) = (τⁿ − 1)/n · 1/(τ/ωⁱ − 1).
    let basis = |first: usize, count: usize| {
        let quotients = powers(tau * step.pow([first as u64]), step).take(count);
        let mut values = Vec::from_iter(quotients.map(|quotient| quotient - Fr::ONE));
        batch_inversion_and_mul(&mut values, &(vanishing / Fr::from(size as u64)));
        values
    };

    let mut private = Vec::new();
    private.par_extend(rayon::iter::repeat_n([Fr::ZERO; 3], copies * shape.private));
    let rows = shape.rows.len();
    let each = private.par_chunks_mut(shape.private).enumerate();
    let each: Vec<_> =
        (each.map(|(copy, own)| shape.evaluate(&basis(copy * rows, rows), own))).collect();
    let constant = [0, 1, 2].map(|matrix| each.iter().map(|inputs| inputs[0][matrix]).sum());
    let mut inputs = vec![constant];
    inputs.extend(each.iter().flat_map(|inputs| &inputs[1..]));
    // Each input has one more row in A.
    let extra = basis(constraints, inputs.len());
    (inputs.iter_mut().zip(extra)).for_each(|(columns, weight)| columns[0] += weight);

    let combined = |columns: &[Columns], divisor: Fr| -> Vec<Fr> {
        let factor = Fr::ONE / divisor;
        (columns
            .par_iter()
            .map(|[u, v, w]| (beta * u + alpha * v + w) * factor))
        .collect()
    };
    let used = |matrix: usize| -> Vec<Fr> {
        let all = inputs
            .par_iter()
            .chain(&private)
            .map(|columns| columns[matrix]);
        all.filter(|value| !value.is_zero()).collect()
    };
    const BLOCK: usize = 1 << 12;
    let mut h = vec![Fr::ZERO; size - 1];
    h.par_chunks_mut(BLOCK)
        .enumerate()
        .for_each(|(block, values)| {
            let first = vanishing / delta * tau.pow([(block * BLOCK) as u64]);
            (values.iter_mut().zip(powers(first, tau))).for_each(|(value, power)| *value = power);
        });

    let in_g1 = |scalars: &[Fr], has_length| encode::<g1::Config>(device, scalars, has_length);
    let in_g2 = |scalars: &[Fr], has_length| encode::<g2::Config>(device, scalars, has_length);
    let in_b = used(1);
    let pieces = vec![
        in_g1(&[alpha, beta], false)?,
        in_g2(&[beta, gamma], false)?,
        in_g1(&[delta], false)?,
        in_g2(&[delta], false)?,
        in_g1(&combined(&inputs, gamma), true)?,
        in_g1(&h, true)?,
        in_g1(&combined(&private, delta), true)?,
        in_g1(&used(0), true)?,
        in_g1(&in_b, true)?,
        in_g2(&in_b, true)?,
    ];
    Ok((pieces, constraints))
}
