//! What decides between the compiled program and wasmtime, and that the choice never shows.

use proofmill_formats::Source;
use proofmill_witness::{AnyGenerator, Cancel, Inputs, Limits};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;
use wasmparser::{KnownCustom, Name, Operator, Parser, Payload};

use crate::witness::circuit::{BUSES, Circuit, WASM, assert_says, example_text};

fn open(wasm: Vec<u8>) -> AnyGenerator {
    AnyGenerator::open(&Source::new("circuit.wasm", wasm), Limits::default()).unwrap()
}

fn values(generator: &AnyGenerator, inputs: &str) -> Vec<u8> {
    let inputs = Inputs::from_bytes("input.json", inputs.as_bytes()).unwrap();
    let values = generator.calculate_plain(&inputs, &Cancel::new());
    values.unwrap().to_vec()
}

/// Where the first `i64.add` of the function `name` is.
fn first_addition(wasm: &[u8], name: &str) -> usize {
    let (mut imports, mut bodies, mut index) = (0, Vec::new(), None);
    for payload in Parser::new(0).parse_all(wasm) {
        match payload.unwrap() {
            Payload::ImportSection(section) => imports = section.count(),
            Payload::CodeSectionEntry(body) => bodies.push(body),
            Payload::CustomSection(section) => {
                let KnownCustom::Name(mut names) = section.as_known() else {
                    continue;
                };
                let functions = names.find_map(|it| match it.unwrap() {
                    Name::Function(functions) => Some(functions),
                    _ => None,
                });
                let mut functions = functions.unwrap().into_iter().map(Result::unwrap);
                index = functions.find(|it| it.name == name).map(|it| it.index);
            }
            _ => {}
        }
    }
    let body = &bodies[(index.unwrap() - imports) as usize];
    let mut operators = body
        .get_operators_reader()
        .unwrap()
        .into_iter_with_offsets();
    let addition = operators.find(|it| matches!(it, Ok((Operator::I64Add, _))));
    addition.unwrap().unwrap().1
}

#[test]
fn a_library_with_circoms_names_and_other_code_runs_in_wasmtime() {
    const I64_SUB: u8 = 0x7d;
    let inputs = r#"{"a": 7, "b": 3}"#;
    let source = "pragma circom 2.1.0;
        template Sum() { signal input a, b; signal output c <-- a + b; }
        component main = Sum();";
    let mut wasm = Circuit::new(source, "bn128").wasm();
    let honest = open(wasm.clone());
    assert_eq!(honest.why_not_compiled(), None);
    assert_eq!(values(&honest, inputs)[32], 10);

    let addition = first_addition(&wasm, "Fr_add");
    wasm[addition] = I64_SUB;
    let listing = AnyGenerator::listing(&Source::new("circuit.wasm", wasm.clone()));
    assert_says(listing, &["has no compiled program", "library"]);
    let changed = open(wasm);
    assert!(changed.why_not_compiled().unwrap().contains("library"));
    assert_eq!(values(&changed, inputs)[32], 4);
}

#[test]
fn inputs_that_look_like_bits_need_not_be() {
    let source = "pragma circom 2.1.0;
        template Mix(n) {
            signal input a[n], b[n];
            signal output x[n], all;
            var sum = 0;
            for (var i = 0; i < n; i++) {
                x[i] <== a[i] + b[i] - 2 * a[i] * b[i];
                sum += x[i] * 2 ** i;
            }
            all <== sum;
        }
        component main = Mix(40);";
    let circuit = Circuit::new(source, "bn128");
    let listing = AnyGenerator::listing(&Source::open(circuit.path(WASM)).unwrap());
    assert!(listing.unwrap().contains("80 of the inputs"));
    let generator = open(circuit.wasm());
    for last in ["1", "2", "-1", "18446744073709551617"] {
        let bits = |period| String::from_iter((0..39).map(|i| format!("{}, ", i / period % 2)));
        let inputs = format!(r#"{{"a": [{} 0], "b": [{} "{last}"]}}"#, bits(1), bits(3));
        let expected = circuit.snarkjs(&inputs);
        assert!(expected.ends_with(&values(&generator, &inputs)), "{last}");
    }
    assert_eq!(generator.reruns(), 0);
}

#[test]
fn loops_that_fill_or_copy_leave_what_their_turns_would() {
    let source = "pragma circom 2.1.0;
        function sweep(first, end, value) {
            var a[12];
            var b[12];
            var i;
            for (i = 0; i < 12; i++) b[i] = value + i;
            for (i = first; i < end; i++) a[i] = value;
            for (i = first; i < end; i++) a[i] = b[i];
            for (i = first; i < end; i++) b[i] = b[3];
            for (i = first; i < end; i++) b[i] = i;
            for (i = first; i < end; i += 2) b[i] = 7;
            for (i = first; i < end; i++) a[i] = a[i];
            var hash = i;
            for (i = 0; i < 12; i++) hash = hash * 1000003 + a[i] * 101 + b[i];
            return hash;
        }
        template Sweep() {
            signal input first, end, value;
            signal output hash <-- sweep(first, end, value);
        }
        component main = Sweep();";
    let circuit = Circuit::new(source, "bn128");
    let source = Source::open(circuit.path(WASM)).unwrap();
    assert!(
        AnyGenerator::listing(&source)
            .unwrap()
            .contains("but the last")
    );
    let generator = open(circuit.wasm());
    let reference = AnyGenerator::open_in_wasmtime(&source, Limits::default()).unwrap();
    for first in 0..=12 {
        for end in -1..=12 {
            let inputs = format!(r#"{{"first": {first}, "end": {end}, "value": -5}}"#);
            let expected = values(&reference, &inputs);
            assert_eq!(values(&generator, &inputs), expected, "{inputs}");
        }
    }
    assert_eq!(generator.reruns(), 0);
}

/// Asserts that the program alone gives what wasmtime does, and that wasmtime refuses the `bad` inputs.
fn assert_compiled(source: &str, good: &[String], bad: &[String]) -> AnyGenerator {
    let circuit = Circuit::new(source, "bn128");
    let source = Source::open(circuit.path(WASM)).unwrap();
    let generator = open(circuit.wasm());
    assert_eq!(generator.why_not_compiled(), None);
    let reference = AnyGenerator::open_in_wasmtime(&source, Limits::default()).unwrap();
    for inputs in good {
        assert!(
            values(&generator, inputs) == values(&reference, inputs),
            "{inputs}"
        );
    }
    assert_eq!(generator.reruns(), 0);
    for inputs in bad {
        let inputs = Inputs::from_bytes("input.json", inputs.as_bytes()).unwrap();
        let outcome = generator.calculate_plain(&inputs, &Cancel::new());
        assert_says(outcome, &["fails an assertion"]);
    }
    generator
}

#[test]
fn whole_arrays_are_compared_copied_and_returned_in_a_branch() {
    let source = "pragma circom 2.2.0;
        bus Point() { signal x, y; }
        function divide(a, b) {
            var r[2] = [0, a];
            while (r[1] >= b) { r[1] -= b; r[0]++; }
            return r;
        }
        template Ends(n) { signal input p[n]; signal output q[n] <== p; }
        template Arrays() {
            signal input a[3], b[3];
            input Point() p, q;
            signal output parts[2], copy[3];
            a === b;
            p === q;
            if (p.x != 0) { parts <-- divide(a[0], p.x); } else { parts <-- [7, 8]; }
            component ends[3];
            ends[0] = Ends(1);
            ends[1] = Ends(3);
            ends[2] = Ends(3);
            ends[0].p[0] <== a[1];
            ends[1].p <== b;
            ends[2].p <== ends[1].q;
            copy <== ends[2].q;
        }
        component main = Arrays();";
    let inputs = |b: [u8; 3], x: u8, y: u8| {
        format!(r#"{{"a": [17, 2, 3], "b": {b:?}, "p": [{x}, 1], "q": [{x}, {y}]}}"#)
    };
    let bad = [
        ([0, 2, 3], 1),
        ([17, 0, 3], 1),
        ([17, 2, 0], 1),
        ([17, 2, 3], 0),
    ];
    let good = [0, 5].map(|x| inputs([17, 2, 3], x, 1));
    assert_compiled(source, &good, &bad.map(|(b, y)| inputs(b, 5, y)));
}

#[test]
fn a_loop_that_indexes_by_a_signal_grows_with_its_length() {
    const LENGTH: usize = 1500;
    let source = format!(
        "pragma circom 2.1.0;
        template Rotate(n) {{
            signal input a[n], shift;
            signal output b[n], squares[n], total;
            var table[4] = [3, 1, 4, 1];
            var sum = 0;
            for (var i = 0; i < n; i++) {{
                b[i] <-- a[(i + shift) % n] + table[a[i] % 4];
                squares[i] <== b[i] * b[i];
                sum += b[i];
            }}
            total <== sum;
        }}
        component main = Rotate({LENGTH});"
    );
    let values = Vec::from_iter((0..LENGTH).map(|it| it * it));
    let inputs = [0, 7, -1].map(|shift| format!(r#"{{"a": {values:?}, "shift": {shift}}}"#));
    let generator = assert_compiled(&source, &inputs, &[]);
    assert!(generator.program_bytes().unwrap() < 600 * LENGTH);
}

#[test]
fn an_assertion_is_reported_though_the_loop_that_it_guards_would_never_end() {
    let source = "pragma circom 2.1.0;
        function slow(x, n) {
            var r = 1;
            for (var i = 0; i < n; i++) r = r / x + 1;
            return r;
        }
        template Guarded() {
            signal input x, n;
            assert(n < 100);
            signal s[5000];
            s[0] <-- slow(x, n);
            for (var i = 1; i < 5000; i++) s[i] <== s[i - 1] * s[i - 1];
        }
        component main = Guarded();";
    let inputs = |n: u64| [format!(r#"{{"x": 3, "n": {n}}}"#)];
    assert_compiled(source, &inputs(99), &inputs(1 << 60));
}

#[test]
fn an_index_that_leaves_the_generators_memory_gives_no_witness() {
    let source = "pragma circom 2.1.0;
        function stray(x) {
            var a[2];
            var k = 1;
            if (x == 0) { k = 1000000; a[k] = x; }
            return x + 1;
        }
        template Stray() { signal input a; signal output b <-- stray(a); }
        component main = Stray();";
    let generator = open(Circuit::new(source, "bn128").wasm());
    assert_eq!(values(&generator, r#"{"a": 4}"#)[32], 5);
    let inputs = Inputs::from_bytes("input.json", br#"{"a": 0}"#).unwrap();
    let outcome = generator.calculate_plain(&inputs, &Cancel::new());
    assert_says(outcome, &["crashed", "out of bounds"]);
}

#[test]
fn any_number_of_threads_gives_one_witness() {
    let source = "pragma circom 2.1.0;
        template Chain(n) {
            signal input x;
            signal output y;
            signal s[n + 1];
            s[0] <== x;
            for (var i = 0; i < n; i++) s[i + 1] <== (s[i] + i) * s[i];
            y <-- 1 / s[n];
        }
        template Chains(m) {
            signal input seed;
            signal output y;
            signal ends[m];
            var sum = 0;
            for (var i = 0; i < m; i++) {
                ends[i] <== Chain(2000)(seed + i);
                sum += ends[i];
            }
            y <== Chain(2000)(sum);
        }
        component main = Chains(16);";
    let circuit = Circuit::new(source, "bn128");
    let generator = open(circuit.wasm());
    let inputs = r#"{"seed": 5}"#;
    let expected = circuit.snarkjs(inputs);
    for threads in [1, 2, 7] {
        let pool = ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        assert!(expected.ends_with(&pool.install(|| values(&generator, inputs))));
    }
    assert_eq!(generator.reruns(), 0);
}

/// The first failure loads wasmtime under a lock, which every thread of the pool then wants.
#[test]
fn failures_on_every_thread_of_a_pool_are_all_explained() {
    let source = "pragma circom 2.1.0;
        template Bit() { signal input a; a * (a - 1) === 0; }
        component main = Bit();";
    let generator = open(Circuit::new(source, "bn128").wasm());
    let inputs = Inputs::from_bytes("input.json", br#"{"a": 2}"#).unwrap();
    (0..16).into_par_iter().for_each(|_| {
        let outcome = generator.calculate_plain(&inputs, &Cancel::new());
        assert_says(outcome, &["fails an assertion", "Bit"]);
    });
    assert_eq!(generator.reruns(), 16);
}

#[test]
fn wrong_signals_are_refused_in_the_words_of_wasmtime() {
    let source = Source::open(BUSES.path(WASM)).unwrap();
    let [ours, reference] = [AnyGenerator::open, AnyGenerator::open_in_wasmtime]
        .map(|open| open(&source, Limits::default()).unwrap());
    let clean = example_text("buses", "input.json");
    let clean: serde_json::Map<_, _> = serde_json::from_str(&clean).unwrap();
    for name in clean.keys() {
        for value in [None, Some("[]"), Some("{}"), Some("[1, 2, 3, 4, 5, 6, 7]")] {
            let mut inputs = clean.clone();
            match value {
                Some(text) => inputs.insert(name.clone(), text.parse().unwrap()),
                None => inputs.remove(name),
            };
            let text = serde_json::to_vec(&inputs).unwrap();
            let inputs = Inputs::from_bytes("input.json", &text).unwrap();
            let [ours, expected] = [&ours, &reference].map(|generator| {
                let outcome = generator.calculate_plain(&inputs, &Cancel::new());
                outcome.map(|it| it.to_vec()).map_err(|it| it.to_string())
            });
            assert_eq!(ours, expected);
        }
    }
}

#[test]
fn a_damaged_generator_is_compiled_or_declined() {
    let whole = BUSES.wasm();
    let mut random = StdRng::seed_from_u64(17);
    let mut declined = 0;
    for _ in 0..150 {
        let mut wasm = whole.clone();
        // The templates and their data come after the field library.
        let place = random.gen_range(wasm.len() * 3 / 4..wasm.len());
        wasm[place] ^= 1 << random.gen_range(0..8);
        declined += usize::from(proofmill_compiler::compile(&wasm).is_err());
    }
    assert!((1..150).contains(&declined), "{declined}");
}
