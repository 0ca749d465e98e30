//! The three kinds of sum that the protocol proves. In a round, a table is the line `low + X step`
//! between its two halves.

use std::mem::take;

use ark_ff::batch_inversion;
use proofmill_arith::{Scalar, Secret, Vector};
use proofmill_loops::{Loops, batch, parallel};

use crate::Result;
use crate::lookahead::{self, PartSums};
use crate::multilinear::{eq_tables, line};
use crate::sumcheck::Summand;
use crate::tables::Tables;

/// The product of two tables.
pub(crate) struct Pair<F: Scalar>(pub Tables<F>);

impl<F: Scalar> Summand<F> for Pair<F> {
    fn round(&mut self, on: &Loops) -> Result<[F; 3]> {
        let on = self.0.place(on)?;
        let values = &self.0.values;
        let stride = self.0.stride;
        let half = self.0.len / 2;
        let sums = parallel!(
            on,
            constant = Sum,
            square = Sum,
            for j in 0..half {
                let a = values[j];
                let b = values[stride + j];
                constant += a * b;
                square += (values[half + j] - a) * (values[stride + half + j] - b);
            }
        )?;
        let (constant, square) = sums.wait()?;
        Ok([constant, square, F::ZERO])
    }

    fn bind(&mut self, on: &Loops, challenge: F) -> Result<()> {
        self.0.bind(on, challenge)
    }
}

/// Σ wᵢ aᵢ bᵢ cᵢ, over the tables a₀, a₁, …, b₀, b₁, …, c₀, c₁, ….
pub(crate) struct Triples<F: Scalar> {
    pub tables: Tables<F>,
    pub weights: Vec<F>,
}

impl<F: Scalar> Summand<F> for Triples<F> {
    fn round(&mut self, on: &Loops) -> Result<[F; 3]> {
        let on = self.tables.place(on)?;
        let values = &self.tables.values;
        let stride = self.tables.stride;
        let half = self.tables.len / 2;
        let terms = self.weights.len();
        let third = self.weights.len() * stride;
        let sums = batch!(
            on,
            constant = Sum,
            square = Sum,
            cube = Sum,
            for (term, j) in (0..terms, 0..half) {
                let at = term * stride + j;
                let a_low = values[at];
                let a_high = values[at + half];
                let b_low = values[third + at];
                let b_high = values[third + at + half];
                let ab_constant = a_low * b_low;
                let ab_square = (a_high - a_low) * (b_high - b_low);
                let ab_linear = a_high * b_high - ab_constant - ab_square;
                let c_low = values[2 * third + at];
                let c_step = values[2 * third + at + half] - c_low;
                constant += ab_constant * c_low;
                square += ab_square * c_low + ab_linear * c_step;
                cube += ab_square * c_step;
            }
        )?;
        let sums: Vec<(F, F, F)> = sums.wait()?;
        let add = |total: [F; 3], (sums, weight): (&(F, F, F), &F)| {
            [
                total[0] + sums.0 * weight,
                total[1] + sums.1 * weight,
                total[2] + sums.2 * weight,
            ]
        };
        Ok(sums.iter().zip(&self.weights).fold([F::ZERO; 3], add))
    }

    fn bind(&mut self, on: &Loops, challenge: F) -> Result<()> {
        self.tables.bind(on, challenge)
    }
}

/// eq(τ, x) Σ wᵢ lᵢ(x) rᵢ(x), over the tables l₀, r₀, l₁, r₁, …. Most of a proof's time goes here.
///
/// eq is never folded. Round k's polynomial is eq(τ₀ … τₖ, bound values and X) q(X), where the
/// quadratic q sums the products under eq of the later coordinates. Two sums and the claim give q.
/// The start of an earlier round's table of eq is this round's times 1 − τ for each coordinate in
/// between, so one table serves every round. Taking eq out of the round's polynomial is from Gruen,
/// "Some improvements for the PIOP for ZeroCheck" (ePrint 2024/108), section 3.
///
/// That divides by τₖ and 1 − τₖ. One is zero in fewer than one proof in 2^240, which then fails.
pub(crate) struct EqProducts<F: Scalar> {
    tables: Tables<F>,
    weights: Vec<F>,
    point: Vec<F>,
    /// 1 / τₖ and 1 / (1 − τₖ).
    inverses: Vec<[F; 2]>,
    bound: usize,
    /// eq of the coordinates that are bound and their challenges.
    bound_eq: F,
    /// The claim without that factor.
    claim: F,
    quadratic: [F; 3],
    later_eq: Option<LaterEq<F>>,
    /// The challenges since the tables were last read. The next loop over them applies these.
    unapplied: Vec<F>,
    /// What is left of the sums that look some rounds ahead, with their eq's correction.
    ahead: Option<(PartSums<F>, F)>,
}

/// `table` times `correction` is eq of the coordinates from `first` on.
struct LaterEq<F: Scalar> {
    first: usize,
    table: Vector<F>,
    correction: F,
    is_small: bool,
}

impl<F: Scalar> EqProducts<F> {
    /// `claim` is the sum over the hypercube.
    pub fn new(tables: Vector<F>, weights: Vec<F>, point: Vec<F>, claim: F) -> Self {
        let mut inverses: Vec<_> = point.iter().map(|&tau| [tau, F::ONE - tau]).collect();
        batch_inversion(inverses.as_flattened_mut());
        Self {
            tables: Tables::new(tables, 2 * weights.len()),
            weights,
            point,
            inverses,
            bound: 0,
            bound_eq: F::ONE,
            claim,
            quadratic: [F::ZERO; 3],
            later_eq: None,
            unapplied: Vec::new(),
            ahead: None,
        }
    }

    /// l₀, r₀, l₁, r₁, … at the point that the sumcheck has ended at.
    pub fn into_values(mut self, on: &Loops) -> Result<Secret<F>> {
        self.tables.bind_several(on, &self.unapplied)?;
        self.tables.into_values(on)
    }

    /// The last table, or a new one in the first round and on moving to the host.
    fn take_later_eq(&mut self, on: &Loops, first: usize) -> Result<LaterEq<F>> {
        let is_small = self.tables.is_small();
        Ok(match self.later_eq.take() {
            Some(last) if last.is_small == is_small => {
                let between = self.inverses[last.first..first].iter();
                LaterEq {
                    first,
                    correction: between.fold(last.correction, |all, inverses| all * inverses[1]),
                    ..last
                }
            }
            _ => LaterEq {
                first,
                table: eq_tables(on, &[(F::ONE, &self.point[first..])])?,
                correction: F::ONE,
                is_small,
            },
        })
    }

    /// The coefficients of 1 and X² in q.
    fn ends_of_quadratic(&mut self, on: &Loops) -> Result<[F; 2]> {
        let elements = (self.tables.count * self.tables.len) >> self.unapplied.len();
        if self.ahead.is_none() && !self.tables.is_small() && elements <= lookahead::MOST_ELEMENTS {
            self.tables.bind_several(on, &take(&mut self.unapplied))?;
            self.tables.place(on)?;
            // Tables that stay off the host have more than three variables.
            if !self.tables.is_small() {
                let eq = self.take_later_eq(on, self.bound + lookahead::ROUNDS)?;
                let sums = PartSums::new(on, &self.tables, &self.weights, &eq.table)?;
                self.ahead = Some((sums, eq.correction));
                self.later_eq = Some(eq);
            }
        }
        if let Some((sums, correction)) = &self.ahead {
            return Ok((sums.round(&self.point[self.bound + 1..])).map(|sum| sum * correction));
        }

        let on = self.tables.place(on)?;
        let eq = self.take_later_eq(on, self.bound + 1)?;
        let sums = match self.unapplied.pop() {
            None => self.sums(on, &eq.table)?,
            Some(challenge) => self.bind_and_sum(on, &eq.table, challenge)?,
        };
        let weighted = sums.iter().zip(&self.weights);
        let q0 = eq.correction * weighted.clone().map(|(sums, w)| sums.0 * w).sum::<F>();
        let q2 = eq.correction * weighted.map(|(sums, w)| sums.1 * w).sum::<F>();
        self.later_eq = Some(eq);
        Ok([q0, q2])
    }

    /// For each product, the coefficients of 1 and X² in its sum under `eq`.
    fn sums(&self, on: &Loops, eq: &Vector<F>) -> Result<Secret<(F, F)>> {
        let values = &self.tables.values;
        let stride = self.tables.stride;
        let half = self.tables.len / 2;
        let terms = self.weights.len();
        let sums = batch!(
            on,
            constant = Sum,
            square = Sum,
            for (term, j) in (0..terms, 0..half) {
                let left = 2 * stride * term + j;
                let right = left + stride;
                let l = values[left];
                let r = values[right];
                let weight = eq[j];
                constant += weight * (l * r);
                square += weight * ((values[left + half] - l) * (values[right + half] - r));
            }
        )?;
        Ok(sums.wait()?.into())
    }

    /// Sets the first variable to `challenge`, and returns the next round's sums.
    fn bind_and_sum(&mut self, on: &Loops, eq: &Vector<F>, challenge: F) -> Result<Secret<(F, F)>> {
        let stride = self.tables.stride;
        let half = self.tables.len / 2;
        let quarter = self.tables.len / 4;
        let terms = self.weights.len();
        let values = &mut self.tables.values;
        let sums = batch!(
            on,
            constant = Sum,
            square = Sum,
            for (term, j) in (0..terms, 0..quarter) {
                let left = 2 * stride * term + j;
                let right = left + stride;
                let l_low = line(values[left], values[left + half], challenge);
                let l_high = line(
                    values[left + quarter],
                    values[left + quarter + half],
                    challenge,
                );
                let r_low = line(values[right], values[right + half], challenge);
                let r_high = line(
                    values[right + quarter],
                    values[right + quarter + half],
                    challenge,
                );
                values[left] = l_low;
                values[left + quarter] = l_high;
                values[right] = r_low;
                values[right + quarter] = r_high;
                let weight = eq[j];
                constant += weight * (l_low * r_low);
                square += weight * ((l_high - l_low) * (r_high - r_low));
            }
        )?;
        self.tables.len = half;
        Ok(sums.wait()?.into())
    }
}

impl<F: Scalar> Summand<F> for EqProducts<F> {
    fn round(&mut self, on: &Loops) -> Result<[F; 3]> {
        let [q0, q2] = self.ends_of_quadratic(on)?;
        // The claim is (1 − τ) q(0) + τ q(1), which is q0 + τ (q1 + q2).
        let q1 = (self.claim - q0) * self.inverses[self.bound][0] - q2;
        self.quadratic = [q0, q1, q2];

        let tau = self.point[self.bound];
        let [low, step] = [F::ONE - tau, tau.double() - F::ONE].map(|part| part * self.bound_eq);
        Ok([low * q0, low * q2 + step * q1, step * q2])
    }

    fn bind(&mut self, _: &Loops, challenge: F) -> Result<()> {
        let [q0, q1, q2] = self.quadratic;
        let tau = self.point[self.bound];
        self.claim = q0 + challenge * (q1 + challenge * q2);
        self.bound_eq *= line(F::ONE - tau, tau, challenge);
        self.bound += 1;
        self.unapplied.push(challenge);
        self.ahead = (self.ahead.take())
            .and_then(|(sums, correction)| Some((sums.bind(challenge)?, correction)));
        Ok(())
    }
}
