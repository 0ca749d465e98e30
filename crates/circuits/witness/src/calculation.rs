//! From inputs to a witness: by the compiled program if it gives one, and otherwise in wasmtime.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use proofmill_arith::{Secret, as_bytes_mut};
use proofmill_compiler::{Bounds, Wide};
use proofmill_device::timeline;
use proofmill_formats::limbs::from_plain;
use proofmill_formats::{SnarkjsCurve, Witness};

use crate::circuit_log::CircuitLog;
use crate::inputs::Signal;
use crate::program::Program;
use crate::wasm::{Run, Take};
use crate::{AnyGenerator, Cancel, Cause, Error, Inputs};

/// What came of the compiled program.
enum Attempt {
    Done,
    /// It cannot serve this call, whatever the inputs.
    NotMade,
    /// It stopped after this long.
    Stopped(Duration),
}

impl AnyGenerator {
    /// Runs the circuit on `inputs`, and gives the witness as scalars of `E`.
    pub fn calculate<E: SnarkjsCurve>(
        &self,
        inputs: &Inputs,
        cancel: &Cancel,
    ) -> Result<Witness<E::ScalarField>, Error> {
        self.check_fits(E::ID, self.wires())?;
        let _span = timeline::span("calculate witness");
        let mut signals = self.signals(inputs)?;
        let mut values = Secret::<E::ScalarField>::default();
        let attempt = self.attempt(inputs, &mut signals, cancel, |count| {
            values = vec![Default::default(); count].into();
            bytemuck::cast_slice_mut(as_bytes_mut(&mut values))
        })?;
        values.truncate(self.wires());
        if !matches!(attempt, Attempt::Done) {
            values.clear();
            self.run_wasm(inputs, &mut signals, attempt, cancel, &mut |plain| {
                let rest = self.wires() - values.len();
                values.make_room(rest);
                values.push(from_plain(plain).expect("the value is below the prime"));
            })?;
        }
        Ok(values.into_vec().into())
    }

    /// Runs the circuit on `inputs`, and gives the values as a `.wtns` file stores them.
    pub fn calculate_plain(&self, inputs: &Inputs, cancel: &Cancel) -> Result<Secret<u8>, Error> {
        let _span = timeline::span("calculate witness");
        let mut signals = self.signals(inputs)?;
        let length = self.wires() * self.prime().width();
        let mut bytes = Secret::<u8>::default();
        let attempt = self.attempt(inputs, &mut signals, cancel, |count| {
            bytes = vec![0; count * size_of::<Wide>() + align_of::<Wide>() - 1].into();
            &mut bytemuck::pod_align_to_mut(&mut bytes).1[..count]
        })?;
        if let (Attempt::Done, Ok(program)) = (&attempt, &self.program) {
            let (padding, values, _) = bytemuck::pod_align_to_mut(&mut bytes);
            program.compiled.make_plain(&mut values[..self.wires()]);
            let padding = padding.len();
            bytes.drain(..padding);
            bytes.truncate(length);
        } else {
            bytes.clear();
            self.run_wasm(inputs, &mut signals, attempt, cancel, &mut |plain| {
                let rest = length - bytes.len();
                bytes.make_room(rest);
                bytes.extend_from_slice(plain);
            })?;
        }
        Ok(bytes)
    }

    fn signals(&self, inputs: &Inputs) -> Result<Vec<Signal>, Error> {
        let signals = inputs.signals(self.prime(), self.shape.input_values);
        signals.map_err(|cause| cause.in_file(&inputs.name))
    }

    /// Runs the compiled program, which leaves the witness at the start of what `allocate` gives.
    fn attempt<'a>(
        &self,
        inputs: &Inputs,
        signals: &mut [Signal],
        cancel: &Cancel,
        allocate: impl FnOnce(usize) -> &'a mut [Wide],
    ) -> Result<Attempt, Error> {
        let is_usable = |it: &&Program| {
            self.watch.is_none() && (self.log.is_none() || !it.compiled.shape().has_log)
        };
        let Some(program) = self.program.as_ref().ok().filter(is_usable) else {
            return Ok(Attempt::NotMade);
        };
        let values = program.arrange(signals, &self.nearby);
        let Some(values) = values.map_err(|cause| cause.in_file(&inputs.name))? else {
            return Ok(Attempt::NotMade);
        };
        let start = Instant::now();
        // The program may be at work on what follows a failed assertion, so wasmtime gets half the time.
        let bounds = Bounds {
            stack_bytes: self.limits.memory,
            is_interrupted: &|| cancel.is_cancelled() || start.elapsed() >= self.limits.time / 2,
        };
        if program.compiled.run(&values, allocate, bounds).is_ok() {
            return Ok(Attempt::Done);
        }
        if cancel.is_cancelled() {
            return Err(Cause::Cancelled.in_file(&self.name));
        }
        self.reruns.fetch_add(1, Ordering::Relaxed);
        Ok(Attempt::Stopped(start.elapsed()))
    }

    fn run_wasm(
        &self,
        inputs: &Inputs,
        signals: &mut [Signal],
        attempt: Attempt,
        cancel: &Cancel,
        take: Take<'_>,
    ) -> Result<(), Error> {
        let wasm = self.wasm()?;
        let spent = match attempt {
            Attempt::Stopped(spent) => Some(spent),
            _ => None,
        };
        let run = Run {
            nearby: &self.nearby,
            log: CircuitLog::new(self.log.clone(), self.watch.clone()),
            cancel,
            spent: spent.unwrap_or_default(),
        };
        let outcome = wasm.calculate(signals, run, take);
        // After a rerun that succeeds, the entry would show that the inputs were unusual.
        if spent.is_none() || outcome.is_err() {
            wasm.code.store();
        }
        outcome.map_err(|(cause, circumstances)| {
            let file = if cause.is_of_inputs() {
                &inputs.name
            } else {
                &self.name
            };
            Error {
                circumstances,
                ..cause.in_file(file)
            }
        })
    }
}
