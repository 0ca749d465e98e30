//! Seeded random circom programs, compiled by us and run in wasmtime, on inputs at the field's edges.

mod component;
mod dialect;
mod expression;
mod function;
mod grammar;
mod numbers;
mod place;
mod program;
mod statement;
mod template;
mod writer;

use std::fs;
use std::ops::Range;
use std::path::Path;
use std::sync::mpsc::{Receiver, channel};

use proofmill_formats::Source;
use proofmill_witness::{AnyGenerator, Cancel, Inputs, Limits};

use self::program::Program;
use crate::witness::circuit::{Circuit, WASM};

/// circom and wasmtime take seconds for any program, so there are few, long ones with many inputs.
const SEEDS: Range<u64> = 0..6;
const STEPS: usize = 100;
const INPUTS: u64 = 60;

/// A generator, and the lines that it logs.
struct Logged {
    generator: AnyGenerator,
    lines: Receiver<String>,
}

#[derive(PartialEq)]
struct Outcome {
    witness: Result<Vec<u8>, String>,
    lines: Vec<String>,
}

impl Logged {
    fn new(generator: AnyGenerator) -> Self {
        let (sender, lines) = channel();
        let generator = generator.with_log(move |line| sender.send(line.to_owned()).unwrap());
        Self { generator, lines }
    }

    fn run(&self, inputs: &str) -> Outcome {
        let inputs = Inputs::from_bytes("input.json", inputs.as_bytes()).unwrap();
        let witness = self.generator.calculate_plain(&inputs, &Cancel::new());
        Outcome {
            witness: witness.map(|it| it.to_vec()).map_err(|it| it.to_string()),
            lines: self.lines.try_iter().collect(),
        }
    }
}

impl Outcome {
    fn difference(&self, expected: &Self) -> String {
        match (&self.witness, &expected.witness) {
            (ours, theirs) if ours == theirs => {
                format!("the log is {:?}, not {:?}", self.lines, expected.lines)
            }
            (Ok(ours), Ok(theirs)) => {
                let mut wires = ours.chunks(32).zip(theirs.chunks(32));
                format!(
                    "wire {:?} differs",
                    wires.position(|(ours, theirs)| ours != theirs)
                )
            }
            (ours, theirs) => {
                let [ours, theirs] = [ours, theirs].map(|it| it.as_ref().err());
                format!("the error is {ours:?}, not {theirs:?}")
            }
        }
    }
}

#[derive(Debug, Default)]
struct Tally {
    rejected: usize,
    accepted: usize,
    accepted_after_rerun: usize,
}

fn compare(seed: u64, tally: &mut Tally) {
    let program = Program::new(seed, STEPS);
    // These stay behind only if the test fails.
    let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("random-program-{seed}"));
    fs::create_dir_all(&kept).unwrap();
    fs::write(kept.join("circuit.circom"), &program.source).unwrap();
    let command = program.dialect.command();
    println!("{}: {command}", kept.display());

    let circuit = Circuit::compiled_by(&program.source, &command);
    let wasm = Source::open(circuit.path(WASM)).unwrap();
    let [ours, reference] = [AnyGenerator::open, AnyGenerator::open_in_wasmtime]
        .map(|open| Logged::new(open(&wasm, Limits::default()).unwrap()));
    assert_eq!(ours.generator.why_not_compiled(), None, "seed {seed}");

    for number in seed * INPUTS..(seed + 1) * INPUTS {
        let inputs = program.inputs(number);
        fs::write(kept.join("input.json"), &inputs).unwrap();
        let reruns = ours.generator.reruns();
        let (outcome, expected) = (ours.run(&inputs), reference.run(&inputs));
        assert!(
            outcome == expected,
            "seed {seed}: {}",
            outcome.difference(&expected)
        );

        // A prover takes the witness in another form, and asks for no log.
        let is_the_same_for_a_prover = match (circuit.ours(&inputs), &expected.witness) {
            (Ok(file), Ok(values)) => file.ends_with(values),
            (Err(error), Err(text)) => error.to_string().starts_with(text),
            _ => false,
        };
        assert!(is_the_same_for_a_prover, "seed {seed}");

        if expected.witness.is_ok() {
            tally.accepted += 1;
            tally.accepted_after_rerun += ours.generator.reruns() - reruns;
        } else {
            tally.rejected += 1;
        }
    }
    fs::remove_dir_all(kept).unwrap();
}

fn seeds() -> Range<u64> {
    let Ok(range) = std::env::var("PROOFMILL_TEST_PROGRAMS") else {
        return SEEDS;
    };
    let (first, end) = range.split_once("..").expect("a range, such as 6..100");
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn compiled_programs_give_the_witnesses_errors_and_logs_of_wasmtime() {
    let mut tally = Tally::default();
    seeds().for_each(|seed| compare(seed, &mut tally));
    println!("{tally:?}");
    // A rerun only compares wasmtime with itself. An index past its array needs one.
    assert!(tally.accepted > tally.rejected && tally.rejected > 0);
    assert!(tally.accepted_after_rerun * 10 < tally.accepted);
}
