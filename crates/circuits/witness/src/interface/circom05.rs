//! The interface of circom 0.5, the last compiler that was written in JavaScript.
//!
//! Its functions would set any signal, and do not give sizes, so the inputs are read from its tables:
//!
//! ```text
//! header, at 8:  signals, components, input values, outputs, wires, [public signals,]
//!                and the addresses of: the wires' signals, the components, the bitmap of inputs
//! component:     address of its hash table, address of its entries, its number, its input values, ...
//! slot:          hash (u64), number of an entry
//! entry:         first signal, address of its size, kind
//! ```

use proofmill_arith::Secret;
use proofmill_formats::Prime;

use super::circom05_values::{TAG_BYTES, decode, encode};
use super::common::{Interface, Shape, TABLE_SLOTS, entry_of};
use crate::Cause;
use crate::host::malformed;
use crate::inputs::Signal;
use crate::instance::Instance;
use crate::missing::Entry;
use crate::nearby::Component;

/// The word at this address holds the address of the first free byte.
const FREE_POINTER: usize = 0;
const INPUT_VALUES: usize = 16;
/// Where the header has the address of the components, with and without the count of public signals.
const COMPONENTS: [usize; 2] = [36, 32];
/// The number of the component `main`.
const MAIN: u32 = 0;

struct Circom05 {
    prime: Prime,
    table: Vec<Entry>,
}

pub(super) fn open(instance: &mut Instance) -> Result<(Box<dyn Interface>, Shape), Cause> {
    let width = instance.ask("getFrLen")?.saturating_sub(TAG_BYTES);
    if width < 8 {
        return Err(malformed("its values have no limbs"));
    }
    let prime_address = instance.ask("getPRawPrime")?;
    let prime = Prime::new(instance.bytes(prime_address, width)?)?;
    let wires = instance.ask("getNVars")?;
    let values = instance.word(INPUT_VALUES)?;
    let shape = Shape::new(instance, prime.clone(), wires, values)?;
    let adds_up =
        |table: &Vec<Entry>| table.iter().map(|it| it.places.len()).sum::<usize>() == values;
    let mut tables = COMPONENTS
        .into_iter()
        .flat_map(|at| read_inputs(instance, at));
    let table = tables
        .find(adds_up)
        .ok_or_else(|| malformed("it has no table of inputs"))?;
    Ok((Box::new(Circom05 { prime, table }), shape))
}

/// The inputs of `main`, if the address of the components is at `header_field`.
fn read_inputs(instance: &Instance, header_field: usize) -> Result<Vec<Entry>, Cause> {
    const ROW_BYTES: usize = 12;
    const SIGNAL: usize = 1;
    let main = instance.word(header_field)?;
    let input_bitmap = instance.word(header_field + 4)?;
    let slots = instance.word(main)?;
    let entries = instance.word(main + 4)?;
    let mut inputs = Vec::new();
    for slot in (slots..).step_by(ROW_BYTES).take(TABLE_SLOTS) {
        let hash = instance.long_word(slot)?;
        let entry = entries + ROW_BYTES * instance.word(slot + 8)?;
        if hash == 0 || instance.word(entry + 8)? != SIGNAL {
            continue;
        }
        let first = instance.word(entry)?;
        if instance.word(input_bitmap + first / 32 * 4)? >> (first % 32) & 1 == 1 {
            let places = first..first + instance.word(instance.word(entry + 4)?)?;
            inputs.push(Entry { hash, places });
        }
    }
    Ok(inputs)
}

impl Interface for Circom05 {
    fn input_sizes(&self, _: &mut Instance, signals: &[Signal]) -> Result<Vec<usize>, Cause> {
        let size = |signal| entry_of(&self.table, signal).map_or(0, |entry| entry.places.len());
        Ok(signals.iter().map(size).collect())
    }

    fn inputs(&self, _: &mut Instance) -> Result<Vec<Entry>, Cause> {
        Ok(self.table.clone())
    }

    fn run(&self, instance: &mut Instance, signals: &[Signal]) -> Result<(), Cause> {
        // The generator checks its assertions only if asked to, which snarkjs does not do.
        const WITH_CHECKS: u32 = 1;
        instance.call_by_name::<u32, ()>("init", WITH_CHECKS)?;
        let width = self.prime.width();
        let argument = instance.word(FREE_POINTER)?;
        let free = (argument + TAG_BYTES + width) as u32;
        instance
            .bytes_mut(FREE_POINTER, 4)?
            .copy_from_slice(&free.to_le_bytes());

        let set = instance.function::<_, ()>("setSignal")?;
        for signal in signals {
            let places = entry_of(&self.table, signal).map_or(0..0, |entry| entry.places.clone());
            for (place, value) in places.zip(signal.values.chunks_exact(width)) {
                encode(
                    &self.prime,
                    value,
                    instance.bytes_mut(argument, TAG_BYTES + width)?,
                );
                instance.call(&set, (MAIN, MAIN, place as u32, argument as u32))?;
            }
        }
        Ok(())
    }

    /// snarkjs calls `getWitnessBuffer` instead. In early versions that ignores which signal each wire
    /// is, and gives a witness that breaks the constraints.
    fn read_wires(
        &self,
        instance: &mut Instance,
        wires: usize,
        take: &mut dyn FnMut(&[u8]) -> Result<(), Cause>,
    ) -> Result<(), Cause> {
        let width = self.prime.width();
        let locate = instance.function::<u32, u32>("getPWitness")?;
        let mut value = Secret::from(vec![0; width]);
        for wire in 0..wires as u32 {
            let address = instance.call(&locate, wire)? as usize;
            decode(
                &self.prime,
                instance.bytes(address, TAG_BYTES + width)?,
                &mut value,
            );
            take(&value)?;
        }
        Ok(())
    }

    /// A component is run by its number.
    fn failed_component(&self, instance: &mut Instance) -> Option<Component> {
        Some(match instance.failed_at()?.current {
            number if number == MAIN as usize => Component::Main,
            number => Component::ByNumber(number),
        })
    }
}
