//! The interface of circom 2.
//!
//! Values pass one at a time through a window in the generator's memory. Eight bytes after the window
//! comes a hash table of the inputs, which no function lists.
//!
//! | Versions | An entry of that table | A failed assertion | `log` |
//! |---|---|---|---|
//! | To 2.0.3 | Hash and first place | Raises at once | One value |
//! | To 2.0.6 | Also the size, which a function gives | Raises at once | One value |
//! | Later | The same. From 2.2 a bus and each of its fields have one | Reports each template on the way out | Strings and values |

use proofmill_formats::Prime;

use super::common::{Interface, Shape, TABLE_SLOTS, entry_of};
use crate::Cause;
use crate::host::malformed;
use crate::inputs::Signal;
use crate::instance::Instance;
use crate::missing::Entry;
use crate::nearby::Component;
use crate::tracking::Position;

const SIZE_OF_INPUT: &str = "getInputSignalSize";
/// The bytes before a signal's limbs in memory, which say how it is represented.
const TAG_BYTES: usize = 8;

struct Circom2 {
    /// The address of the window.
    window: usize,
    /// The bytes in a value.
    width: usize,
    input_values: usize,
    /// The inputs of a generator that cannot be asked for their sizes.
    early_table: Option<Vec<Entry>>,
}

pub(super) fn open(instance: &mut Instance) -> Result<(Box<dyn Interface>, Shape), Cause> {
    let mut this = Circom2 {
        window: instance.ask("getSharedRWMemoryStart")?,
        width: 4 * instance.ask("getFieldNumLen32")?,
        input_values: instance.ask("getInputSize")?,
        early_table: None,
    };
    instance.call_by_name::<(), ()>("getRawPrime", ())?;
    let prime = Prime::new(instance.bytes(this.window, this.width)?)?;
    let wires = instance.ask("getWitnessSize")?;
    let shape = Shape::new(instance, prime, wires, this.input_values)?;
    if !instance.has_function(SIZE_OF_INPUT) {
        let table = [12, 16]
            .into_iter()
            .find_map(|bytes| this.read_early_table(instance, bytes));
        this.early_table = Some(table.ok_or_else(|| malformed("it has no table of inputs"))?);
    }
    Ok((Box::new(this), shape))
}

impl Circom2 {
    fn table_address(&self) -> usize {
        self.window + self.width + TAG_BYTES
    }

    /// The inputs, if entries of `entry_bytes` make a table in which probing finds every hash.
    /// Inputs have consecutive places, so each ends where the next starts.
    fn read_early_table(&self, instance: &Instance, entry_bytes: usize) -> Option<Vec<Entry>> {
        let address = |slot: usize| self.table_address() + slot % TABLE_SLOTS * entry_bytes;
        let hash_in = |slot| instance.long_word(address(slot)).ok();
        let mut starts = Vec::new();
        for slot in 0..TABLE_SLOTS {
            let hash = hash_in(slot)?;
            if hash == 0 {
                continue;
            }
            let home = hash as usize % TABLE_SLOTS;
            let mut probed = (home..).take_while(|probe| probe % TABLE_SLOTS != slot);
            if probed.any(|probe| hash_in(probe) == Some(0)) {
                return None;
            }
            starts.push((instance.word(address(slot) + 8).ok()?, hash));
        }
        starts.sort_unstable();
        let Some(&(first, _)) = starts.first() else {
            return (self.input_values == 0).then(Vec::new);
        };
        let last_end = first + self.input_values;
        let entry = |&(start, hash): &(usize, u64)| {
            let next = starts.iter().find(|(next, _)| *next > start);
            let places = start..next.map_or(last_end, |(next, _)| *next);
            (start > 0 && start <= last_end).then_some(Entry { hash, places })
        };
        starts.iter().map(entry).collect()
    }

    fn ask_sizes(
        instance: &mut Instance,
        hashes: &mut dyn Iterator<Item = u64>,
    ) -> Result<Vec<usize>, Cause> {
        let size = instance.function::<_, i32>(SIZE_OF_INPUT)?;
        hashes
            .map(|hash| Ok(instance.call(&size, halves(hash))?.max(0) as usize))
            .collect()
    }
}

impl Interface for Circom2 {
    fn input_sizes(
        &self,
        instance: &mut Instance,
        signals: &[Signal],
    ) -> Result<Vec<usize>, Cause> {
        let Some(table) = &self.early_table else {
            return Self::ask_sizes(instance, &mut signals.iter().map(|signal| signal.hash));
        };
        let size = |signal: &Signal| {
            let places = &entry_of(table, signal)?.places;
            // An array of length 0 starts where the next input does, and only the values given can
            // tell the two apart.
            let is_shared = table.iter().filter(|it| it.places == *places).count() > 1;
            Some(if is_shared && signal.count == 0 {
                0
            } else {
                places.len()
            })
        };
        Ok(signals
            .iter()
            .map(|signal| size(signal).unwrap_or(0))
            .collect())
    }

    /// The table's length is not known, so this may read beyond it. What is wrongly read as an
    /// entry, the generator disowns when asked for its size.
    fn inputs(&self, instance: &mut Instance) -> Result<Vec<Entry>, Cause> {
        const ENTRY_BYTES: usize = 16;
        if let Some(table) = &self.early_table {
            return Ok(table.clone());
        }
        let most_slots = (4 * self.input_values).max(2 * TABLE_SLOTS);
        let entry = |slot: usize| {
            let address = self.table_address() + slot * ENTRY_BYTES;
            let hash = instance.long_word(address).ok()?;
            let first = instance.word(address + 8).ok()?;
            let size = instance.word(address + 12).ok()?;
            let places = first..first + size;
            (hash != 0 && (1..=self.input_values).contains(&size)).then_some(Entry { hash, places })
        };
        let mut entries: Vec<_> = (0..most_slots).filter_map(entry).collect();
        let sizes = Self::ask_sizes(instance, &mut entries.iter().map(|entry| entry.hash))?;
        let mut sizes = sizes.into_iter();
        entries.retain(|entry| sizes.next() == Some(entry.places.len()));
        Ok(entries)
    }

    fn run(&self, instance: &mut Instance, signals: &[Signal]) -> Result<(), Cause> {
        instance.call_by_name::<u32, ()>("init", 0)?;
        let set = instance.function::<_, ()>("setInputSignal")?;
        for signal in signals {
            let (high, low) = halves(signal.hash);
            for (index, value) in (0u32..).zip(signal.values.chunks_exact(self.width)) {
                instance
                    .bytes_mut(self.window, self.width)?
                    .copy_from_slice(value);
                instance.call(&set, (high, low, index))?;
            }
        }
        // A circuit with no inputs runs inside `init`, which reports a failure but does not raise it.
        let places = std::mem::take(&mut instance.host().places);
        if !places.is_empty() {
            return Err(Cause::Assertion(places));
        }
        Ok(())
    }

    fn read_wires(
        &self,
        instance: &mut Instance,
        wires: usize,
        take: &mut dyn FnMut(&[u8]) -> Result<(), Cause>,
    ) -> Result<(), Cause> {
        let fetch = instance.function::<u32, ()>("getWitness")?;
        for wire in 0..wires as u32 {
            instance.call(&fetch, wire)?;
            take(instance.bytes(self.window, self.width)?)?;
        }
        Ok(())
    }

    /// A component is run by the address of its record, which starts with the number of its template
    /// and the address of its signals. Signals lie in the order of their labels, and `main` has label 1.
    fn failed_component(&self, instance: &mut Instance) -> Option<Component> {
        let Position {
            current,
            outermost,
            depth,
        } = instance.failed_at()?;
        let signals_of = |record: usize| instance.word(record + 4).ok();
        let distance = signals_of(current)?.checked_sub(signals_of(outermost)?)?;
        if depth == 1 {
            return Some(Component::Main);
        }
        Some(Component::ByFirstSignal {
            label: 1 + distance / (TAG_BYTES + self.width),
            template: instance.word(current).ok()?,
            depth,
        })
    }
}

fn halves(hash: u64) -> (u32, u32) {
    ((hash >> 32) as u32, hash as u32)
}
