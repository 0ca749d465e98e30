//! Running a circuit's code for its constraints, its values or both.

use std::mem;

use ark_relations::gr1cs::{
    ConstraintSynthesizer, ConstraintSystem, ConstraintSystemRef, Matrix, OptimizationGoal,
    R1CS_PREDICATE_LABEL, SynthesisError, SynthesisMode,
};
use proofmill_arith::Scalar;
use proofmill_device::timeline;
use proofmill_formats::Witness;
use proofmill_groth16::{Constraints, Term};

use crate::Error;

/// Builds the matrices and asks for no values, as at setup.
pub(crate) const CONSTRAINTS: SynthesisMode = SynthesisMode::Setup;
/// Computes the values alone. It skips building and inlining linear combinations, which is most of
/// the cost of synthesis.
pub(crate) const VALUES: SynthesisMode = SynthesisMode::Prove {
    construct_matrices: false,
    generate_lc_assignments: false,
};
/// Gives the matrices and the values from one run of the circuit.
pub(crate) const BOTH: SynthesisMode = SynthesisMode::Prove {
    construct_matrices: true,
    generate_lc_assignments: false,
};

/// A circuit that has run.
pub(crate) struct Synthesis<F: Scalar>(ConstraintSystemRef<F>);

impl<F: Scalar> Synthesis<F> {
    /// Runs `circuit` as ark-groth16 does, with room for `wires` values so that growing leaves no
    /// copies of them behind.
    pub fn run(
        circuit: impl ConstraintSynthesizer<F>,
        mode: SynthesisMode,
        wires: usize,
    ) -> Result<Self, Error> {
        let _span = timeline::span("synthesise");
        let mut system = ConstraintSystem::new();
        system.set_optimization_goal(OptimizationGoal::Constraints);
        system.set_mode(mode);
        system.assignments.witness_assignment.reserve_exact(wires);
        let system = ConstraintSystemRef::new(system);
        circuit.generate_constraints(system.clone())?;
        Ok(Self(system))
    }

    /// The matrices A and B. A circuit with constraints that are not R1CS is refused.
    pub fn constraints(&self) -> Result<Constraints<F>, Error> {
        self.0.finalize();
        let mut counts = self.0.get_all_predicates_num_constraints().into_iter();
        let foreign = counts.find(|(label, count)| label != R1CS_PREDICATE_LABEL && *count > 0);
        if let Some((label, _)) = foreign {
            return Err(Error::Predicate(label));
        }
        let matrices = self.0.to_matrices()?.remove(R1CS_PREDICATE_LABEL);
        let matrices = matrices.ok_or(SynthesisError::PredicateNotFound)?;
        Ok(constraints(
            &matrices,
            self.0.num_constraints(),
            self.0.num_instance_variables() - 1,
            self.0.num_variables(),
        ))
    }

    /// The number of public inputs, and the values: the constant, those, then the private variables.
    pub fn into_witness(self) -> Result<(usize, Witness<F>), Error> {
        // Finalising is slow, and only an outliner adds any value then.
        if self.0.should_outline_instances() {
            self.0.finalize();
        }
        let public = self.0.num_instance_variables() - 1;
        let mut system = self.0.borrow_mut().ok_or(SynthesisError::MissingCS)?;
        let assigned = &mut system.assignments;
        let mut values = mem::take(&mut assigned.witness_assignment);
        values.splice(..0, assigned.instance_assignment.drain(..));
        Ok((public, values.into()))
    }
}

/// The constraints whose A and B are the first two of `matrices`.
pub(crate) fn constraints<F: Scalar>(
    matrices: &[Matrix<F>],
    count: usize,
    public: usize,
    wires: usize,
) -> Constraints<F> {
    // A number that is too large stays so, and is refused when the matrices are built.
    let narrow = |number: usize| u32::try_from(number).unwrap_or(u32::MAX);
    let mut terms = [Vec::new(), Vec::new()];
    let mut coefficients = Vec::new();
    for (terms, rows) in terms.iter_mut().zip(matrices) {
        for (row, combination) in rows.iter().enumerate() {
            for &(coefficient, wire) in combination {
                terms.push(Term {
                    row: narrow(row),
                    wire: narrow(wire),
                    coefficient: narrow(coefficients.len()),
                });
                coefficients.push(coefficient);
            }
        }
    }
    Constraints {
        wires,
        public,
        count,
        terms,
        coefficients,
    }
}
