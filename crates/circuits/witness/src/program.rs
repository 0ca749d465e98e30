//! Our own program for a generator: from the disk cache or the compiler, and from signals to its inputs.

use std::collections::HashMap;
use std::ops::Range;

use proofmill_arith::Secret;
use proofmill_compiler::{Compiled, Unsupported, VERSION, Wide, compile};
use proofmill_device::Cache;
use proofmill_formats::Prime;

use crate::inputs::Signal;
use crate::interface::Shape;
use crate::machine_code::GENERATORS;
use crate::missing::Entry;
use crate::nearby::Nearby;
use crate::{Cause, matching};

/// An entry of the cache ends with one of these. What the compiler declines is stored too, since it
/// can take as long to find out.
const COMPILED: u8 = 1;
const DECLINED: u8 = 0;

pub(crate) struct Program {
    pub compiled: Compiled,
    /// For the hash of each name, its places among the input values.
    places: HashMap<u64, Range<usize>>,
}

impl Program {
    /// Calls `announce` if the cache lacks it, and then compiles it.
    pub fn new(wasm: &[u8], announce: &dyn Fn()) -> Result<Self, Unsupported> {
        let digest = blake3::hash(wasm).to_string();
        let cache = Cache::of_user(GENERATORS);
        let entry = cache.as_ref().and_then(|it| it.get(VERSION, &digest));
        let compiled = entry.and_then(|it| load(&it)).unwrap_or_else(|| {
            announce();
            let outcome = compile(wasm);
            if let Some(cache) = cache
                && let Some(entry) = entry_for(&outcome)
            {
                cache.put(VERSION, &digest, &entry);
            }
            outcome
        })?;
        let inputs = compiled.shape().inputs.iter();
        let places = (inputs.map(|it| (it.hash, it.first..it.first + it.size))).collect();
        Ok(Self { compiled, places })
    }

    pub fn shape(&self) -> Result<Shape, Cause> {
        let shape = self.compiled.shape();
        Ok(Shape {
            prime: Prime::new(shape.modulus.map(u64::to_le_bytes).as_flattened())?,
            wires: shape.wires,
            input_values: shape.input_values,
        })
    }

    /// The values of `signals` in the circuit's order. It is `None` if the generator's table gives
    /// two of them the same place, which circom's never does.
    pub fn arrange(
        &self,
        signals: &mut [Signal],
        nearby: &Nearby,
    ) -> Result<Option<Secret<Wide>>, Cause> {
        let places_of = |signal: &Signal| self.places.get(&signal.hash).cloned().unwrap_or(0..0);
        let mut places: Vec<_> = signals.iter().map(places_of).collect();
        let sizes: Vec<_> = places.iter().map(Range::len).collect();
        let expected = self.compiled.shape().input_values;
        matching::check(signals, &sizes, expected, || Ok(self.entries()), nearby)?;

        let mut values = Secret::from(vec![Wide::default(); expected]);
        for (signal, places) in signals.iter().zip(&places) {
            bytemuck::cast_slice_mut(&mut values[places.clone()]).copy_from_slice(&signal.values);
        }
        places.retain(|it| !it.is_empty());
        places.sort_unstable_by_key(|it| it.start);
        Ok((places.is_sorted_by(|a, b| a.end <= b.start)).then_some(values))
    }

    fn entries(&self) -> Vec<Entry> {
        let inputs = self.compiled.shape().inputs.iter().filter(|it| it.size > 0);
        let entry = |hash| Entry {
            hash,
            places: self.places[&hash].clone(),
        };
        inputs.map(|input| entry(input.hash)).collect()
    }
}

fn entry_for(outcome: &Result<Compiled, Unsupported>) -> Option<Vec<u8>> {
    let (mut entry, kind) = match outcome {
        Ok(compiled) => (compiled.to_bytes(), COMPILED),
        Err(reason) if reason.is_passing() => return None,
        Err(reason) => (postcard::to_allocvec(reason).ok()?, DECLINED),
    };
    entry.push(kind);
    Some(entry)
}

#[allow(unsafe_code)]
fn load(entry: &[u8]) -> Option<Result<Compiled, Unsupported>> {
    match entry.split_last()? {
        // SAFETY: the entry matched its checksum and this version of the compiler. The folder is the
        // user's own, and is trusted as the program itself is.
        (&COMPILED, bytes) => unsafe { Compiled::from_bytes(bytes) }.map(Ok),
        (_, bytes) => postcard::from_bytes(bytes).ok().map(Err),
    }
}
