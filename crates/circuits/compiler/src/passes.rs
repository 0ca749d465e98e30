//! The passes, in order.

use std::fmt::Write;
use std::thread;

use crate::compiled::{Compiled, Parts, Shape};
use crate::error::{Result, Unsupported};
use crate::graph::{Circuit, Constants, flatten};
use crate::lift::Source;
use crate::lower::{likely_bits, lower};
use crate::procedure::Procedures;
use crate::program::{Executable, Program, allocate, schedule};
use crate::trace::trace;

/// Decoding and tracing go down by recursion, to depths that they limit.
const STACK_BYTES: usize = 256 << 20;
/// A larger circuit with inputs that look like bits gets no program for when they are not, since that
/// would be several times the size of the one that is used. The `.wasm` takes its place.
const LARGEST_WITH_TWO_PROGRAMS: usize = 1 << 21;

/// A circuit before its ranges are proved.
struct Traced {
    shape: Shape,
    circuit: Circuit,
    constants: Constants,
    procedures: Procedures,
    bit_inputs: Vec<u32>,
}

/// Compiles the witness generator `wasm`, or says what in it cannot be compiled.
pub fn compile(wasm: &[u8]) -> Result<Compiled> {
    let traced = Traced::new(wasm)?;
    let has_general =
        !traced.bit_inputs.is_empty() && traced.circuit.graph.size() <= LARGEST_WITH_TWO_PROGRAMS;
    let general = || {
        let bytes = postcard::to_allocvec(&traced.executable(&[])?);
        Ok::<_, Unsupported>(bytes.expect("it has only lists and numbers"))
    };
    let (usual, general) = rayon::join(
        || traced.executable(&traced.bit_inputs),
        || has_general.then(general).transpose(),
    );
    Ok(Compiled::new(Parts {
        usual: usual?,
        general: general?.unwrap_or_default(),
        shape: traced.shape,
        procedures: traced.procedures,
        bit_inputs: traced.bit_inputs,
    }))
}

/// The typed program for `wasm` and its procedures, as text.
pub fn listing(wasm: &[u8]) -> Result<String> {
    let traced = Traced::new(wasm)?;
    let mut text = String::new();
    if !traced.bit_inputs.is_empty() {
        let count = traced.bit_inputs.len();
        writeln!(
            text,
            "; runs once {count} of the inputs have been found to be bits"
        )
        .expect("a string takes any text");
    }
    let program = traced.program(&traced.bit_inputs)?;
    write!(text, "{program}{}", traced.procedures).expect("a string takes any text");
    Ok(text)
}

impl Traced {
    fn new(wasm: &[u8]) -> Result<Self> {
        thread::scope(|scope| {
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            let tracing = builder.spawn_scoped(scope, || Self::on_this_thread(wasm));
            let tracing = tracing.map_err(|error| {
                Unsupported::passing(format!("no thread could be started: {error}"))
            })?;
            tracing
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn on_this_thread(wasm: &[u8]) -> Result<Self> {
        let source = Source::read(wasm)?;
        let layout = &source.layout;
        let mut constants = Constants::new(source.field.clone());
        let (templates, procedures) = trace(&source, &mut constants)?;
        let circuit = flatten(&templates, layout, &mut constants)?;
        Ok(Self {
            shape: Shape {
                modulus: layout.modulus,
                wires: layout.wires.len(),
                input_values: layout.input_values,
                inputs: layout.inputs.clone(),
                has_log: source.has_log.get(),
                memory_bytes: source.memory_bytes(),
            },
            bit_inputs: likely_bits(&circuit, &layout.inputs, &constants),
            circuit,
            constants,
            procedures,
        })
    }

    fn program(&self, bit_inputs: &[u32]) -> Result<Program> {
        let program = lower(
            &self.circuit,
            &self.constants,
            self.shape.input_values,
            bit_inputs,
        )?;
        program.check(&self.constants.field, &self.procedures)?;
        Ok(program)
    }

    fn executable(&self, bit_inputs: &[u32]) -> Result<Executable> {
        let program = self.program(bit_inputs)?;
        Ok(allocate(&program, &schedule(&program)))
    }
}
