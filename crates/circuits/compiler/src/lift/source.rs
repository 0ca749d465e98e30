//! A generator that has been recognised, whose functions are decoded when they are first wanted.

use std::cell::{Cell, OnceCell};

use super::decode::{RESERVE_STACK, decode};
use super::layout::{Layout, exported_constant};
use super::library::{check_field_library, check_runtime_function};
use super::module::{Module, not_circom_2};
use super::syntax::Body;
use crate::error::{Result, unsupported};
use crate::field::{Field, Wide, integer};

/// In the last of a cell's first 8 bytes: its value is in the limbs, and not in its first 4 bytes.
const IS_LONG: u8 = 0x80;
/// In the same byte: the limbs are in Montgomery form.
const IS_MONTGOMERY: u8 = 0x40;

pub(crate) struct Source<'a> {
    pub layout: Layout,
    pub field: Field,
    /// Whether any code that has been reached calls `log`.
    pub has_log: Cell<bool>,
    module: Module<'a>,
    bodies: Vec<OnceCell<Body>>,
    is_template: Vec<bool>,
}

impl<'a> Source<'a> {
    pub fn read(wasm: &'a [u8]) -> Result<Self> {
        let module = Module::read(wasm)?;
        if exported_constant(&module, "getVersion")? != 2 {
            return Err(not_circom_2());
        }
        check_field_library(&module)?;
        let functions = module.functions.len();
        for function in (0..functions as u32).filter(|&it| module.name(it) == RESERVE_STACK) {
            check_runtime_function(&module, function)?;
        }
        let layout = Layout::read(&module)?;
        let mut is_template = vec![false; functions];
        for &function in &module.table {
            is_template[function as usize] = true;
        }
        Ok(Self {
            field: Field::new(layout.modulus),
            layout,
            has_log: Cell::new(false),
            bodies: (0..functions).map(|_| OnceCell::new()).collect(),
            is_template,
            module,
        })
    }

    pub fn name(&self, function: u32) -> &str {
        self.module.name(function)
    }

    /// The size of the memory before the stack grows it.
    pub fn memory_bytes(&self) -> u64 {
        self.module.memory_bytes
    }

    pub fn body(&self, function: u32) -> Result<&Body> {
        let slot = &self.bodies[function as usize];
        if let Some(body) = slot.get() {
            return Ok(body);
        }
        let body = decode(&self.module, function)?;
        Ok(slot.get_or_init(|| body))
    }

    /// Whether `function` runs a component. The others create one, or are circom's `function`s.
    pub fn is_template(&self, function: u32) -> bool {
        self.is_template[function as usize]
    }

    pub fn table_entry(&self, place: i64) -> Result<u32> {
        let entry = usize::try_from(place)
            .ok()
            .and_then(|it| self.module.table.get(it));
        entry.copied().ok_or_else(not_circom_2)
    }

    /// A word of the tables that say where a subcomponent's signals lie.
    pub fn constant_word(&self, address: i64) -> Result<i64> {
        self.check_is_constant(address)?;
        self.module.word(address).map(i64::from)
    }

    /// The plain value of a constant's cell.
    pub fn constant_cell(&self, address: i64) -> Result<Wide> {
        self.check_is_constant(address)?;
        let header: &[u8; 8] = self.module.bytes(address)?;
        let limbs = integer::from_bytes(self.module.bytes(address + 8)?);
        let is_long = header[7] & IS_LONG != 0;
        let is_montgomery = header[7] & IS_MONTGOMERY != 0;
        let short = self.field.widen((self.module.word(address)? as i32).into());
        let long = if is_montgomery {
            self.field.over_r(&limbs)
        } else {
            limbs
        };

        // A short constant also carries its Montgomery form, and the library reads whichever suits it.
        let is_reduced = integer::is_less(&limbs, &self.field.modulus);
        if !is_reduced || (!is_long && is_montgomery && long != short) {
            return unsupported("it has a constant that is not one field element");
        }
        Ok(if is_long { long } else { short })
    }

    /// Constants lie after the signals and the records, and nothing that is compiled writes there.
    fn check_is_constant(&self, address: i64) -> Result<()> {
        if address <= self.layout.next_record {
            return unsupported("it reads a signal by its absolute address");
        }
        Ok(())
    }
}
