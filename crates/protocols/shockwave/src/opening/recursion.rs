//! The proof that ⟨u, f⟩ has its claimed value, where f is a combination of committed rows.
//!
//! Sending f would settle both: its codeword must agree with that combination of some random
//! columns. A level commits to f instead, as a few rows:
//!
//! 1. It opens the columns of the level before. The one at the point x says what ⟨(1, x, x², …), f⟩
//!    is, so random multiples of those vectors are added to u.
//! 2. Sumcheck rounds bind the variables that choose a row. That leaves a claim about a combination
//!    of the new rows, which is the next f.
//!
//! The last f is sent. The verifier never holds u: it keeps the terms, each of which is a product
//! over the variables.

use proofmill_arith::{Scalar, Secret, Vector, parallel};
use proofmill_device::timeline;
use proofmill_loops::Loops;
use proofmill_poly::ntt::Domain;

use super::commitment::{Commitment, Committer, Root, draw_columns};
use super::encoder::{point_of_column, symbols_of};
use super::merge::Merged;
use super::message::{Message, Rows};
use crate::channel::{Receiver, Sender};
use crate::footprint::Footprint;
use crate::multilinear::{dot, eq, eq_values, evaluate, horner, line};
use crate::plan::{Code, POINTS, Plan};
use crate::sumcheck::Sum;
use crate::summands::Pair;
use crate::tables::Tables;
use crate::{Check, Committed, Result};

/// `trees` hold the rows that f is a combination of. The first of `committers` made them, and the
/// rest are for the levels that remain.
pub(crate) fn prove<F: Scalar>(
    on: &Loops,
    sender: &mut Sender<'_, F>,
    footprint: Footprint,
    committers: &[Committer<F>],
    trees: &[(&Message<'_, F>, &Commitment<F>)],
    [mut u, f]: [Vector<F>; 2],
) -> Result<()> {
    let before = &committers[0];
    let next = match committers.get(1) {
        Some(committer) => {
            let rows = Rows::whole(&f, f.len() / committer.encoder.code.width());
            let message = Message::plain(Committed::Folded, vec![rows]);
            let commitment = committer.commit(on, sender.hook, &message)?;
            sender.send_root("folded rows", &commitment.root);
            Some((rows.count, message, commitment))
        }
        None => {
            sender.send("last vector", &mut f.to_vec()?);
            None
        }
    };
    let indices = draw_columns(&mut sender.transcript, &before.encoder.code);
    let branches =
        Vec::from_iter((trees.iter()).map(|&tree| (before.branch(sender, tree.0), tree)));
    let open = |on: &Loops| {
        footprint.each(on, branches, |on, (branch, tree)| {
            before.open(on, branch, tree, &indices)
        })
    };
    let Some((rows, message, commitment)) = next else {
        return open(on);
    };
    let go_on = |on: &Loops| {
        let weights = sender
            .transcript
            .challenges("column weights", indices.len());
        before.encoder.add_powers(on, &indices, &weights, &mut u)?;
        let folded = fold(on, sender, [&u, &f], rows)?;
        let trees = [(&message, &commitment)];
        prove(on, sender, footprint, &committers[1..], &trees, folded)
    };
    footprint.both(on, open, go_on).map(drop)
}

/// The sumcheck rounds that leave one of the `rows` of u and of f.
fn fold<F: Scalar>(
    on: &Loops,
    sender: &mut Sender<'_, F>,
    [u, f]: [&Vector<F>; 2],
    rows: usize,
) -> Result<[Vector<F>; 2]> {
    let _span = timeline::span("fold");
    let mut summand = Pair(Tables::of_pair(on, u, f)?);
    // No message depends on the total, and only the verifier needs what becomes of it.
    let sum = Sum::new(rows.ilog2() as usize, 2, F::ZERO);
    sum.prove(on, sender, &[], &mut [&mut summand])?;
    Ok([summand.0.copy_of(on, 0)?, summand.0.copy_of(on, 1)?])
}

/// The term `weight` (1, x, x², …) of u, which joined it once this many variables were `bound`.
struct Powers<F> {
    weight: F,
    x: F,
    bound: usize,
}

impl<F: Scalar> Powers<F> {
    /// Its inner product with `last`, once the later of all `challenges` have folded it.
    fn times(&self, challenges: &[F], last: &[F]) -> F {
        // The variable of bit b chooses between 1 and x^(2^b), and the lowest was bound last.
        let mut power = self.x.pow([last.len() as u64]);
        let mut product = self.weight * horner(last, self.x);
        for &challenge in challenges[self.bound..].iter().rev() {
            product *= line(F::ONE, power, challenge);
            power.square_in_place();
        }
        product
    }
}

/// Reads the first level's columns at some indices, whose points it is also given, and returns the
/// symbols of f that they imply.
pub(crate) type FirstSymbols<'a, F> =
    &'a dyn Fn(&mut Receiver<'_>, &[usize], &[F]) -> Result<Vec<F>>;

/// Checks the `merged` claim about the values of f at `points`.
pub(crate) fn verify<F: Scalar>(
    receiver: &mut Receiver<'_>,
    plan: &Plan,
    points: &[Vec<F>; POINTS],
    merged: &Merged<F>,
    first_symbols: FirstSymbols<'_, F>,
) -> Result<()> {
    // The columns that are drawn from the level before, their points, and f's symbols there.
    let query = |receiver: &mut Receiver<'_>, code: &Code, rows: &Option<(Root, Vec<F>)>| {
        let indices = draw_columns(&mut receiver.transcript, code);
        let domain = Domain::new(code.log_columns as u32)?;
        let xs = parallel::map(indices.len(), 16, |at| {
            point_of_column(&domain, indices[at])
        });
        let symbols = match rows {
            None => first_symbols(receiver, &indices, &xs)?,
            Some((root, weights)) => {
                let columns: Secret<F> = root.receive_columns(receiver, code, &indices)?;
                Vec::from_iter(
                    columns
                        .chunks(weights.len())
                        .map(|column| dot(column, weights)),
                )
            }
        };
        Result::Ok((indices, xs, symbols))
    };

    let mut total = merged.total;
    let mut terms = Vec::new();
    let mut challenges = Vec::new();
    let mut code = plan.first;
    let mut rows = None;
    for level in &plan.levels {
        let root = Root {
            committed: Committed::Folded,
            digest: receiver.receive_root("folded rows")?,
            leaf_len: 1 << level.log_rows,
        };
        let (_, xs, symbols) = query(receiver, &code, &rows)?;
        let weights = receiver.transcript.challenges("column weights", xs.len());
        total += dot(&weights, &symbols);
        let bound = challenges.len();
        terms.extend((weights.into_iter().zip(xs)).map(|(weight, x)| Powers { weight, x, bound }));

        let point;
        (point, total) = Sum::new(level.log_rows, 2, total).verify(receiver)?;
        code = level.code;
        rows = Some((root, eq_values(F::ONE, &point)));
        challenges.extend(point);
    }

    let last: Secret<F> = receiver.receive("last vector", code.width())?;
    let (indices, _, symbols) = query(receiver, &code, &rows)?;
    let expected = symbols_of(&code, &last, &indices)?;
    (receiver.failures).require(Check::LastColumns, symbols == expected);

    let of_point = |point: &Vec<F>| {
        let (high, low) = point.split_at(challenges.len());
        eq(high, &challenges) * evaluate(&last, low)
    };
    let of_points = dot(&merged.point_weights, &points.each_ref().map(of_point));
    let of_columns = parallel::map(terms.len(), 4, |at| terms[at].times(&challenges, &last));
    let found = of_points + of_columns.iter().sum::<F>();
    receiver.failures.require(Check::Folding, found == total);
    Ok(())
}
