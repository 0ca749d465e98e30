//! Finding the constraints that a witness breaks.
//!
//! A proving key has no C matrix, so a prover learns only that its proof is invalid. The circuit
//! file tells where.

use proofmill_arith::Scalar;
use proofmill_formats::mapping::while_unchanged;
use proofmill_formats::{LinearCombination, R1cs, R1csExt};
use rayon::prelude::*;

use crate::Error;

/// How many failing constraints are listed by number.
const LISTED: usize = 10;

/// Checks (A·w)(B·w) = C·w for every constraint, in parallel. [`Error::Unsatisfied`] gives the
/// first ten that fail and their total.
pub fn check_witness<F: Scalar>(circuit: &R1cs<F>, witness: &[F]) -> Result<(), Error> {
    let failing = failing_constraints(circuit, witness)?;
    if !failing.is_empty() {
        return Err(unsatisfied(&failing, circuit.constraints()));
    }
    Ok(())
}

/// The numbers of all the constraints that `witness` breaks, in rising order.
pub fn failing_constraints<F: Scalar>(
    circuit: &R1cs<F>,
    witness: &[F],
) -> Result<Vec<usize>, Error> {
    check_shape(circuit.wires(), witness)?;
    let fails = |&row: &usize| {
        let [a, b, c] = circuit.constraint(row).map(|side| evaluate(side, witness));
        a * b != c
    };
    let rows = (0..circuit.constraints()).into_par_iter();
    while_unchanged(&[circuit.stored()], || Ok(rows.filter(fails).collect()))
}

/// The error for a witness that breaks the `failing` ones among so many `constraints`.
pub fn unsatisfied(failing: &[usize], constraints: usize) -> Error {
    Error::Unsatisfied {
        first: failing.iter().copied().take(LISTED).collect(),
        failing: failing.len(),
        constraints,
    }
}

/// Checks that there is one value for each wire, and that the constant is 1. Zeros throughout
/// would satisfy every constraint.
pub fn check_shape<F: Scalar>(wires: usize, witness: &[F]) -> Result<(), Error> {
    if witness.len() != wires {
        return Err(Error::WitnessLength {
            expected: wires,
            found: witness.len(),
        });
    }
    if witness.first() != Some(&F::ONE) {
        return Err(Error::WitnessConstant);
    }
    Ok(())
}

fn evaluate<F: Scalar>(side: LinearCombination<'_, F>, witness: &[F]) -> F {
    let product = |(wire, coefficient): (u32, F)| coefficient * witness[wire as usize];
    side.terms().map(product).sum()
}
