//! Running the `.wasm` itself, in wasmtime.

use std::thread;
use std::time::Duration;

use proofmill_formats::printable;
use rayon::ThreadPoolBuilder;

use crate::circuit_log::CircuitLog;
use crate::host::malformed;
use crate::inputs::Signal;
use crate::instance::Instance;
use crate::interface::{self, Interface, Shape};
use crate::machine_code::MachineCode;
use crate::nearby::Nearby;
use crate::sandbox::Sandbox;
use crate::{Cancel, Cause, Circumstances, Limits, matching};

/// Takes the value of each wire in turn, as a plain integer below the prime.
pub(crate) type Take<'a> = &'a mut (dyn FnMut(&[u8]) + Send);

pub(crate) struct Wasm {
    pub code: MachineCode,
    pub shape: Shape,
    sandbox: Sandbox,
    interface: Box<dyn Interface>,
}

/// What one calculation is given besides its inputs.
pub(crate) struct Run<'a> {
    pub nearby: &'a Nearby,
    pub log: CircuitLog,
    pub cancel: &'a Cancel,
    /// The time that the compiled program took before it stopped.
    pub spent: Duration,
}

impl Wasm {
    pub fn new(bytes: &[u8], limits: Limits, announce: &dyn Fn()) -> Result<Self, Cause> {
        let code = MachineCode::new(bytes, announce)?;
        let sandbox = Sandbox::new(code.module.clone(), interface::link(&code.module), limits);
        let log = CircuitLog::new(None, None);
        let (interface, shape) =
            sandbox.run(Duration::ZERO, &Cancel::new(), log, interface::detect)?;
        Ok(Self {
            code,
            shape,
            sandbox,
            interface,
        })
    }

    /// The same for a caller that holds a lock. wasmtime compiles on the current rayon pool, whose
    /// threads may all be waiting for that lock, and a thread of a pool that waits for another pool
    /// takes up other jobs meanwhile. So this has a pool of its own, behind a plain thread.
    pub fn new_apart(bytes: &[u8], limits: Limits) -> Result<Self, Cause> {
        let load = || {
            let pool = ThreadPoolBuilder::new().build();
            let pool = pool.map_err(|error| Cause::Host(printable(error)))?;
            pool.install(|| Self::new(bytes, limits, &|| ()))
        };
        thread::scope(|scope| {
            let loading = thread::Builder::new().spawn_scoped(scope, load);
            let loading = loading.map_err(|error| Cause::Host(printable(error)))?;
            (loading.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    /// Whether it reports its steps, as only circom 0.5 makes it do.
    pub fn has_events(&self) -> bool {
        (self.code.module.imports()).any(|import| import.name() == "logSetSignal")
    }

    pub fn calculate(
        &self,
        signals: &mut [Signal],
        run: Run<'_>,
        take: Take<'_>,
    ) -> Result<(), (Cause, Circumstances)> {
        let mut component = None;
        let mut has_hidden_log = false;
        let outcome = self
            .sandbox
            .run(run.spent, run.cancel, run.log, |instance| {
                let sizes = self.interface.input_sizes(instance, signals)?;
                let inputs = || self.interface.inputs(instance);
                matching::check(signals, &sizes, self.shape.input_values, inputs, run.nearby)?;
                let outcome = self.interface.run(instance, signals);
                has_hidden_log = instance.host().log.finish();
                if outcome.as_ref().is_err_and(Cause::is_rejection) {
                    component = self.interface.failed_component(instance);
                }
                outcome.and_then(|()| self.read_witness(instance, take))
            });
        outcome.map_err(|cause| {
            let circumstances = Circumstances {
                component: component.and_then(|it| run.nearby.name_of(&it, self.shape.wires)),
                // Whoever cancelled has no failure to look into.
                has_hidden_log: has_hidden_log && !matches!(cause, Cause::Cancelled),
            };
            (cause, circumstances)
        })
    }

    fn read_witness(&self, instance: &mut Instance, take: Take<'_>) -> Result<(), Cause> {
        let is_one = |value: &[u8]| value[0] == 1 && value[1..].iter().all(|&byte| byte == 0);
        let mut is_first = true;
        self.interface
            .read_wires(instance, self.shape.wires, &mut |value| {
                if !self.shape.prime.exceeds(value) {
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
