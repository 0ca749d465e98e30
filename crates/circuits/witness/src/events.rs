//! The steps that a generator of circom 0.5 reports as it runs, in the words of `snarkjs wtns debug`.
//! Later compilers report none.

use std::collections::HashMap;

use proofmill_formats::{Cause, scan_symbols};

/// Which steps to show. Their values are secret.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Events {
    /// Each signal that is read.
    pub reads: bool,
    /// Each signal that is assigned.
    pub writes: bool,
    /// Each component, as it starts and finishes.
    pub components: bool,
}

/// The steps that are wanted, and the names for them.
pub(crate) struct Watch {
    pub events: Events,
    signals: HashMap<usize, String>,
    components: HashMap<usize, String>,
}

impl Watch {
    /// Signals and components go by their numbers until [`Self::read_names`].
    pub fn new(events: Events) -> Self {
        Self {
            events,
            signals: HashMap::from([(0, "one".to_owned())]),
            components: HashMap::new(),
        }
    }

    /// Takes the names in the `.sym` file of a circuit that has `wires` wires.
    pub fn read_names(mut self, symbols: &str, wires: usize) -> Result<Self, Cause> {
        scan_symbols(symbols, wires, &mut |symbol| {
            self.signals.insert(symbol.label, symbol.name.to_owned());
            let (owner, _) = symbol.name.rsplit_once('.').unwrap_or_default();
            (self.components.entry(symbol.component)).or_insert_with(|| owner.to_owned());
        })?;
        Ok(self)
    }

    pub fn signal(&self, label: usize) -> String {
        let name = self.signals.get(&label).cloned();
        name.unwrap_or_else(|| format!("signal {label}"))
    }

    pub fn component(&self, number: usize) -> String {
        let name = self.components.get(&number).cloned();
        name.unwrap_or_else(|| format!("component {number}"))
    }
}
