//! The circuit on which Spartan and Shockwave are usually timed.

use ark_ff::batch_inversion;
use proofmill_formats::R1cs;

use crate::shape::Shape;
use crate::transcript::Transcript;
use crate::{Result, ShockwaveField};

const PUBLIC: usize = 10;

/// A circuit of m = 2^`log_size` constraints, with m private wires and ten public signals, and a
/// witness of full-width values. The same size always gives the same pair.
///
/// With the wires in the order (private, 1, public) and counted round, constraint i says that wire i
/// times wire i + 2 is a constant times wire i + 3. One entry a row, read in order, is the kindest
/// case for sparse products and lookups.
pub fn synthetic<F: ShockwaveField>(log_size: u32) -> Result<(R1cs<F>, Vec<F>)> {
    let rows = 1usize.checked_shl(log_size).unwrap_or(usize::MAX);
    Shape::new(rows, 0, 0, 0)?;
    let wires = rows + 1 + PUBLIC;
    let mut witness: Vec<F> = Transcript::new("proofmill synthetic circuit").challenges("", wires);
    witness[0] = F::ONE;
    let mut inverses = witness.clone();
    batch_inversion(&mut inverses);

    let constraint = |row: usize| {
        let [a, b, c] = [0, 2, 3].map(|step| (row + step + 1 + PUBLIC) % wires);
        let constant = witness[a] * witness[b] * inverses[c];
        [(a, F::ONE), (b, F::ONE), (c, constant)].map(|(wire, value)| vec![(wire as u32, value)])
    };
    let constraints: Vec<_> = (0..rows).map(constraint).collect();
    Ok((R1cs::new(wires, PUBLIC, &constraints)?, witness))
}
