//! Who contributes, and where their secrets come from.

use proofmill_arith::{Secret, erasing_stack};
use rand::RngCore;
use rand::rngs::OsRng;

use crate::beacon::Beacon;
use crate::error::Result;
use crate::job::{Job, Run};
use crate::note::Note;
use crate::random::Generator;

/// A party with secrets of its own, or a beacon.
pub struct Contributor {
    pub(crate) note: Note,
    entropy: Secret<u8>,
}

impl Contributor {
    /// One whose secrets come from the operating system, mixed with `entropy`, which may be empty.
    pub fn new(name: &str, entropy: &[u8]) -> Self {
        Self {
            note: Note::new(name, None),
            entropy: entropy.to_vec().into(),
        }
    }

    /// One whose secrets anyone can find, by hashing the hexadecimal `value` 2^`exponent` times.
    pub fn beacon(name: &str, value: &str, exponent: u32) -> Result<Self> {
        Ok(Self {
            note: Note::new(name, Some(Beacon::parse(value, exponent)?)),
            entropy: Secret::default(),
        })
    }

    /// The cost of [`Self::draw`], if `job` allows it.
    pub(crate) fn cost(&self, job: &Job<'_>) -> Result<u64> {
        (self.note.beacon.as_ref()).map_or(Ok(0), |beacon| beacon.cost(job))
    }

    /// Gives `draw` a fresh generator, and clears the stack afterwards. It must return its secrets on the heap.
    pub(crate) fn draw<T>(
        &self,
        run: &Run<'_>,
        draw: impl FnOnce(&mut Generator) -> Result<T>,
    ) -> Result<T> {
        if let Some(beacon) = &self.note.beacon {
            return draw(&mut Generator::new(&beacon.seed(run)?));
        }
        erasing_stack(|| {
            let mut from_system = [0; 64];
            OsRng.try_fill_bytes(&mut from_system)?;
            let mut hasher = blake2b_simd::State::new();
            let seed = hasher.update(&from_system).update(&self.entropy).finalize();
            draw(&mut Generator::new(seed.as_bytes()))
        })
    }
}
