//! Proofs from inputs beside proofs from their witness: a lone request's time, and all clients' rate.
//! The two forms take turns, so that a change in the machine's speed affects both alike.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::requests::{Case, Judge};
use crate::service::{Answer, Service};
use crate::{Result, median};

/// Pairs of lone requests: the most, and the least if they take longer than their time.
const MOST_PAIRS: usize = 100;
const LEAST_PAIRS: usize = 5;
/// Pairs of rounds with all clients.
const ROUNDS: u32 = 3;

/// `pair` has the inputs first. Each of the three figures takes about `time`.
pub fn measure(
    service: &Service,
    judge: &Judge,
    pair: &[Case; 2],
    time: Duration,
) -> Result<Value> {
    let mut answers = [Vec::new(), Vec::new()];
    // This opens every connection, and has the service make its threads and buffers.
    for form in [1, 0] {
        answers[form].extend(service.send_for(&pair[form], time / 10).0);
    }
    let [lone, lone_from_witness] = lone_milliseconds(service, pair, time, &mut answers)?;

    let mut rates = [Vec::new(), Vec::new()];
    for form in (0..ROUNDS).flat_map(|_| [0, 1]) {
        let (given, seconds) = service.send_for(&pair[form], time / ROUNDS);
        rates[form].push(given.len() as f64 / seconds);
        answers[form].extend(given);
    }
    for (case, answers) in pair.iter().zip(&answers) {
        if judge.count_wrong(&vec![case; answers.len()], answers) > 0 {
            return Err(format!("a body of {} got a wrong answer", case.content_type).into());
        }
    }
    let ratios = Vec::from_iter(rates[0].iter().zip(&rates[1]).map(|(a, b)| a / b));
    Ok(json!({
        "median_ms": median(&lone),
        "median_ms_from_witness": median(&lone_from_witness),
        "lone_requests": lone.len(),
        "per_second": median(&rates[0]),
        "per_second_from_witness": median(&rates[1]),
        "median_ratio": median(&ratios),
        "checked_proofs": answers[0].len() + answers[1].len(),
    }))
}

fn lone_milliseconds(
    service: &Service,
    pair: &[Case; 2],
    time: Duration,
    answers: &mut [Vec<Answer>; 2],
) -> Result<[Vec<f64>; 2]> {
    let mut milliseconds = [Vec::new(), Vec::new()];
    let end = Instant::now() + time;
    for _ in (0..MOST_PAIRS).take_while(|&count| count < LEAST_PAIRS || Instant::now() < end) {
        for (form, case) in pair.iter().enumerate() {
            let start = Instant::now();
            answers[form].push(service.send_one(case)?);
            milliseconds[form].push(start.elapsed().as_secs_f64() * 1e3);
        }
    }
    Ok(milliseconds)
}
