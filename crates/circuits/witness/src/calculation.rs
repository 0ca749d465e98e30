//! From inputs to a witness, with a generator over any prime.

use std::sync::Arc;

use proofmill_arith::Secret;
use proofmill_device::timeline;
use proofmill_formats::limbs::from_plain;
use proofmill_formats::{
    CurveId, CurveIdExt, FileKind, FileKindExt, Prime, SnarkjsCurve, Source, Witness, printable,
};

use crate::circuit_log::{CircuitLog, Sink};
use crate::compile::compile;
use crate::host::malformed;
use crate::inputs::{Signal, check_distinct};
use crate::instance::Instance;
use crate::interface::{self, Interface, Shape};
use crate::nearby::Nearby;
use crate::sandbox::Sandbox;
use crate::{Cancel, Cause, Circumstances, Error, Inputs, Limits, missing};

/// Takes the value of each wire in turn, as a plain integer below the prime.
type Take<'a> = &'a mut (dyn FnMut(&[u8]) + Send);

/// The `.wasm` that circom makes for a circuit over any prime, compiled for this machine. Any number
/// of threads may use it at once, and each calculation has a memory of its own.
pub struct AnyGenerator {
    name: String,
    sandbox: Sandbox,
    interface: Box<dyn Interface>,
    shape: Shape,
    nearby: Nearby,
    log: Option<Sink>,
}

impl AnyGenerator {
    /// Compiles it, unless the disk cache has it, and opens the files near it that hold names.
    pub fn open(source: &Source, limits: Limits) -> Result<Self, Error> {
        Ok(Self {
            nearby: source.path.as_deref().map(Nearby::open).unwrap_or_default(),
            ..Self::from_bytes(&source.name, &source.bytes, limits)?
        })
    }

    pub(crate) fn from_bytes(name: &str, bytes: &[u8], limits: Limits) -> Result<Self, Error> {
        let load = || {
            FileKind::Wasm.recognise(bytes)?;
            let module = compile(bytes)?;
            let linker = interface::link(&module);
            let sandbox = Sandbox::new(module, linker, limits);
            let (interface, shape) =
                sandbox.run(&Cancel::new(), CircuitLog::new(None), interface::detect)?;
            Ok(Self {
                name: name.to_owned(),
                sandbox,
                interface,
                shape,
                nearby: Nearby::default(),
                log: None,
            })
        };
        load().map_err(|cause: Cause| cause.in_file(name))
    }

    /// Gives `sink` each line that the circuit logs, escaped for terminals. Lines may hold secrets.
    pub fn with_log(self, sink: impl Fn(&str) + Send + Sync + 'static) -> Self {
        let log: Option<Sink> = Some(Arc::new(sink));
        Self { log, ..self }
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

    /// Runs the circuit on `inputs`, and gives the witness as scalars of `E`.
    pub fn calculate<E: SnarkjsCurve>(
        &self,
        inputs: &Inputs,
        cancel: &Cancel,
    ) -> Result<Witness<E::ScalarField>, Error> {
        self.check_fits(E::ID, self.wires())?;
        let mut values = Secret::default();
        self.calculate_into(inputs, cancel, &mut |plain| {
            if values.is_empty() {
                values.make_room(self.wires());
            }
            values.push(from_plain(plain).expect("the value is below the prime"));
        })?;
        Ok(std::mem::take(&mut *values).into())
    }

    /// Runs the circuit on `inputs`, and gives the values as a `.wtns` file stores them.
    pub fn calculate_plain(&self, inputs: &Inputs, cancel: &Cancel) -> Result<Secret<u8>, Error> {
        let mut values = Secret::default();
        self.calculate_into(inputs, cancel, &mut |plain| {
            if values.is_empty() {
                values.make_room(self.wires() * plain.len());
            }
            values.extend_from_slice(plain);
        })?;
        Ok(values)
    }

    fn calculate_into(
        &self,
        inputs: &Inputs,
        cancel: &Cancel,
        take: Take<'_>,
    ) -> Result<(), Error> {
        let _span = timeline::span("calculate witness");
        let signals = inputs.signals(self.prime(), self.shape.input_values);
        let mut signals = signals.map_err(|cause| cause.in_file(&inputs.name))?;

        let mut component = None;
        let mut has_hidden_log = false;
        let log = CircuitLog::new(self.log.clone());
        let outcome = self.sandbox.run(cancel, log, |instance| {
            self.check_inputs(instance, &mut signals)?;
            let outcome = self.interface.run(instance, &signals);
            has_hidden_log = instance.host().log.finish();
            if outcome.as_ref().is_err_and(Cause::is_rejection) {
                component = self.interface.failed_component(instance);
            }
            outcome.and_then(|()| self.read_witness(instance, take))
        });

        let Err(cause) = outcome else {
            return Ok(());
        };
        // Whoever cancelled has no failure to look into.
        let has_hidden_log = has_hidden_log && !matches!(cause, Cause::Cancelled);
        let file = if cause.is_of_inputs() {
            &inputs.name
        } else {
            &self.name
        };
        Err(Error {
            file: file.clone(),
            cause,
            circumstances: Circumstances {
                component: component.and_then(|it| self.nearby.name_of(&it, self.wires())),
                has_hidden_log,
            },
        })
    }

    /// A generator that is given the wrong signals says little, or gives a wrong witness.
    fn check_inputs(&self, instance: &mut Instance, signals: &mut [Signal]) -> Result<(), Cause> {
        let sizes = self.interface.input_sizes(instance, signals)?;
        for (signal, &expected) in signals.iter_mut().zip(&sizes) {
            if expected == 0 && signal.count > 0 {
                return Err(Cause::Unknown(printable(&signal.name)));
            }
            if let Some(fault) = signal.fault.take() {
                return Err(fault);
            }
            if signal.count != expected {
                return Err(Cause::WrongSize {
                    signal: printable(&signal.name),
                    expected,
                    found: signal.count,
                });
            }
        }
        check_distinct(signals)?;

        let expected = self.shape.input_values;
        let found = sizes.iter().sum();
        if found < expected {
            let with_values = signals.iter().filter(|signal| signal.count > 0);
            let given: Vec<_> = with_values.map(|signal| signal.name.as_str()).collect();
            let inputs = self.interface.inputs(instance)?;
            return Err(Cause::Missing {
                signals: missing::describe(inputs, &given, &self.nearby.text_with_inputs()),
                expected,
                found,
            });
        }
        Ok(())
    }

    fn read_witness(&self, instance: &mut Instance, take: Take<'_>) -> Result<(), Cause> {
        let is_one = |value: &[u8]| value[0] == 1 && value[1..].iter().all(|&byte| byte == 0);
        let mut is_first = true;
        self.interface
            .read_wires(instance, self.wires(), &mut |value| {
                if !self.prime().exceeds(value) {
                    return Err(malformed("it gives a value that is not below r"));
                }
                if std::mem::take(&mut is_first) && !is_one(value) {
                    return Err(malformed("its witness does not start with the value 1"));
                }
                take(value);
                Ok(())
            })
    }
}
