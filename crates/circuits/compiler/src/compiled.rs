//! A compiled generator: running it, and storing it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::{Deserialize, Serialize};

use crate::error::Stopped;
use crate::field::{Field, Wide, integer};
use crate::lift::InputSignal;
use crate::procedure::{Bounds, Procedures};
use crate::program::{Context, Executable};

/// Other cores are woken only if they can save so many nanoseconds, by the scheduler's estimate.
const LEAST_SAVING: u64 = 250_000;

/// The runs in progress in this process. Side by side they use the cores better than by sharing out
/// their tasks, so only a run that starts alone does that.
static RUNNING: AtomicUsize = AtomicUsize::new(0);

/// The outline of a circuit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shape {
    /// The prime.
    pub modulus: Wide,
    /// The number of values in a witness.
    pub wires: usize,
    /// The number of values in all the inputs.
    pub input_values: usize,
    /// Every name by which inputs can be given.
    pub inputs: Vec<InputSignal>,
    /// Whether the circuit calls `log`, which the compiled program leaves out.
    pub has_log: bool,
    /// The memory that the `.wasm` starts with.
    pub memory_bytes: u64,
}

/// What is stored.
#[derive(Serialize, Deserialize)]
pub(crate) struct Parts {
    pub shape: Shape,
    pub procedures: Procedures,
    pub usual: Executable,
    /// The input values that `usual` needs to be bits.
    pub bit_inputs: Vec<u32>,
    /// The program for when they are not, left as bytes until that happens.
    #[serde(skip)]
    pub general: Vec<u8>,
}

/// A witness generator, compiled. Any number of threads may run it at once.
pub struct Compiled {
    parts: Parts,
    field: Field,
    general: OnceLock<Option<Executable>>,
}

impl Compiled {
    pub(crate) fn new(parts: Parts) -> Self {
        Self {
            field: Field::new(parts.shape.modulus),
            parts,
            general: OnceLock::new(),
        }
    }

    /// The outline of its circuit.
    pub fn shape(&self) -> &Shape {
        &self.parts.shape
    }

    /// The bytes that it takes in memory.
    pub fn bytes(&self) -> usize {
        self.parts.usual.bytes() + self.parts.procedures.bytes() + self.parts.general.len()
    }

    /// Computes the witness of the plain `inputs`, which are in order and below the prime.
    ///
    /// `allocate` is asked once for at least as many elements as there are wires. The witness is left
    /// at their start, in Montgomery form for R = 2^256. The rest are secret too.
    ///
    /// # Panics
    /// If there are not [`Shape::input_values`] inputs.
    pub fn run<'a>(
        &self,
        inputs: &[Wide],
        allocate: impl FnOnce(usize) -> &'a mut [Wide],
        bounds: Bounds<'_>,
    ) -> Result<(), Stopped> {
        assert_eq!(inputs.len(), self.shape().input_values);
        let is_bit = |&input: &u32| integer::length(&inputs[input as usize]) <= 1;
        let executable = if self.parts.bit_inputs.iter().all(is_bit) {
            &self.parts.usual
        } else {
            let general = self
                .general
                .get_or_init(|| postcard::from_bytes(&self.parts.general).ok());
            general.as_ref().ok_or(Stopped)?
        };

        let is_alone = RUNNING.fetch_add(1, Ordering::Relaxed) == 0;
        let saving = executable.serial_cost - executable.parallel_cost;
        let context = Context {
            field: &self.field,
            procedures: &self.parts.procedures,
            bounds,
            is_parallel: is_alone && saving >= LEAST_SAVING && rayon::current_num_threads() > 1,
        };
        let outcome = executable.run(context, inputs, allocate(executable.wide_slots));
        RUNNING.fetch_sub(1, Ordering::Relaxed);
        outcome
    }

    /// Takes values from Montgomery form to plain.
    pub fn make_plain(&self, values: &mut [Wide]) {
        // Most wires of most circuits are bits.
        let one = self.field.powers_of_r[1];
        for value in values.iter_mut().filter(|value| !integer::is_zero(value)) {
            *value = if *value == one {
                integer::from_limb(1)
            } else {
                self.field.over_r(value)
            };
        }
    }

    /// A form for a cache. Only a compiler with the same [`VERSION`](crate::VERSION) may read it.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = postcard::to_allocvec(&self.parts).expect("it has only lists and numbers");
        bytes.extend(&self.parts.general);
        bytes
    }

    /// Reads what [`Self::to_bytes`] made.
    ///
    /// # Safety
    /// They must be exactly such bytes. Others could make tasks race for a slot.
    #[allow(unsafe_code)]
    pub unsafe fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (parts, general) = postcard::take_from_bytes(bytes).ok()?;
        let general = general.to_vec();
        Some(Self::new(Parts { general, ..parts }))
    }
}
