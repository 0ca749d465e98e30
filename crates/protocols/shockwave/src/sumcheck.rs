//! The sumcheck protocol of Lund, Fortnow, Karloff and Nisan (1992). See Thaler, "Proofs, arguments,
//! and zero-knowledge", section 4.1.
//!
//! Each round sends the polynomial g that is left when all variables but the first are summed out,
//! and binds that variable to a challenge. The linear coefficient is not sent: it follows from
//! g(0) + g(1) being the claim. So no round can fail, and a false claim turns into a false final
//! one, which the caller checks.

use proofmill_arith::{Scalar, Secret};
use proofmill_loops::Loops;

use crate::Result;
use crate::channel::{Receiver, Sender};
use crate::multilinear::horner;

/// A polynomial of degree at most three in each variable, as the prover holds it.
pub(crate) trait Summand<F> {
    /// The coefficients of 1, X² and X³ in this round's polynomial.
    fn round(&mut self, on: &Loops) -> Result<[F; 3]>;

    /// Ends the round by setting its variable to `challenge`.
    fn bind(&mut self, on: &Loops, challenge: F) -> Result<()>;
}

/// The claim that a polynomial, whose `degree` in each variable is 2 or 3, sums to `total`. Proving
/// and verifying both give a point, and the value that the messages imply for the summand there.
pub(crate) struct Sum<F> {
    variables: usize,
    degree: usize,
    total: F,
}

impl<F: Scalar> Sum<F> {
    pub fn new(variables: usize, degree: usize, total: F) -> Self {
        Self {
            variables,
            degree,
            total,
        }
    }

    /// The polynomial is the total of `summands`. `pads` is empty, or has one for each coefficient
    /// that is sent.
    pub fn prove(
        mut self,
        on: &Loops,
        sender: &mut Sender<'_, F>,
        pads: &[F],
        summands: &mut [&mut dyn Summand<F>],
    ) -> Result<(Vec<F>, F)> {
        let mut point = Vec::with_capacity(self.variables);
        let mut pads = pads.chunks(self.degree);
        for _ in 0..self.variables {
            let mut coefficients = [F::ZERO; 3];
            let mut add = |part: &[F]| {
                (coefficients.iter_mut().zip(part)).for_each(|(total, part)| *total += part);
            };
            add(pads.next().unwrap_or_default());
            for summand in &mut *summands {
                add(&summand.round(on)?);
            }
            let coefficients = &mut coefficients[..self.degree];
            sender.send("round", coefficients);
            let challenge = sender.transcript.challenge("round");
            for summand in &mut *summands {
                summand.bind(on, challenge)?;
            }
            self.bind(coefficients, challenge);
            point.push(challenge);
        }
        Ok((point, self.total))
    }

    pub fn verify(mut self, receiver: &mut Receiver<'_>) -> Result<(Vec<F>, F)> {
        let mut point = Vec::with_capacity(self.variables);
        for _ in 0..self.variables {
            let coefficients: Secret<F> = receiver.receive("round", self.degree)?;
            let challenge: F = receiver.transcript.challenge("round");
            self.bind(&coefficients, challenge);
            point.push(challenge);
        }
        Ok((point, self.total))
    }

    /// The claim becomes g(`challenge`).
    fn bind(&mut self, coefficients: &[F], challenge: F) {
        let linear = self.total - coefficients[0] - coefficients.iter().sum::<F>();
        let from_square_up = horner(&coefficients[1..], challenge);
        self.total = coefficients[0] + challenge * (linear + challenge * from_square_up);
    }
}

/// The value that a sumcheck ends on is linear in what was sent, since a round with the challenge r
/// turns a claim t into r t + (1 − 2r) c₀ + (r² − r) c₂ + (r³ − r) c₃. This sets `weights` to `scale`
/// times the weight of each coefficient, and returns `scale` times that of the first claim.
pub(crate) fn coefficient_weights<F: Scalar>(mut scale: F, point: &[F], weights: &mut [F]) -> F {
    let degree = weights.len() / point.len();
    for (of_round, &challenge) in weights.chunks_mut(degree).zip(point).rev() {
        of_round[0] = scale * (F::ONE - challenge.double());
        let mut power = challenge;
        for weight in &mut of_round[1..] {
            power *= challenge;
            *weight = scale * (power - challenge);
        }
        scale *= challenge;
    }
    scale
}
