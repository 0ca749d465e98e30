//! Opening a generator over any prime.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Once, OnceLock};

use parking_lot::Mutex;
use proofmill_device::timeline;
use proofmill_formats::{
    CurveId, CurveIdExt, FileKind, FileKindExt, Prime, Source, named, printable, scan_symbols,
};

use crate::circuit_log::Sink;
use crate::events::{Events, Watch};
use crate::interface::Shape;
use crate::nearby::Nearby;
use crate::program::Program;
use crate::wasm::Wasm;
use crate::{Cause, Error, Limits};

/// The `.wasm` that circom makes for a circuit over any prime, compiled. Any number of threads may use
/// it at once, and each calculation has a memory of its own.
pub struct AnyGenerator {
    pub(crate) name: String,
    pub(crate) shape: Shape,
    pub(crate) limits: Limits,
    /// Our own program, or why there is none.
    pub(crate) program: Result<Program, String>,
    /// Beside a program, this is made only when it is first needed.
    wasm: OnceLock<Wasm>,
    /// The file, until `wasm` has been made of it.
    bytes: Mutex<Vec<u8>>,
    pub(crate) reruns: AtomicUsize,
    pub(crate) nearby: Nearby,
    pub(crate) log: Option<Sink>,
    pub(crate) watch: Option<Arc<Watch>>,
}

impl AnyGenerator {
    /// Compiles it, unless the disk cache has it, and opens the files near it that hold names.
    pub fn open(source: &Source, limits: Limits) -> Result<Self, Error> {
        Ok(Self::from_bytes(&source.name, &source.bytes, limits)?.near(source))
    }

    /// Like [`Self::open`], with no program of our own. Tests and benchmarks compare the two.
    pub fn open_in_wasmtime(source: &Source, limits: Limits) -> Result<Self, Error> {
        let declined = Err("wasmtime was asked for".to_owned());
        let opened = Self::new(&source.name, &source.bytes, limits, |_| declined)?;
        Ok(opened.near(source))
    }

    pub(crate) fn from_bytes(name: &str, bytes: &[u8], limits: Limits) -> Result<Self, Error> {
        Self::new(name, bytes, limits, |announce| {
            let program = Program::new(bytes, announce).map_err(printable);
            let program = program.inspect_err(|reason| {
                log::debug!("{name} runs in wasmtime, which is slower, since {reason}");
            })?;
            // wasmtime then refuses it.
            if program.compiled.shape().memory_bytes > limits.memory as u64 {
                return Err("it needs more memory than it may have".to_owned());
            }
            Ok(program)
        })
    }

    fn new(
        name: &str,
        bytes: &[u8],
        limits: Limits,
        compile: impl FnOnce(&dyn Fn()) -> Result<Program, String>,
    ) -> Result<Self, Error> {
        let _span = timeline::span("load generator");
        let notice = Once::new();
        let announce = || {
            notice.call_once(|| {
                log::info!("compiling the witness generator (later runs find it cached)");
            });
        };
        let load = || {
            FileKind::Wasm.recognise(bytes)?;
            let program = compile(&announce);
            let (shape, wasm, bytes) = match &program {
                Ok(program) => (program.shape()?, OnceLock::new(), bytes.to_vec()),
                Err(_) => {
                    let wasm = Wasm::new(bytes, limits, &announce)?;
                    wasm.code.store();
                    (wasm.shape.clone(), wasm.into(), Vec::new())
                }
            };
            Ok(Self {
                name: name.to_owned(),
                shape,
                limits,
                program,
                wasm,
                bytes: bytes.into(),
                reruns: AtomicUsize::new(0),
                nearby: Nearby::default(),
                log: None,
                watch: None,
            })
        };
        load().map_err(|cause: Cause| cause.in_file(name))
    }

    fn near(self, source: &Source) -> Self {
        let nearby = source.path.as_deref().map(Nearby::open).unwrap_or_default();
        Self { nearby, ..self }
    }

    /// The typed program that `source` compiles to, as text.
    pub fn listing(source: &Source) -> Result<String, Error> {
        proofmill_compiler::listing(&source.bytes).or_else(|reason| {
            // A file that is no generator at all has a better message.
            Self::open_in_wasmtime(source, Limits::default())?;
            Err(Cause::NotCompiled(printable(reason)).in_file(&source.name))
        })
    }

    /// Compiles and caches now what it takes to explain a failure, or to give a log.
    pub fn prepare(&self) -> Result<(), Error> {
        self.wasm().map(|wasm| wasm.code.store())
    }

    /// Gives `sink` each line that the circuit logs, escaped for terminals. Lines may hold secrets.
    /// A circuit that calls `log` then runs in wasmtime.
    pub fn with_log(self, sink: impl Fn(&str) + Send + Sync + 'static) -> Self {
        if (self.program.as_ref()).is_ok_and(|it| it.compiled.shape().has_log) {
            let name = &self.name;
            log::debug!("{name} runs in wasmtime, which is slower, since its log is wanted");
        }
        let log: Option<Sink> = Some(Arc::new(sink));
        Self { log, ..self }
    }

    /// Takes its names from this `.sym` file, instead of one nearby.
    pub fn with_symbols(mut self, symbols: &Source) -> Result<Self, Error> {
        let text = symbols.text()?;
        named(&symbols.name, || {
            scan_symbols(&text, self.wires(), &mut drop)
        })?;
        self.nearby.symbols = Some(text.into());
        Ok(self)
    }

    /// Adds `events` to what [`Self::with_log`] gives, if the generator reports any.
    pub fn with_events(mut self, events: Events) -> Result<Self, Error> {
        if events == Events::default() {
            return Ok(self);
        }
        if !self.wasm()?.has_events() {
            log::warn!(
                "{} does not report its signals and components, as only circom 0.5 makes a \
                 generator do; call log() in the circuit instead",
                self.name
            );
            return Ok(self);
        }
        let read = |text: &str| Watch::new(events).read_names(text, self.wires()).ok();
        let named = (self.nearby.symbols.as_ref()).and_then(|it| it.read(usize::MAX, read)?);
        self.watch = Some(named.unwrap_or_else(|| Watch::new(events)).into());
        Ok(self)
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The field of the circuit.
    pub fn prime(&self) -> &Prime {
        &self.shape.prime
    }

    /// The number of values in a witness.
    pub fn wires(&self) -> usize {
        self.shape.wires
    }

    /// Why every calculation runs in wasmtime, if it does.
    pub fn why_not_compiled(&self) -> Option<&str> {
        self.program.as_ref().err().map(String::as_str)
    }

    /// The memory that the compiled program takes.
    pub fn program_bytes(&self) -> Option<usize> {
        self.program.as_ref().ok().map(|it| it.compiled.bytes())
    }

    /// How often the compiled program has stopped, and left its inputs to wasmtime. That depends on
    /// them, so it is for tests.
    #[doc(hidden)]
    pub fn reruns(&self) -> usize {
        self.reruns.load(Ordering::Relaxed)
    }

    /// The curve whose scalars the circuit is over, without which nothing can be proved.
    pub fn curve(&self) -> Result<CurveId, Error> {
        self.prime().curve().map_err(|cause| self.blame(cause))
    }

    /// Checks that the witnesses will fit a key on `curve` with `wires` wires.
    pub fn check_fits(&self, curve: CurveId, wires: usize) -> Result<(), Error> {
        self.curve()?
            .require(curve)
            .map_err(|cause| self.blame(cause))?;
        if wires != self.wires() {
            return Err(self.blame(proofmill_formats::Cause::WitnessLength {
                expected: wires,
                found: self.wires(),
            }));
        }
        Ok(())
    }

    fn blame(&self, cause: proofmill_formats::Cause) -> Error {
        Cause::from(cause).in_file(&self.name)
    }

    pub(crate) fn wasm(&self) -> Result<&Wasm, Error> {
        let mut bytes = self.bytes.lock();
        if let Some(wasm) = self.wasm.get() {
            return Ok(wasm);
        }
        let wasm = Wasm::new_apart(&bytes, self.limits).map_err(|it| it.in_file(&self.name))?;
        *bytes = Vec::new();
        Ok(self.wasm.get_or_init(|| wasm))
    }
}
