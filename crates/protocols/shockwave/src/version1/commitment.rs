//! The paper's Reed-Solomon and Merkle commitment to vectors of one length, which hides nothing.
//!
//! Each row of the [`Grid`] is taken as coefficients and encoded by an NTT, and the tree is over the
//! columns. A polynomial's value at a point is its rows combined by eq of the first coordinates,
//! times eq of the rest. An opening sends that combination and a random one, and the verifier
//! compares their encodings with the same combinations of some columns.
//!
//! This is the commitment of Brakedown (Golovnev, Lee, Setty, Thaler and Wahby, ePrint 2021/1043),
//! with a Reed-Solomon code in place of a linear-time one, as in Ames, Hazay, Ishai and
//! Venkitasubramaniam, "Ligero: lightweight sublinear arguments without a trusted setup" (CCS
//! 2017).

use proofmill_arith::parallel::for_each_index;
use proofmill_arith::{Scalar, Secret, Vector};
use proofmill_device::{Devices, timeline};
use proofmill_loops::{Loops, map, parallel};
use proofmill_merkle::{Digest, Leaves, Merkle, Tree, hash_elements, root_from_path};
use proofmill_poly::ntt::{Domain, Ntt, Order, Transform};

use super::grid::Grid;
use crate::adversary::Hook;
use crate::channel::{Receiver, Sender};
use crate::multilinear::{dot, eq_values, evaluate};
use crate::tables::copy_rows;
use crate::transcript::Transcript;
use crate::{Check, Result};

/// The order of a codeword's symbols is of no consequence, and this one needs no permutation.
const ENCODE: Transform = Transform::FORWARD.ordered(Order::Natural, Order::BitReversed);

/// Asks for the sum of each committed vector's value at `point` times its weight.
pub(crate) struct Query<'a, F> {
    pub weights: &'a [F],
    pub point: &'a [F],
}

impl<F: Scalar> Query<'_, F> {
    /// A random weight for each row, and then the weights that this query gives the rows.
    fn row_weights(&self, grid: &Grid, transcript: &mut Transcript) -> Vec<F> {
        let mut weights = transcript.challenges("row weights", grid.rows());
        let of_rows = &self.point[..grid.log_len - grid.log_width];
        weights.extend((self.weights.iter()).flat_map(|&weight| eq_values(weight, of_rows)));
        weights
    }
}

fn columns_to_open(grid: &Grid, transcript: &mut Transcript) -> Vec<usize> {
    if grid.is_sampled() {
        transcript.indices("columns", grid.opened(), grid.columns())
    } else {
        (0..grid.columns()).collect()
    }
}

fn encoder<F: Scalar>(devices: &Devices, grid: &Grid) -> Result<Ntt<F>> {
    Ok(Ntt::new(devices, &Domain::new(grid.log_columns() as u32)?)?)
}

/// What commits to one grid on one device.
pub(crate) struct Committer<F: Scalar> {
    grid: Grid,
    ntt: Ntt<F>,
    merkle: Merkle,
}

impl<F: Scalar> Committer<F> {
    pub fn new(devices: &Devices, grid: Grid) -> Result<Self> {
        let ntt = encoder(devices, &grid)?;
        let merkle = Merkle::new(devices)?;
        Ok(Self { grid, ntt, merkle })
    }

    /// Commits to as much of the start of `values` as the grid holds.
    pub fn commit(
        &self,
        on: &Loops,
        hook: Hook<'_, F>,
        values: &Vector<F>,
    ) -> Result<Commitment<F>> {
        let grid = self.grid;
        let width = self.grid.width();
        let encoding = timeline::span("encode rows");
        let mut encoded = copy_rows(on, values, [grid.rows(), width, width, grid.columns()])?;
        self.ntt.apply(ENCODE, &mut encoded)?;
        drop(encoding);
        (hook.within(grid.committed.name())).vector("encoded rows", &mut encoded)?;
        let _span = timeline::span("hash columns");
        let tree = (self.merkle).tree(&mut encoded, Leaves::Columns(grid.columns()))?;
        Ok(Commitment {
            grid,
            encoded,
            tree,
        })
    }
}

/// What the prover keeps of a commitment.
pub(crate) struct Commitment<F: Scalar> {
    grid: Grid,
    encoded: Vector<F>,
    tree: Tree,
}

impl<F: Scalar> Commitment<F> {
    pub fn root(&self) -> Digest {
        self.tree.root()
    }

    /// The branch that its opening takes.
    pub fn branch<'a>(&self, sender: &mut Sender<'a, F>) -> Sender<'a, F> {
        sender.branch(self.grid.committed.name(), self.grid.opening_slots())
    }

    /// Proves the answer to `query`, which the verifier has. `values` are what was committed to.
    pub fn open(
        &self,
        on: &Loops,
        mut sender: Sender<'_, F>,
        values: &Vector<F>,
        query: Query<'_, F>,
    ) -> Result<()> {
        let _span = timeline::span("open");
        let rows = self.grid.rows();
        let width = self.grid.width();
        let columns = self.grid.columns();
        let mut weights = query.row_weights(&self.grid, &mut sender.transcript);
        sender.hook.values("row weights", &mut weights);
        let mut combinations = on.zeros::<F>(2 * width)?;
        parallel!(
            on,
            for column in 0..width {
                let mut random = F::ZERO;
                let mut queried = F::ZERO;
                for row in 0..rows {
                    let value = values[row * width + column];
                    random += weights[row] * value;
                    queried += weights[rows + row] * value;
                }
                combinations[column] = random;
                combinations[width + column] = queried;
            }
        )?;
        sender.send("combinations", &mut Secret::from(combinations.to_vec()?));

        let indices = columns_to_open(&self.grid, &mut sender.transcript);
        let encoded = &self.encoded;
        let count = indices.len();
        let opened = map!(
            on,
            for (number, row) in (0..count, 0..rows) {
                encoded[row * columns + indices[number]]
            }
        )?;
        let paths = self.tree.paths(&indices)?;
        sender.finish_with(opened, &paths)
    }
}

/// What the verifier knows of a commitment, with the branch that its opening takes.
pub(crate) struct Opening<'a> {
    grid: Grid,
    root: Digest,
    receiver: Receiver<'a>,
}

impl<'a> Opening<'a> {
    pub fn branch(receiver: &mut Receiver<'a>, grid: Grid, root: Digest) -> Result<Self> {
        let receiver = receiver.branch(grid.committed.name(), grid.opening_slots())?;
        Ok(Self {
            grid,
            root,
            receiver,
        })
    }

    /// Checks that `answer` is the answer to `query`.
    pub fn verify<F: Scalar>(mut self, query: Query<'_, F>, answer: F) -> Result<()> {
        let grid = self.grid;
        let failures = self.receiver.failures;
        let committed = grid.committed;
        let rows = grid.rows();
        let depth = grid.log_columns();
        let weights = query.row_weights(&grid, &mut self.receiver.transcript);
        let combinations: Secret<F> = self.receiver.receive("combinations", 2 * grid.width())?;
        let (random, queried) = combinations.split_at(grid.width());
        let value = evaluate(queried, &query.point[grid.log_len - grid.log_width..]);
        failures.require(Check::Value(committed), value == answer);

        let mut codewords = Secret::from(vec![F::ZERO; 2 * grid.columns()]);
        codewords[..grid.width()].copy_from_slice(random);
        codewords[grid.columns()..][..grid.width()].copy_from_slice(queried);
        encoder(&Devices::cpu(), &grid)?.apply_to_slice(ENCODE, &mut codewords)?;
        let (random, queried) = codewords.split_at(grid.columns());

        let indices = columns_to_open(&grid, &mut self.receiver.transcript);
        let count = indices.len();
        let (columns, paths) = self
            .receiver
            .finish_with::<F>(count * rows, count * depth)?;
        for_each_index(count, &|number| {
            let index = indices[number];
            let column = &columns[number * rows..][..rows];
            let root = root_from_path(
                hash_elements(column),
                index,
                &paths[number * depth..][..depth],
            );
            failures.require(Check::Path(committed), root == Some(self.root));
            let is_near = dot(&weights[..rows], column) == random[index];
            failures.require(Check::Proximity(committed), is_near);
            let agrees = dot(&weights[rows..], column) == queried[index];
            failures.require(Check::Combination(committed), agrees);
        });
        Ok(())
    }
}
