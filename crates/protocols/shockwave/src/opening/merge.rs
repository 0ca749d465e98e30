//! Many claims about many rows become one claim about one vector.
//!
//! The prover sends the value of every row at each of the three points, and the verifier reads its
//! claims off that table. A random combination f of the rows then has a known value at each point,
//! and random weights merge the three.

use proofmill_arith::{Scalar, Secret, Vector};
use proofmill_device::timeline;
use proofmill_loops::{Loops, batch, map, parallel};

use super::message::Rows;
use crate::Result;
use crate::channel::{Receiver, Sender};
use crate::multilinear::{dot, eq_tables, eq_values, padded};
use crate::plan::{POINTS, Plan};
use crate::transcript::Transcript;

/// The factor by which the tables of eq are shorter than a row.
const RUNS: usize = 16;

/// The claim that Σ `point_weights[j]` f(point j) is `total`, where f is the rows times `row_weights`.
pub(crate) struct Merged<F> {
    pub row_weights: Vec<F>,
    pub point_weights: Vec<F>,
    pub total: F,
}

impl<F: Scalar> Merged<F> {
    /// `values` has each row's value at each point.
    fn draw(transcript: &mut Transcript, plan: &Plan, values: &[F]) -> Self {
        let mixer = transcript.challenges("row weights", plan.log_merged_rows());
        let mut row_weights = eq_values(F::ONE, &mixer);
        row_weights.truncate(plan.merged_rows());
        let point_weights = transcript.challenges("point weights", POINTS);
        let of_row = |(values, weight): (&[F], &F)| dot(values, &point_weights) * weight;
        Self {
            total: values.chunks(POINTS).zip(&row_weights).map(of_row).sum(),
            row_weights,
            point_weights,
        }
    }
}

/// `points` with as many coordinates as a row has. A shorter vector is padded with zeros, and the
/// first coordinate for a longer one chooses between its two rows.
pub(crate) fn points<F: Scalar>(plan: &Plan, points: [&[F]; POINTS]) -> [Vec<F>; POINTS] {
    let variables = plan.first.log_width;
    points.map(|point| padded(&point[point.len().saturating_sub(variables)..], variables))
}

/// The table of eq for each point, as the outer product of two. A row is cut into [`RUNS`] runs,
/// which keeps the longer factor short enough to stay in a cache.
struct Factored<F: Scalar> {
    /// For each point, the weight of each run.
    of_runs: Vec<F>,
    /// For each point, the runs up to the last that has a weight. Padding leaves the rest at zero.
    spans: Vec<usize>,
    /// For each point, the weight of each place in a run.
    of_places: Vector<F>,
    run_len: usize,
}

impl<F: Scalar> Factored<F> {
    fn new(on: &Loops, points: &[Vec<F>; POINTS]) -> Result<Self> {
        let split = (points.each_ref()).map(|point| point.split_at(RUNS.ilog2() as usize));
        let of_runs = split.map(|(high, _)| eq_values(F::ONE, high));
        let span =
            |weights: &Vec<F>| RUNS - weights.iter().rev().take_while(|w| w.is_zero()).count();
        Ok(Self {
            spans: of_runs.iter().map(span).collect(),
            of_runs: of_runs.concat(),
            of_places: eq_tables(on, &split.map(|(_, low)| (F::ONE, low)))?,
            run_len: 1 << split[0].1.len(),
        })
    }

    /// Each row's value at each point.
    fn values(&self, on: &Loops, parts: &[Rows<'_, F>]) -> Result<Vec<F>> {
        let (of_runs, spans, of_places) = (&self.of_runs, &self.spans, &self.of_places);
        let run_len = self.run_len;
        let mut launched = Vec::new();
        for &Rows { values, count, len } in parts {
            let runs = len.div_ceil(run_len);
            launched.push(batch!(
                on,
                total = Sum,
                for (pair, i) in (0..count * POINTS, 0..len.min(run_len)) {
                    let point = pair % POINTS;
                    let first = pair / POINTS * len + i;
                    let mut sum = F::ZERO;
                    for run in 0..spans[point].min(runs) {
                        sum += of_runs[point * RUNS + run] * values[first + run * run_len];
                    }
                    total += sum * of_places[point * run_len + i];
                }
            )?);
        }
        let mut table = Vec::new();
        for totals in launched {
            let totals: Vec<F> = totals.wait()?;
            table.extend(totals);
        }
        Ok(table)
    }

    /// The sum of the whole tables, each times its weight.
    fn combined(&self, on: &Loops, weights: &[F]) -> Result<Vector<F>> {
        let weighted = |(at, of_run): (usize, &F)| weights[at / RUNS] * of_run;
        let of_runs = Vec::from_iter(self.of_runs.iter().enumerate().map(weighted));
        let of_places = &self.of_places;
        let run_len = self.run_len;
        Ok(map!(
            on,
            for (run, i) in (0..RUNS, 0..run_len) {
                let mut sum = F::ZERO;
                for point in 0..POINTS {
                    sum += of_runs[point * RUNS + run] * of_places[point * run_len + i];
                }
                sum
            }
        )?)
    }
}

/// Returns u and f, whose inner product is the merged claim.
pub(crate) fn prove<F: Scalar>(
    on: &Loops,
    sender: &mut Sender<'_, F>,
    plan: &Plan,
    parts: &[Rows<'_, F>],
    points: &[Vec<F>; POINTS],
) -> Result<[Vector<F>; 2]> {
    let _span = timeline::span("merge rows");
    let eq = Factored::new(on, points)?;
    let mut table = eq.values(on, parts)?;
    sender.send("row values", &mut table);

    let mut merged = Merged::draw(&mut sender.transcript, plan, &table);
    sender.hook.values("row weights", &mut merged.row_weights);
    let u = eq.combined(on, &merged.point_weights)?;
    let mut f = on.zeros::<F>(plan.first.width())?;
    let mut unused = &merged.row_weights[..];
    for &Rows { values, count, len } in parts {
        let weights;
        (weights, unused) = unused.split_at(count);
        parallel!(
            on,
            for i in 0..len {
                let mut sum = f[i];
                for row in 0..count {
                    sum += weights[row] * values[row * len + i];
                }
                f[i] = sum;
            }
        )?;
    }
    Ok([u, f])
}

/// Returns each row's value at each point. They are right if the merged claim is.
pub(crate) fn verify<F: Scalar>(
    receiver: &mut Receiver<'_>,
    plan: &Plan,
) -> Result<(Secret<F>, Merged<F>)> {
    let table = receiver.receive("row values", POINTS * plan.merged_rows())?;
    let merged = Merged::draw(&mut receiver.transcript, plan, &table);
    Ok((table, merged))
}
