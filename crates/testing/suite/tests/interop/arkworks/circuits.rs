//! Circuits to prove.

use ark_ff::PrimeField;
use ark_r1cs_std::fields::fp::FpVar;
use ark_r1cs_std::prelude::*;
use ark_relations::gr1cs::instance_outliner::{InstanceOutliner, outline_r1cs};
use ark_relations::gr1cs::{
    ConstraintSynthesizer, ConstraintSystemRef, R1CS_PREDICATE_LABEL, SynthesisError, Variable,
};
use ark_relations::lc;

/// `rounds` times x ← x² + x + round, through gadgets, with the result public. The sums nest, so
/// arkworks must inline them.
#[derive(Clone, Copy)]
pub struct Chain<F> {
    pub rounds: u64,
    pub start: Option<F>,
    /// Added to the public result, which then breaks the last constraint.
    pub error: u64,
    pub outlines_inputs: bool,
}

impl<F: PrimeField> Chain<F> {
    pub fn blank(rounds: u64) -> Self {
        Self {
            rounds,
            start: None,
            error: 0,
            outlines_inputs: false,
        }
    }

    pub fn from(self, start: u64) -> Self {
        let start = Some(F::from(start));
        Self { start, ..self }
    }

    pub fn public(&self) -> [F; 1] {
        let step = |x: F, round: u64| x.square() + x + F::from(round);
        [(0..self.rounds).fold(self.start.unwrap(), step)]
    }
}

impl<F: PrimeField> ConstraintSynthesizer<F> for Chain<F> {
    fn generate_constraints(self, system: ConstraintSystemRef<F>) -> Result<(), SynthesisError> {
        if self.outlines_inputs {
            system.set_instance_outliner(InstanceOutliner {
                pred_label: R1CS_PREDICATE_LABEL.into(),
                func: std::rc::Rc::new(outline_r1cs),
            });
        }
        let start = || self.start.ok_or(SynthesisError::AssignmentMissing);
        let mut x = FpVar::new_witness(system.clone(), start)?;
        for round in 0..self.rounds {
            x = x.square()? + &x + F::from(round);
        }
        FpVar::new_input(system, || Ok(x.value()? + F::from(self.error)))?.enforce_equal(&x)
    }
}

/// The terms of A, B and C in one constraint, each a wire and its coefficient.
pub type Row<F> = [Vec<(u32, F)>; 3];

/// A circuit written out: wire 0 is the constant, and `values` has the public and private wires.
#[derive(Clone)]
pub struct Table<F> {
    pub public: usize,
    pub values: Vec<F>,
    pub rows: Vec<Row<F>>,
}

impl<F: PrimeField> Table<F> {
    /// Each of `rows` lists the wires that A, B and C add up.
    pub fn new(public: usize, values: &[u64], rows: &[[&[u32]; 3]]) -> Self {
        let sum = |wires: &[u32]| wires.iter().map(|wire| (*wire, F::ONE)).collect();
        Self {
            public,
            values: values.iter().copied().map(F::from).collect(),
            rows: rows.iter().map(|row| row.map(sum)).collect(),
        }
    }
}

impl<F: PrimeField> ConstraintSynthesizer<F> for Table<F> {
    fn generate_constraints(self, system: ConstraintSystemRef<F>) -> Result<(), SynthesisError> {
        let mut wires = vec![Variable::One];
        for (index, value) in self.values.into_iter().enumerate() {
            wires.push(if index < self.public {
                system.new_input_variable(|| Ok(value))?
            } else {
                system.new_witness_variable(|| Ok(value))?
            });
        }
        let sum = |terms: &[(u32, F)]| {
            (terms.iter()).fold(lc!(), |sum, (wire, k)| sum + (*k, wires[*wire as usize]))
        };
        (self.rows.iter()).try_for_each(|[a, b, c]| {
            system.enforce_r1cs_constraint(|| sum(a), || sum(b), || sum(c))
        })
    }
}
