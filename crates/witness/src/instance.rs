//! The interface that circom 2 gives a generator.
//!
//! Field elements pass one at a time through a window in its memory, as plain little-endian
//! integers. The circuit runs inside the call that sets its last input.

use std::collections::HashMap;
use std::ops::Range;

use ark_ff::{BigInteger, PrimeField};
use proofmill_arith::Scalar;
use proofmill_formats::Witness;
use proofmill_formats::internal::from_plain;
use wasmtime::{Memory, Store, TypedFunc, WasmParams, WasmResults};
use zeroize::Zeroizing;

use crate::Cause;
use crate::missing::Entry;
use crate::sandbox::Host;

/// Generators from circom 2.0.3 and before lack this function.
const SIZE_OF_INPUT: &str = "getInputSignalSize";

pub(crate) struct Instance {
    store: Store<Host>,
    exports: wasmtime::Instance,
    memory: Memory,
    /// It lies inside `memory`, which never shrinks.
    window: Range<usize>,
}

fn malformed(problem: impl ToString) -> Cause {
    Cause::NotAGenerator(problem.to_string())
}

impl Instance {
    pub fn new(mut store: Store<Host>, exports: wasmtime::Instance) -> Result<Self, Cause> {
        let memory = exports.get_memory(&mut store, "memory");
        let mut instance = Self {
            memory: memory.ok_or_else(|| malformed("it exports no memory"))?,
            store,
            exports,
            window: 0..0,
        };
        match instance.number("getVersion")? {
            2 => {}
            version => return Err(malformed(format_args!("it is from circom {version}"))),
        }
        let start = instance.number("getSharedRWMemoryStart")?;
        instance.window = start..start + 4 * instance.number("getFieldNumLen32")?;
        if instance.window.end > instance.bytes().len() {
            return Err(malformed("its shared window is outside its memory"));
        }
        Ok(instance)
    }

    fn bytes(&self) -> &[u8] {
        self.memory.data(&self.store)
    }

    fn export<P: WasmParams, R: WasmResults>(
        &mut self,
        name: &str,
    ) -> Result<TypedFunc<P, R>, Cause> {
        (self.exports.get_typed_func(&mut self.store, name))
            .map_err(|_| malformed(format_args!("it lacks the function {name}")))
    }

    fn call<P: WasmParams, R: WasmResults>(
        &mut self,
        function: &TypedFunc<P, R>,
        parameters: P,
    ) -> Result<R, Cause> {
        let result = function.call(&mut self.store, parameters);
        result.map_err(|error| self.store.data_mut().explain(error))
    }

    fn call_once<P: WasmParams, R: WasmResults>(
        &mut self,
        name: &str,
        with: P,
    ) -> Result<R, Cause> {
        let function = self.export(name)?;
        self.call(&function, with)
    }

    fn number(&mut self, name: &str) -> Result<usize, Cause> {
        Ok(self.call_once::<(), u32>(name, ())? as usize)
    }

    /// r, little-endian.
    pub fn prime(&mut self) -> Result<Vec<u8>, Cause> {
        self.call_once::<(), ()>("getRawPrime", ())?;
        Ok(self.bytes()[self.window.clone()].to_vec())
    }

    pub fn wires(&mut self) -> Result<usize, Cause> {
        // Each has a place in memory, which bounds what a false count can make a caller allocate.
        let wires = self.number("getWitnessSize")?;
        match wires.saturating_mul(self.window.len()) <= self.bytes().len() {
            true => Ok(wires),
            false => Err(malformed("it counts more wires than it holds")),
        }
    }

    /// The number of values in all the inputs.
    pub fn input_values(&mut self) -> Result<usize, Cause> {
        self.number("getInputSize")
    }

    fn tells_sizes(&mut self) -> bool {
        (self.exports.get_func(&mut self.store, SIZE_OF_INPUT)).is_some()
    }

    /// The number of values in each of these inputs, or 0 where the circuit has no such input.
    pub fn input_sizes(&mut self, hashes: &[u64]) -> Result<Vec<usize>, Cause> {
        if !self.tells_sizes() {
            let entry_size = |entry: Entry| (entry.hash, entry.places.len());
            let sizes: HashMap<_, _> = self.table()?.into_iter().rev().map(entry_size).collect();
            return Ok(hashes
                .iter()
                .map(|hash| sizes.get(hash).copied().unwrap_or(0))
                .collect());
        }
        let size = self.export::<_, i32>(SIZE_OF_INPUT)?;
        let size_of = |hash: &u64| Ok(self.call(&size, halves(*hash))?.max(0) as usize);
        hashes.iter().map(size_of).collect()
    }

    /// No function lists the inputs, but their hash table follows the window, with a hash, a first
    /// place and a size in each 16 bytes. Its length is not known, so this may read beyond it.
    fn table(&mut self) -> Result<Vec<Entry>, Cause> {
        let values = self.input_values()?;
        let table_bytes = 16 * (4 * values).max(512);
        let after = &self.bytes()[self.window.end..];
        let words = after[..after.len().min(table_bytes)].as_chunks().0;
        let entry = |pair: &[[u8; 8]]| {
            let [hash, place] = [pair[0], pair[1]].map(u64::from_le_bytes);
            let (first, size) = (place as u32 as usize, (place >> 32) as usize);
            let places = first..first + size;
            (hash != 0 && (1..=values).contains(&size)).then_some(Entry { hash, places })
        };
        Ok(words.windows(2).filter_map(entry).collect())
    }

    /// Every input that has a value. What is wrongly read as an entry, the generator disowns when
    /// asked for its size. One that cannot be asked is older than buses, whose entries overlap, so its
    /// real entries are the first that add up.
    pub fn inputs(&mut self) -> Result<Vec<Entry>, Cause> {
        let mut entries = self.table()?;
        if self.tells_sizes() {
            let hashes: Vec<_> = entries.iter().map(|entry| entry.hash).collect();
            let mut sizes = self.input_sizes(&hashes)?.into_iter();
            entries.retain(|entry| sizes.next() == Some(entry.places.len()));
        } else {
            let mut unclaimed = self.input_values()?;
            entries.retain(|entry| {
                let rest = unclaimed.checked_sub(entry.places.len());
                rest.inspect(|&rest| unclaimed = rest).is_some()
            });
        }
        Ok(entries)
    }

    /// Sets every input, given by its hash and values, and so runs the circuit.
    pub fn run<'a, F: PrimeField>(
        &mut self,
        inputs: impl Iterator<Item = (u64, &'a [F])>,
    ) -> Result<(), Cause> {
        self.call_once::<u32, ()>("init", 0)?;
        let set = self.export::<_, ()>("setInputSignal")?;
        for (hash, values) in inputs {
            let (high, low) = halves(hash);
            for (index, value) in (0u32..).zip(values) {
                let plain = Zeroizing::new(value.into_bigint().to_bytes_le());
                let window = &mut self.memory.data_mut(&mut self.store)[self.window.clone()];
                window
                    .iter_mut()
                    .zip(&*plain)
                    .for_each(|(to, from)| *to = *from);
                self.call(&set, (high, low, index))?;
            }
        }
        let host = self.store.data_mut();
        if host.has_logged {
            log::info!("the circuit's log() output is not shown, since it may hold secrets");
        }
        // A circuit with no inputs runs inside `init`, which reports a failure but does not raise it.
        match std::mem::take(&mut host.places) {
            places if places.is_empty() => Ok(()),
            places => Err(Cause::Assertion(places)),
        }
    }

    /// The values of the wires after [`Self::run`].
    pub fn witness<F: Scalar>(&mut self) -> Result<Witness<F>, Cause> {
        let (wires, fetch) = (self.wires()?, self.export::<u32, ()>("getWitness")?);
        let mut values = Zeroizing::new(Vec::with_capacity(wires));
        for wire in 0..wires as u32 {
            self.call(&fetch, wire)?;
            let value = from_plain(&self.bytes()[self.window.clone()]);
            values.push(value.ok_or_else(|| malformed("it gives a value that is not below r"))?);
        }
        if values.first() != Some(&F::ONE) {
            return Err(malformed("its witness does not start with the value 1"));
        }
        Ok(std::mem::take(&mut *values).into())
    }
}

fn halves(hash: u64) -> (u32, u32) {
    ((hash >> 32) as u32, hash as u32)
}
