//! Calculating, checking and exporting witnesses.

use std::path::Path;
use std::sync::Arc;

use napi::Env;
use napi_derive::napi;
use parking_lot::Mutex;
use proofmill_engine::output::Outputs;
use proofmill_engine::{
    CheckOptions, Events, Export, FileKind, Generator, Limits, Source, check_witness,
};

use crate::error::Result;
use crate::file::{File, paths, text};
use crate::hot;
use crate::job::{self, Pending, Reply};
use crate::keys::in_memory;
use crate::lane::LONG;

pub const ROLE: &str = "the witness";
pub const INPUTS: &str = "the inputs";
pub const CIRCUIT: &str = "the circuit";
const GENERATOR: &str = "the witness generator";
/// A log is handed over when the run ends, so one that never ends must not fill the memory.
const MOST_LOGGED_BYTES: usize = 64 << 20;

pub fn generator(wasm: &File, reply: &mut Reply) -> Result<Arc<Generator>> {
    hot::get(wasm, GENERATOR, |source| {
        reply.notes.push(format!("loading {}", source.name));
        Ok(Generator::open(source, Limits::default())?)
    })
}

/// With no `output`, the `.wtns` is in the reply.
#[napi]
pub fn calculate(env: &Env, inputs: String, wasm: File, output: Option<String>) -> Pending<'_> {
    let inputs = text(INPUTS, inputs);
    job::start(env, &LONG, move |reply| {
        let output = check(output, &wasm)?;
        write(&*generator(&wasm, reply)?, inputs, output, reply)
    })
}

/// snarkjs's names for the steps to show.
#[napi(object, object_to_js = false)]
pub struct Steps {
    pub get: bool,
    pub set: bool,
    pub trigger: bool,
}

/// The same, with the circuit's log as the reply's lines.
#[napi]
pub fn debug(
    env: &Env,
    inputs: String,
    wasm: File,
    output: Option<String>,
    symbols: Option<File>,
    steps: Steps,
) -> Pending<'_> {
    let inputs = text(INPUTS, inputs);
    let events = Events {
        reads: steps.get,
        writes: steps.set,
        components: steps.trigger,
    };
    job::start(env, &LONG, move |reply| {
        let output = check(output, &wasm)?;
        let symbols = symbols.map(|file| file.open("the symbols")).transpose()?;
        let log = Arc::new(Mutex::new(Log::default()));
        let sink = log.clone();
        let generator = Generator::open(wasm.open(GENERATOR)?, Limits::default())?;
        let generator = generator.for_debugging(symbols, events, move |it| sink.lock().add(it))?;
        let outcome = write(&generator, inputs, output, reply);
        reply.lines = std::mem::take(&mut log.lock().lines);
        outcome
    })
}

#[derive(Default)]
struct Log {
    lines: Vec<String>,
    bytes: usize,
}

impl Log {
    fn add(&mut self, line: &str) {
        if self.bytes > MOST_LOGGED_BYTES {
            return;
        }
        self.lines.push(line.to_owned());
        self.bytes += size_of::<String>() + line.len();
        if self.bytes > MOST_LOGGED_BYTES {
            log::warn!("the circuit's log is cut short; `proofmill wtns debug` prints all of it");
        }
    }
}

fn check(output: Option<String>, wasm: &File) -> Result<Option<Outputs<1>>> {
    let check =
        |path: String| Outputs::check([(FileKind::Wtns, Path::new(&path))], &paths(&[wasm]));
    Ok(output.map(check).transpose()?)
}

fn write(
    generator: &Generator,
    inputs: Source,
    output: Option<Outputs<1>>,
    reply: &mut Reply,
) -> Result<()> {
    match output {
        Some(output) => generator.write_witness(inputs, output)?,
        None => reply.push(generator.witness_file(inputs)?.into_vec()),
    }
    Ok(())
}

#[napi]
pub fn satisfies(env: &Env, circuit: File, witness: File) -> Pending<'_> {
    job::start(env, &LONG, move |reply| {
        let options = CheckOptions::default();
        let checked = check_witness(circuit.open(CIRCUIT)?, witness.open(ROLE)?, options)?;
        if checked.has_custom_gates {
            log::warn!("the circuit's custom gates are not checked, only its rank-1 constraints");
        }
        reply.is_valid = checked.verdict.is_ok();
        reply.lines = checked.listing;
        (reply.lines).extend(checked.verdict.err().map(|error| error.to_string()));
        Ok(())
    })
}

#[napi]
pub fn witness_json(env: &Env, witness: File) -> Pending<'_> {
    job::start(env, &LONG, move |reply| {
        reply.push(in_memory(&Export::witness(witness.open(ROLE)?)?)?);
        Ok(())
    })
}
