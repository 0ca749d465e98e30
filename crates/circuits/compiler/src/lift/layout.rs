//! Where a generator keeps its inputs, signals and witness.
//!
//! Its runtime functions hold those addresses as constants. Once a function's code is recognised, the
//! order of its constants is known too.

use serde::{Deserialize, Serialize};
use wasmparser::Operator;

use super::library::check_runtime_function;
use super::module::{Module, not_circom_2};
use super::syntax::CELL_BYTES;
use crate::error::{Result, unsupported};
use crate::field::{Wide, integer};

/// Where the field library keeps p.
const MODULUS_ADDRESS: i64 = 608;
/// An entry of the table of inputs has a hash and a first signal, and from circom 2.0.4 a size.
const EARLY_ENTRY_BYTES: i64 = 12;

/// An input signal, a bus or a field of a bus.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InputSignal {
    /// The FNV-1a hash of its name.
    pub hash: u64,
    /// The place of its first value among all the input values.
    pub first: usize,
    /// How many values it has.
    pub size: usize,
}

/// Signals are counted from the constant 1, which the first signal of `main` follows.
pub(crate) struct Layout {
    pub modulus: Wide,
    pub signals: usize,
    pub first_input: usize,
    pub input_values: usize,
    pub inputs: Vec<InputSignal>,
    /// The signal of each wire.
    pub wires: Vec<u32>,
    /// The function that runs `main`.
    pub main: u32,
    /// The address of the word that says where the next component's record goes.
    pub next_record: i64,
}

/// The constants and the calls of a function, in order.
struct Outline {
    constants: Vec<i64>,
    calls: Vec<u32>,
}

impl Outline {
    fn of(module: &Module<'_>, function: u32) -> Result<Self> {
        check_runtime_function(module, function)?;
        let mut constants = Vec::new();
        let mut calls = Vec::new();
        for operator in module.operators(function)? {
            match operator {
                Operator::I32Const { value } => constants.push((value as u32).into()),
                Operator::Call { function_index } => calls.push(function_index),
                _ => {}
            }
        }
        Ok(Self { constants, calls })
    }

    fn call(&self, module: &Module<'_>, ending: &str) -> Result<u32> {
        let mut calls = self.calls.iter().copied();
        (calls.find(|&call| module.name(call).ends_with(ending))).ok_or_else(not_circom_2)
    }
}

impl Layout {
    pub(super) fn read(module: &Module<'_>) -> Result<Self> {
        let input_values = exported_constant(module, "getInputSize")?;
        if input_values == 0 {
            return unsupported("it has no inputs");
        }
        let init = Outline::of(module, export(module, "init")?)?;
        let set_input = Outline::of(module, export(module, "setInputSignal")?)?;
        let get_witness = Outline::of(module, export(module, "getWitness")?)?;
        let find_input = Outline::of(module, set_input.call(module, "Position")?)?;

        let (
            [_, remaining, .., next_record, _, main_signals],
            [wire_list, 2, CELL_BYTES, base, ..],
        ) = (&init.constants[..], &get_witness.constants[..])
        else {
            return Err(not_circom_2());
        };
        let signal_bytes = base + CELL_BYTES..*next_record;
        let is_data = |(at, bytes): &(usize, &[u8])| {
            (*at as i64) < signal_bytes.end && signal_bytes.start < (at + bytes.len()) as i64
        };
        let is_consistent = *remaining == input_values as i64
            && *main_signals == signal_bytes.start
            && !signal_bytes.is_empty()
            && (signal_bytes.end as u64) < module.memory_bytes
            && set_input.constants.contains(base)
            && !module.data.iter().any(is_data)
            && module.bytes::<8>(*base)? == &[0, 0, 0, 0, 0, 0, 0, 0x80]
            && integer::from_bytes(module.bytes(base + 8)?) == integer::from_limb(1);
        if !is_consistent {
            return Err(not_circom_2());
        }

        let signals = ((next_record - base) / CELL_BYTES) as usize;
        let wires = (0..exported_constant(module, "getWitnessSize")? as i64)
            .map(|wire| module.word(wire_list + 4 * wire))
            .collect::<Result<Vec<_>>>()?;
        let (first_input, inputs) = read_inputs(module, &find_input, input_values)?;
        let is_in_range = wires.first() == Some(&0)
            && wires.iter().all(|&signal| (signal as usize) < signals)
            && first_input > 0
            && first_input + input_values <= signals;
        if !is_in_range {
            return Err(not_circom_2());
        }
        Ok(Self {
            modulus: integer::from_bytes(module.bytes(MODULUS_ADDRESS)?),
            signals,
            first_input,
            input_values,
            inputs,
            wires,
            main: set_input.call(module, "_run")?,
            next_record: *next_record,
        })
    }
}

/// The first input's signal, and the entries of the hash table that `find_input` probes.
fn read_inputs(
    module: &Module<'_>,
    find_input: &Outline,
    input_values: usize,
) -> Result<(usize, Vec<InputSignal>)> {
    let [last_slot, table, entry_bytes, ..] = find_input.constants[..] else {
        return Err(not_circom_2());
    };
    let mut inputs = Vec::new();
    for entry in (0..=last_slot).map(|slot| table + slot * entry_bytes.clamp(EARLY_ENTRY_BYTES, 16))
    {
        let hash = u64::from_le_bytes(*module.bytes(entry)?);
        let has_size = entry_bytes > EARLY_ENTRY_BYTES;
        if hash != 0 {
            let first = module.word(entry + 8)? as usize;
            let size = if has_size {
                module.word(entry + 12)? as usize
            } else {
                0
            };
            inputs.push(InputSignal { hash, first, size });
        }
    }
    inputs.sort_by_key(|input| input.first);
    let first_input = inputs.first().ok_or_else(not_circom_2)?.first;
    inputs
        .iter_mut()
        .for_each(|input| input.first -= first_input);

    // Without sizes, each input ends where the next starts. An empty array would share its start.
    if !inputs.iter().any(|input| input.size > 0) {
        let mut end = input_values;
        for input in inputs.iter_mut().rev() {
            if input.first >= end {
                return unsupported("it has an empty input, and is too old to say which");
            }
            input.size = end - input.first;
            end = input.first;
        }
    }
    if (inputs.iter()).any(|input| input.first + input.size > input_values) {
        return Err(not_circom_2());
    }
    Ok((first_input, inputs))
}

fn export(module: &Module<'_>, name: &str) -> Result<u32> {
    let export = module.exports.iter().find(|export| export.0 == name);
    Ok(export.ok_or_else(not_circom_2)?.1)
}

/// What the export `name` gives, which must be a constant.
pub(super) fn exported_constant(module: &Module<'_>, name: &str) -> Result<usize> {
    match module.operators(export(module, name)?)?[..] {
        [Operator::I32Const { value }, Operator::End] => Ok(value as u32 as usize),
        _ => Err(not_circom_2()),
    }
}
