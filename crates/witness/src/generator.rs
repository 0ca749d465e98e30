//! A circuit's witness generator.

use std::fmt;
use std::path::{Path, PathBuf};

use proofmill_arith::Scalar;
use proofmill_device::timeline;
use proofmill_formats::internal::Source;
use proofmill_formats::{CurveId, FileKind, SnarkjsCurve, Witness};

use crate::compile::compile;
use crate::error::printable;
use crate::inputs::Signal;
use crate::instance::Instance;
use crate::sandbox::Sandbox;
use crate::{Cause, Error, Inputs, Limits, missing, names};

/// The `.wasm` that circom makes for a circuit, compiled for this machine. Any number of threads may
/// use it at once, and each calculation has a memory of its own.
pub struct Generator {
    name: String,
    /// Where to look for the names of missing signals.
    path: Option<PathBuf>,
    sandbox: Sandbox,
    curve: CurveId,
    wires: usize,
    input_values: usize,
}

impl Generator {
    /// Opens the file or pipe at `path`, and compiles it unless the disk cache has it.
    pub fn open(path: impl AsRef<Path>, limits: Limits) -> Result<Self, Error> {
        let Source { name, bytes } = Source::open(path.as_ref())?;
        Ok(Self {
            path: Some(path.as_ref().to_owned()),
            ..Self::from_bytes(&name, &bytes, limits)?
        })
    }

    /// The same for the bytes of a whole file, which messages will call `name`.
    pub fn from_bytes(name: &str, bytes: &[u8], limits: Limits) -> Result<Self, Error> {
        let load = || {
            FileKind::Wasm.recognise(bytes)?;
            let sandbox = Sandbox::new(&compile(bytes)?, limits)?;
            let (prime, wires, input_values) = sandbox.run(|store, exports| {
                let mut instance = Instance::new(store, exports)?;
                Ok((
                    instance.prime()?,
                    instance.wires()?,
                    instance.input_values()?,
                ))
            })?;
            Ok(Self {
                name: name.to_owned(),
                path: None,
                sandbox,
                curve: CurveId::from_scalar_prime(&prime)?,
                wires,
                input_values,
            })
        };
        load().map_err(|cause: Cause| cause.in_file(name))
    }

    /// The curve whose scalars the circuit is over.
    pub fn curve(&self) -> CurveId {
        self.curve
    }

    /// Checks that the witnesses will fit a key on `curve` with `wires` wires.
    pub fn check_fits(&self, curve: CurveId, wires: usize) -> Result<(), Error> {
        let (expected, found) = (wires, self.wires);
        let fit = self.curve.require(curve).and(match expected == found {
            true => Ok(()),
            false => Err(proofmill_formats::Cause::WitnessLength { expected, found }),
        });
        fit.map_err(|cause| Cause::from(cause).in_file(&self.name))
    }

    /// Runs the circuit on `inputs`, which are all checked first.
    pub fn calculate<E: SnarkjsCurve>(
        &self,
        inputs: &Inputs,
    ) -> Result<Witness<E::ScalarField>, Error> {
        let _span = timeline::span("calculate witness");
        self.check_fits(E::ID, self.wires)?;
        let witness = inputs.signals(self.input_values).and_then(|signals| {
            (self.sandbox).run(|store, exports| self.run(Instance::new(store, exports)?, &signals))
        });
        witness.map_err(|cause| match cause.is_of_inputs() {
            true => cause.in_file(&inputs.name),
            false => cause.in_file(&self.name),
        })
    }

    fn run<F: Scalar>(
        &self,
        mut instance: Instance,
        signals: &[Signal<F>],
    ) -> Result<Witness<F>, Cause> {
        let given: Vec<_> = signals.iter().map(|signal| signal.name.as_str()).collect();
        let hashes: Vec<_> = given.iter().copied().map(names::hash).collect();
        let sizes = instance.input_sizes(&hashes)?;
        for (signal, &expected) in signals.iter().zip(&sizes) {
            let found = signal.values.len();
            if found != expected {
                let signal = printable(&signal.name);
                return Err(match expected {
                    0 => Cause::Unknown(signal),
                    _ => Cause::WrongSize {
                        signal,
                        expected,
                        found,
                    },
                });
            }
        }
        let (expected, found) = (self.input_values, sizes.iter().sum());
        if found < expected {
            return Err(Cause::Missing {
                signals: missing::describe(instance.inputs()?, &given, self.path.as_deref()),
                expected,
                found,
            });
        }

        let values = signals.iter().map(|signal| signal.values.as_slice());
        instance.run(hashes.into_iter().zip(values))?;
        instance.witness()
    }
}

impl fmt::Debug for Generator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Generator"))
            .field("name", &self.name)
            .field("curve", &self.curve)
            .field("wires", &self.wires)
            .finish_non_exhaustive()
    }
}
