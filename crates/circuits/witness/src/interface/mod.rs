//! The functions and tables through which each version of circom takes inputs and gives a witness.
//!
//! Values cross this boundary as plain little-endian integers, as wide as the prime.

mod circom05;
mod circom05_imports;
mod circom05_values;
mod circom2;
mod circom2_imports;
mod common;

use wasmtime::{Linker, Module};

pub(crate) use common::{Interface, Shape};

use crate::Cause;
use crate::host::{Host, malformed};
use crate::instance::Instance;

/// The host functions that `module` may import.
pub(crate) fn link(module: &Module) -> Linker<Host> {
    let mut linker = Linker::new(module.engine());
    (circom05_imports::link(&mut linker).and_then(|()| circom2_imports::link(&mut linker, module)))
        .expect("each host function has a name of its own");
    linker
}

/// Finds out which interface a fresh instance has.
pub(crate) fn detect(instance: &mut Instance) -> Result<(Box<dyn Interface>, Shape), Cause> {
    if instance.has_function("getFrLen") {
        return circom05::open(instance);
    }
    match instance.ask("getVersion")? {
        2 => circom2::open(instance),
        version => Err(malformed(format_args!("it is from circom {version}"))),
    }
}
