//! Spartan: two sumchecks that reduce the constraints to a value of the witness and one of the
//! matrices.
//!
//! 1. For a random τ, the sum over the rows x of eq(τ, x)(Az(x) Bz(x) − Cz(x)) is zero. This ends on
//!    Az, Bz and Cz at a point rx.
//! 2. With a random weight for each matrix, their total is the sum over the columns y of
//!    (weighted A, B and C at (rx, y)) z(y). This ends on both factors at a point ry.
//!
//! Every message has a pad added to it, so nothing can be checked here. The caller checks where both
//! sumchecks end.
//!
//! See Setty, "Spartan: efficient and general-purpose zkSNARKs without trusted setup" (ePrint
//! 2019/550).

use proofmill_arith::{Scalar, Secret, Vector};
use proofmill_device::timeline;
use proofmill_loops::Loops;
use proofmill_poly::sparse::Matrix;

use crate::channel::{Receiver, Sender};
use crate::matrices::Matrices;
use crate::multilinear::{dot, eq_tables};
use crate::shape::{MATRICES, Shape};
use crate::spark::Claim;
use crate::summands::{EqProducts, Pair};
use crate::tables::Tables;
use crate::{Result, sumcheck};

/// What is added to the first sumcheck's coefficients, to Az, Bz and Cz, and to the second's
/// coefficients. The default adds nothing.
#[derive(Default)]
pub(crate) struct Pads<'a, F> {
    pub constraints: &'a [F],
    pub products: &'a [F],
    pub wires: &'a [F],
}

/// What both sides know after the sumchecks. Values are as the padded messages give them.
pub(crate) struct Exchange<F> {
    pub tau: Vec<F>,
    /// rx, and the claim that the first sumcheck leaves there.
    pub row: Vec<F>,
    pub constraints_end: F,
    /// Az, Bz and Cz at rx, and the weight of each.
    pub products: [F; MATRICES],
    pub weights: Vec<F>,
    /// ry, and the claim that the second sumcheck leaves there.
    pub column: Vec<F>,
    pub wires_end: F,
}

impl<F: Scalar> Exchange<F> {
    /// That the weighted matrices have this `value` at (rx, ry).
    pub fn claim(&self, value: F) -> Claim<'_, F> {
        Claim {
            row: &self.row,
            column: &self.column,
            weights: &self.weights,
            value,
        }
    }
}

/// z, from the wires in circom's order.
pub(crate) fn arrange<F: Scalar>(on: &Loops, shape: &Shape, witness: &[F]) -> Result<Vector<F>> {
    let _span = timeline::span("place witness");
    let wires = on.upload(witness)?;
    let known = shape.public + 1;
    let mut z = on.zeros::<F>(1 << shape.log_columns())?;
    on.copy(&wires, known..witness.len(), &mut z, 0)?;
    on.copy(&wires, 0..known, &mut z, 1 << shape.log_half)?;
    Ok(z)
}

/// Also returns the two factors at ry, the matrices' and z's, of which it has sent neither.
pub(crate) fn prove<F: Scalar>(
    on: &Loops,
    sender: &mut Sender<'_, F>,
    shape: &Shape,
    matrices: &Matrices<Matrix<F>>,
    z: &mut Vector<F>,
    pads: &Pads<'_, F>,
) -> Result<(Exchange<F>, Secret<F>)> {
    let span = timeline::span("sum over constraints");
    let tau = sender.transcript.challenges("tau", shape.log_rows);
    let mut summand = constraints_summand(on, matrices, z, &tau)?;
    let sum = sumcheck::Sum::new(shape.log_rows, 3, F::ZERO);
    let (row, constraints_end) = sum.prove(on, sender, pads.constraints, &mut [&mut summand])?;
    let mut values = summand.into_values(on)?;
    (values.iter_mut().zip(pads.products)).for_each(|(value, pad)| *value += pad);
    let mut products = [values[0], values[1], values[2]];
    sender.send("Az, Bz and Cz", &mut products);
    drop(span);

    let _span = timeline::span("sum over wires");
    let weights: Vec<F> = sender.transcript.challenges("matrix weights", MATRICES);
    let scaled: Vec<_> = weights.iter().map(|&weight| (weight, &row[..])).collect();
    let mut combined = matrices.transposed.multiply(&mut eq_tables(on, &scaled)?)?;
    sender.hook.vector("combined row", &mut combined)?;
    let mut summand = Pair(Tables::of_pair(on, &combined, z)?);
    let sum = sumcheck::Sum::new(shape.log_columns(), 2, dot(&weights, &products));
    let (column, wires_end) = sum.prove(on, sender, pads.wires, &mut [&mut summand])?;
    let exchange = Exchange {
        tau,
        row,
        constraints_end,
        products,
        weights,
        column,
        wires_end,
    };
    Ok((exchange, summand.0.into_values(on)?))
}

/// As Az Bz − Cz 1, this is a sum of the same kind as a layer of the product trees.
fn constraints_summand<F: Scalar>(
    on: &Loops,
    matrices: &Matrices<Matrix<F>>,
    z: &mut Vector<F>,
    tau: &[F],
) -> Result<EqProducts<F>> {
    let mut tables = matrices.stacked.multiply(z)?;
    let ones = MATRICES << tau.len()..tables.len();
    on.fill(&mut tables, ones, F::ONE)?;
    let weights = vec![F::ONE, -F::ONE];
    Ok(EqProducts::new(tables, weights, tau.to_vec(), F::ZERO))
}

pub(crate) fn verify<F: Scalar>(receiver: &mut Receiver<'_>, shape: &Shape) -> Result<Exchange<F>> {
    let tau = receiver.transcript.challenges("tau", shape.log_rows);
    let sum = sumcheck::Sum::new(shape.log_rows, 3, F::ZERO);
    let (row, constraints_end) = sum.verify(receiver)?;
    let products: Secret<F> = receiver.receive("Az, Bz and Cz", MATRICES)?;

    let weights = receiver.transcript.challenges("matrix weights", MATRICES);
    let sum = sumcheck::Sum::new(shape.log_columns(), 2, dot(&weights, &products));
    let (column, wires_end) = sum.verify(receiver)?;
    Ok(Exchange {
        tau,
        row,
        constraints_end,
        products: [products[0], products[1], products[2]],
        weights,
        column,
        wires_end,
    })
}
