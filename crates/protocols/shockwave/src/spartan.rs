//! Spartan: two sumchecks that reduce the constraints to a value of the witness and one of the
//! matrices.
//!
//! 1. For a random τ, the sum over the rows x of eq(τ, x)(Az(x) Bz(x) − Cz(x)) is zero. This ends on
//!    Az, Bz and Cz at a point rx.
//! 2. With a random weight for each matrix, their total is the sum over the columns y of
//!    (weighted A, B and C at (rx, y)) z(y). This ends on both factors at a point ry.
//!
//! The verifier evaluates the public half of z. The private half is opened, and SPARK proves the
//! matrices' value.
//!
//! See Setty, "Spartan: efficient and general-purpose zkSNARKs without trusted setup" (ePrint
//! 2019/550).

use proofmill_arith::{Scalar, Secret, Vector, parallel};
use proofmill_device::timeline;
use proofmill_loops::Loops;
use proofmill_poly::sparse::Matrix;

use crate::channel::{Receiver, Sender};
use crate::commitment::{Committer, Opening, Query};
use crate::index::Index;
use crate::multilinear::{dot, eq, eq_tables, evaluate};
use crate::shape::{MATRICES, Shape};
use crate::spark::{self, Claim};
use crate::summands::{EqProducts, Pair};
use crate::tables::Tables;
use crate::{Check, Committed, Key, Result, sumcheck};

/// All that the prover keeps on its device between proofs.
pub(crate) struct Resident<F: Scalar> {
    pub index: Index<F>,
    /// A, B and C one above another, and a fourth block of empty rows.
    pub stacked: Matrix<F>,
    /// The transpose of the three.
    pub transposed: Matrix<F>,
    pub witness_committer: Committer<F>,
    pub lookups_committer: Committer<F>,
}

pub(crate) fn prove<F: Scalar>(
    on: &Loops,
    mut sender: Sender<'_, F>,
    resident: &Resident<F>,
    witness: &[F],
) -> Result<()> {
    let shape = &resident.index.shape;
    let mut z = arrange(on, shape, witness)?;
    let commitment = resident.witness_committer.commit(on, sender.hook, &z)?;
    sender.send_root("witness", &commitment.root());

    let row = prove_constraints(on, &mut sender, resident, &mut z)?;
    let claim = prove_wires(on, &mut sender, resident, &z, row)?;

    let branch = commitment.branch(&mut sender);
    let weights = &[F::ONE - claim.column[0]];
    let point = &claim.column[1..];
    let index = &resident.index;
    let committer = &resident.lookups_committer;
    on.join(
        |on| spark::prove(on, sender, index, committer, &claim),
        |on| commitment.open(on, branch, &z, Query { weights, point }),
    )?;
    Ok(())
}

pub(crate) fn verify<F: Scalar>(
    mut receiver: Receiver<'_>,
    key: &Key,
    shape: &Shape,
    public: &[F],
) -> Result<()> {
    let root = receiver.receive_root("witness")?;

    let (row, products) = verify_constraints(&mut receiver, shape)?;
    let (claim, z) = verify_wires(&mut receiver, shape, row, &products)?;

    // z is (1 − y₀) private + y₀ known, so what the known half leaves of it is opened.
    let opening = Opening::branch(&mut receiver, shape.grid(Committed::Witness), root)?;
    let weights = &[F::ONE - claim.column[0]];
    let point = &claim.column[1..];
    let known = evaluate(&[&[F::ONE], public].concat(), point);
    let private = z - claim.column[0] * known;
    let (of_matrices, of_witness) = parallel::join(
        || spark::verify(receiver, key, shape, &claim),
        || opening.verify(Query { weights, point }, private),
    );
    of_matrices.and(of_witness)
}

/// z, from the wires in circom's order.
fn arrange<F: Scalar>(on: &Loops, shape: &Shape, witness: &[F]) -> Result<Vector<F>> {
    let _span = timeline::span("place witness");
    let wires = on.upload(witness)?;
    let known = shape.public + 1;
    let mut z = on.zeros::<F>(1 << shape.log_columns())?;
    on.copy(&wires, known..witness.len(), &mut z, 0)?;
    on.copy(&wires, 0..known, &mut z, 1 << shape.log_half)?;
    Ok(z)
}

/// The first sumcheck, over the rows. Returns the point rx at which it ends.
fn prove_constraints<F: Scalar>(
    on: &Loops,
    sender: &mut Sender<'_, F>,
    resident: &Resident<F>,
    z: &mut Vector<F>,
) -> Result<Vec<F>> {
    let _span = timeline::span("sum over constraints");
    let variables = resident.index.shape.log_rows;
    // As Az Bz − Cz 1, this is a sum of the same kind as a layer of the product trees.
    let mut tables = resident.stacked.multiply(z)?;
    on.fill(
        &mut tables,
        MATRICES << variables..(MATRICES + 1) << variables,
        F::ONE,
    )?;
    let tau = sender.transcript.challenges("tau", variables);
    let mut summand = EqProducts::new(tables, vec![F::ONE, -F::ONE], tau, F::ZERO);
    let row = sumcheck::prove(on, sender, [variables, 3], &mut [&mut summand])?;
    sender.send("Az, Bz and Cz", &mut summand.into_values(on)?[..MATRICES]);
    Ok(row)
}

/// Returns rx, and what Az, Bz and Cz are claimed to be there.
fn verify_constraints<F: Scalar>(
    receiver: &mut Receiver<'_>,
    shape: &Shape,
) -> Result<(Vec<F>, Secret<F>)> {
    let tau = receiver.transcript.challenges("tau", shape.log_rows);
    let (row, expected) = sumcheck::verify(receiver, [shape.log_rows, 3], F::ZERO)?;
    let products: Secret<F> = receiver.receive("Az, Bz and Cz", MATRICES)?;
    let found = eq(&tau, &row) * (products[0] * products[1] - products[2]);
    (receiver.failures).require(Check::Constraints, found == expected);
    Ok((row, products))
}

fn prove_wires<F: Scalar>(
    on: &Loops,
    sender: &mut Sender<'_, F>,
    resident: &Resident<F>,
    z: &Vector<F>,
    row: Vec<F>,
) -> Result<Claim<F>> {
    let _span = timeline::span("sum over wires");
    let weights: Vec<F> = sender.transcript.challenges("matrix weights", MATRICES);
    let scaled: Vec<_> = weights.iter().map(|&weight| (weight, &row[..])).collect();
    let mut combined = resident.transposed.multiply(&mut eq_tables(on, &scaled)?)?;
    sender.hook.vector("combined row", &mut combined)?;
    let mut tables = on.zeros::<F>(2 * z.len())?;
    on.copy(&combined, 0..z.len(), &mut tables, 0)?;
    on.copy(z, 0..z.len(), &mut tables, z.len())?;

    let mut summand = Pair(Tables::new(tables, 2));
    let variables = resident.index.shape.log_columns();
    let column = sumcheck::prove(on, sender, [variables, 2], &mut [&mut summand])?;
    let mut factors = summand.0.into_values(on)?;
    sender.send("matrices and z", &mut factors);
    Ok(Claim {
        row,
        column,
        weights,
        value: factors[0],
    })
}

/// Returns what is claimed of the matrices, and of z at ry.
fn verify_wires<F: Scalar>(
    receiver: &mut Receiver<'_>,
    shape: &Shape,
    row: Vec<F>,
    products: &[F],
) -> Result<(Claim<F>, F)> {
    let weights = receiver.transcript.challenges("matrix weights", MATRICES);
    let total = dot(&weights, products);
    let (column, expected) = sumcheck::verify(receiver, [shape.log_columns(), 2], total)?;
    let factors: Secret<F> = receiver.receive("matrices and z", 2)?;
    (receiver.failures).require(Check::Wires, factors[0] * factors[1] == expected);
    let claim = Claim {
        row,
        column,
        weights,
        value: factors[0],
    };
    Ok((claim, factors[1]))
}
