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

/// A polynomial of degree at most three in each variable, as the prover holds it.
pub(crate) trait Summand<F> {
    /// The coefficients of 1, X² and X³ in this round's polynomial.
    fn round(&mut self, on: &Loops) -> Result<[F; 3]>;

    /// Ends the round by setting its variable to `challenge`.
    fn bind(&mut self, on: &Loops, challenge: F) -> Result<()>;
}

/// Proves the total of `summands`, whose `degree` is 2 or 3, and returns the point that it ends at.
pub(crate) fn prove<F: Scalar>(
    on: &Loops,
    sender: &mut Sender<'_, F>,
    [variables, degree]: [usize; 2],
    summands: &mut [&mut dyn Summand<F>],
) -> Result<Vec<F>> {
    let mut point = Vec::with_capacity(variables);
    for _ in 0..variables {
        let mut coefficients = [F::ZERO; 3];
        for summand in &mut *summands {
            let part = summand.round(on)?;
            (coefficients.iter_mut().zip(part)).for_each(|(total, part)| *total += part);
        }
        sender.send("round", &mut coefficients[..degree]);
        let challenge = sender.transcript.challenge("round");
        for summand in &mut *summands {
            summand.bind(on, challenge)?;
        }
        point.push(challenge);
    }
    Ok(point)
}

/// Reduces the `claim` about a sum to a point and the value that the summand must have there.
pub(crate) fn verify<F: Scalar>(
    receiver: &mut Receiver<'_>,
    [variables, degree]: [usize; 2],
    mut claim: F,
) -> Result<(Vec<F>, F)> {
    let mut point = Vec::with_capacity(variables);
    for _ in 0..variables {
        let coefficients: Secret<F> = receiver.receive("round", degree)?;
        let linear = claim - coefficients[0] - coefficients.iter().sum::<F>();
        let challenge: F = receiver.transcript.challenge("round");
        let horner = |value: F, next: &F| value * challenge + next;
        let from_square_up = coefficients[1..].iter().rev().fold(F::ZERO, horner);
        claim = coefficients[0] + challenge * (linear + challenge * from_square_up);
        point.push(challenge);
    }
    Ok((point, claim))
}
