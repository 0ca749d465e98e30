//! A generator gets no more than its limits, and nothing of the machine.

use std::sync::LazyLock;
use std::time::Duration;

use proofmill_formats::Source;
use proofmill_witness::{AnyGenerator, Cancel, Cause, Generator, Inputs, Limits};

use crate::witness::circuit::{BUSES, Circuit, WASM, assert_says, calculate};

/// Takes `steps` steps, recurses `depth` deep with 800 KB in each frame, and divides by `divisor`.
static GREEDY: LazyLock<Circuit> = LazyLock::new(|| {
    let source = "pragma circom 2.1.0;
        function descend(depth) {
            var frame[20000];
            if (depth == 0) { return 0; }
            return descend(depth - 1) + frame[depth % 1000] + 1;
        }
        template Greedy() {
            signal input steps, depth, divisor;
            signal output out;
            var count = 0;
            while (count != steps) { count++; }
            var reached = descend(depth);
            out <-- (count + reached) \\ divisor;
        }
        component main = Greedy();";
    Circuit::new(source, "bn128")
});

fn inputs(steps: i32, depth: i32, divisor: i32) -> String {
    format!(r#"{{"steps": {steps}, "depth": {depth}, "divisor": {divisor}}}"#)
}

fn greedy(memory: usize, time: Duration) -> Generator {
    Generator::from_bytes("circuit.wasm", &GREEDY.wasm(), Limits::new(memory, time)).unwrap()
}

#[test]
fn an_endless_loop_is_stopped_and_the_generator_still_works() {
    let generator = greedy(usize::MAX, Duration::from_secs(2));
    let phrases = ["circuit.wasm: was stopped after 2s", "endless loop"];
    assert_says(calculate(&generator, inputs(-1, 0, 1)), &phrases);
    let modest = inputs(10, 10, 2);
    assert!(calculate(&generator, &modest).unwrap() == GREEDY.snarkjs(&modest));
}

#[test]
fn cancelling_stops_one_run_and_no_other() {
    let source = Source::open(GREEDY.path(WASM)).unwrap();
    let generator = AnyGenerator::open(&source, Limits::default()).unwrap();
    let run = |steps, cancel: &Cancel| {
        let inputs = Inputs::from_bytes("input.json", inputs(steps, 0, 1).as_bytes()).unwrap();
        generator.calculate_plain(&inputs, cancel).map(drop)
    };
    let cancels = [Cancel::new(), Cancel::new()];
    std::thread::scope(|scope| {
        let [first, second] = cancels
            .each_ref()
            .map(|cancel| scope.spawn(|| run(-1, cancel)));
        run(100_000, &Cancel::new()).unwrap();
        cancels[0].cancel();
        assert!(matches!(
            first.join().unwrap().unwrap_err().cause,
            Cause::Cancelled
        ));
        run(100_000, &Cancel::new()).unwrap();
        let was_running = !second.is_finished();
        cancels[1].cancel();
        assert_says(second.join().unwrap(), &["circuit.wasm: was cancelled"]);
        assert!(was_running);
    });
}

#[test]
fn memory_grows_to_the_limit_and_no_further() {
    let generator = greedy(16 << 20, Duration::MAX);
    calculate(&generator, inputs(0, 10, 1)).unwrap();
    let phrases = ["circuit.wasm: needs more than 16 MiB"];
    assert_says(calculate(&generator, inputs(0, -1, 1)), &phrases);

    let memory = 1 << 16;
    let time = Duration::MAX;
    let opened = Generator::from_bytes("circuit.wasm", &GREEDY.wasm(), Limits::new(memory, time));
    assert!(matches!(opened.unwrap_err().cause, Cause::OutOfMemory(_)));
}

#[test]
fn a_division_by_zero_is_the_fault_of_the_inputs() {
    let error = assert_says(
        GREEDY.ours(inputs(1, 1, 0)),
        &["input.json: ", "divide by zero"],
    );
    assert!(error.is_rejection());
}

pub fn open(bytes: &[u8]) -> Result<Generator, proofmill_witness::Error> {
    Generator::from_bytes("circuit.wasm", bytes, Limits::default())
}

/// A module with the one type () -> (), and these further sections, each an id and its contents.
fn module(sections: &[&[u8]]) -> Vec<u8> {
    let mut bytes = b"\0asm\x01\0\0\0\x01\x04\x01\x60\0\0".to_vec();
    for section in sections {
        bytes.extend([section[0], section.len() as u8 - 1]);
        bytes.extend(&section[1..]);
    }
    bytes
}

#[test]
fn a_module_that_asks_for_the_system_is_refused() {
    let import = b"\x02\x01\x16wasi_snapshot_preview1\x09path_open\0\0";
    assert_says(
        open(&module(&[import])),
        &["is not a witness generator", "path_open"],
    );
}

#[test]
fn endless_recursion_at_the_start_is_a_reported_crash() {
    let function = b"\x03\x01\0";
    let start = b"\x08\0";
    let calls_itself = b"\x0a\x01\x04\0\x10\0\x0b";
    let opened = open(&module(&[function, start, calls_itself]));
    assert_says(opened, &["circuit.wasm: crashed", "stack"]);
}

#[test]
fn other_files_are_called_what_they_are() {
    let whole = BUSES.wasm();
    for (bytes, phrase) in [
        (&b""[..], "is empty"),
        (
            b"{\"a\": 1}",
            "is a JSON document, but should be a witness generator",
        ),
        (
            b"pragma circom 2.0.0;",
            "is not a witness generator (.wasm)",
        ),
        (&module(&[]), "it exports no memory"),
        (
            &whole[..whole.len() / 2],
            "make it again with `circom --wasm`",
        ),
    ] {
        assert_says(open(bytes), &["circuit.wasm: ", phrase]);
    }
}
