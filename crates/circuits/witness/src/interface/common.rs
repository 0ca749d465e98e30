//! What the interfaces of all versions have in common.

use proofmill_formats::Prime;

use crate::Cause;
use crate::host::malformed;
use crate::inputs::Signal;
use crate::instance::Instance;
use crate::missing::Entry;
use crate::nearby::Component;

/// How to drive any instance of one generator.
pub(crate) trait Interface: Send + Sync {
    /// The number of values that each of `signals` should have, or 0 where there is no such input.
    fn input_sizes(&self, instance: &mut Instance, signals: &[Signal])
    -> Result<Vec<usize>, Cause>;

    /// Every input of the circuit.
    fn inputs(&self, instance: &mut Instance) -> Result<Vec<Entry>, Cause>;

    /// Sets every input. The circuit runs inside the call that sets the last.
    fn run(&self, instance: &mut Instance, signals: &[Signal]) -> Result<(), Cause>;

    /// After [`Self::run`], gives `take` the value of each of the `wires` in order.
    fn read_wires(
        &self,
        instance: &mut Instance,
        wires: usize,
        take: &mut dyn FnMut(&[u8]) -> Result<(), Cause>,
    ) -> Result<(), Cause>;

    /// The component that was running when [`Self::run`] failed.
    fn failed_component(&self, instance: &mut Instance) -> Option<Component>;
}

/// A circuit's field and sizes.
#[derive(Clone)]
pub(crate) struct Shape {
    pub prime: Prime,
    pub wires: usize,
    /// The number of values in all the inputs.
    pub input_values: usize,
}

impl Shape {
    pub(super) fn new(
        instance: &Instance,
        prime: Prime,
        wires: usize,
        input_values: usize,
    ) -> Result<Self, Cause> {
        // Each has a place in memory, which bounds what a false count can make a caller allocate.
        if wires == 0 || wires.max(input_values) * prime.width() > instance.memory().len() {
            return Err(malformed("it counts other signals than it holds"));
        }
        Ok(Self {
            prime,
            wires,
            input_values,
        })
    }
}

/// The slots in the hash tables of circom 0.5 and early circom 2, which have linear probing.
pub(super) const TABLE_SLOTS: usize = 256;

/// The entry for `signal` in a table that has been read out of a generator.
pub(super) fn entry_of<'a>(table: &'a [Entry], signal: &Signal) -> Option<&'a Entry> {
    table.iter().find(|entry| entry.hash == signal.hash)
}
