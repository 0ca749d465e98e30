//! Recognising the code that circom puts in every generator.
//!
//! The compiler replaces that code with its own, so a name is not enough: each function must have a
//! body that is known. The digests here are of the output of circom 2.0.3 to 2.2.3.

use std::fmt::Write;

use wasmparser::Operator;

use super::module::Module;
use crate::error::{Result, unsupported};

/// The names of the field library's functions start with this.
pub(super) const FIELD_PREFIX: &str = "Fr_";
/// The library's constants lie below this address. The first word is the stack pointer.
const FIELD_DATA_END: usize = 1952;

/// The whole field library with its constants, for BN254 and for BLS12-381.
const FIELD_LIBRARIES: [&str; 2] = [
    "5e273c70fac547287ada42cb3b43d0aa",
    "67cd3321c43189b1f7563d6f717c752d",
];

/// The functions through which inputs and the witness pass, and that which grows the stack. Their
/// constants are addresses that differ between circuits, and are left out of the digests.
const RUNTIME_FUNCTIONS: &[&str] = &[
    "09fff004cb93621ab4580bd37e3492c2", // init
    "3af1d8aac20724179cd0f918c5c67cb1", // reserveStackFr
    "3e4484336280ab659722a7f832fec8e2", // getInputSignalPosition, to 2.0.3
    "16864c7a26df0e3f9ef27cbe78c4788a", // getInputSignalMapPosition
    "83ad20bd2b070145ff965a5df4ae2a8d", // setInputSignal, to 2.0.3
    "2fd0aa4ea16d1febbece4f462b5551cc", // setInputSignal, to 2.0.6
    "6cb110d2e236e4275d2f0d06c8a0b197", // setInputSignal
    "f06940a3d5bc65732f39a167fd0927ef", // getWitness, to 2.1.2
    "a381a0ccc94fa98187c6620bd909dd01", // getWitness
];

pub(super) fn check_field_library(module: &Module<'_>) -> Result<()> {
    let mut hasher = blake3::Hasher::new();
    for function in 0..module.functions.len() as u32 {
        if module.name(function).starts_with(FIELD_PREFIX) {
            hash_function(module, function, true, &mut hasher)?;
        }
    }
    for (address, bytes) in &module.data {
        if (4..FIELD_DATA_END).contains(address) {
            hasher
                .update(&(*address as u64).to_le_bytes())
                .update(bytes);
        } else if *address < 4 && address + bytes.len() > 4 {
            hasher.update(bytes);
        }
    }
    if !FIELD_LIBRARIES.contains(&digest(&hasher).as_str()) {
        return unsupported("its field library is not circom's for BN254 or BLS12-381");
    }
    Ok(())
}

pub(super) fn check_runtime_function(module: &Module<'_>, function: u32) -> Result<()> {
    let mut hasher = blake3::Hasher::new();
    hash_function(module, function, false, &mut hasher)?;
    if !RUNTIME_FUNCTIONS.contains(&digest(&hasher).as_str()) {
        let name = module.name(function).escape_debug();
        return unsupported(format_args!("its function {name} is from no known circom"));
    }
    Ok(())
}

/// 128 bits, in hex.
fn digest(hasher: &blake3::Hasher) -> String {
    hasher.finalize().to_hex()[..32].to_owned()
}

/// Hashes the name and the code. Calls go by name, since the numbers depend on the imports.
fn hash_function(
    module: &Module<'_>,
    function: u32,
    with_constants: bool,
    hasher: &mut blake3::Hasher,
) -> Result<()> {
    let Some(body) = &module.functions[function as usize].body else {
        return unsupported("it imports a function that circom defines");
    };
    let mut text = format!("{}:", module.name(function));
    let mut reader = body.get_operators_reader()?;
    let mut code = Vec::new();
    while !reader.eof() {
        let (operator, start) = reader.read_with_offset()?;
        match operator {
            Operator::Call { function_index } => {
                let name = module.name(function_index);
                let of_template = ["_run", "_create"]
                    .into_iter()
                    .find(|it| name.ends_with(it));
                let name = of_template.unwrap_or(name);
                write!(text, " {name}@{}", code.len()).expect("a string takes any text");
            }
            Operator::I32Const { .. } if !with_constants => code.push(0x41),
            _ => {
                let first = body.range().start;
                code.extend(&body.as_bytes()[start - first..reader.original_position() - first]);
            }
        }
    }
    hasher.update(blake3::hash(text.as_bytes()).as_bytes());
    hasher.update(blake3::hash(&code).as_bytes());
    Ok(())
}
