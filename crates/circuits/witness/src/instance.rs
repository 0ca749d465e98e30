//! One instance of a generator: its functions and its memory.

use wasmtime::{Memory, Store, TypedFunc, WasmParams, WasmResults};

use crate::Cause;
use crate::host::{Host, lacks, malformed};
use crate::tracking::Position;

pub(crate) struct Instance {
    store: Store<Host>,
    exports: wasmtime::Instance,
    memory: Memory,
}

impl Instance {
    /// The host holds the memory already if the module imports it.
    pub fn new(mut store: Store<Host>, exports: wasmtime::Instance) -> Result<Self, Cause> {
        let memory = (exports.get_memory(&mut store, "memory")).or(store.data().memory);
        store.data_mut().memory = memory;
        let memory = memory.ok_or_else(|| malformed("it exports no memory"))?;
        Ok(Self {
            store,
            exports,
            memory,
        })
    }

    pub fn host(&mut self) -> &mut Host {
        self.store.data_mut()
    }

    /// All of the memory.
    pub fn memory(&self) -> &[u8] {
        self.memory.data(&self.store)
    }

    pub fn bytes(&self, address: usize, length: usize) -> Result<&[u8], Cause> {
        let rest = self.memory().get(address..);
        rest.and_then(|rest| rest.get(..length)).ok_or_else(outside)
    }

    pub fn bytes_mut(&mut self, address: usize, length: usize) -> Result<&mut [u8], Cause> {
        let rest = self.memory.data_mut(&mut self.store).get_mut(address..);
        rest.and_then(|rest| rest.get_mut(..length))
            .ok_or_else(outside)
    }

    /// The `u32` at `address`.
    pub fn word(&self, address: usize) -> Result<usize, Cause> {
        Ok(proofmill_formats::limbs::u32_at(self.bytes(address, 4)?, 0) as usize)
    }

    /// The `u64` at `address`.
    pub fn long_word(&self, address: usize) -> Result<u64, Cause> {
        Ok(self.word(address)? as u64 | (self.word(address + 4)? as u64) << 32)
    }

    pub fn has_function(&mut self, name: &str) -> bool {
        self.exports.get_func(&mut self.store, name).is_some()
    }

    pub fn function<P: WasmParams, R: WasmResults>(
        &mut self,
        name: &str,
    ) -> Result<TypedFunc<P, R>, Cause> {
        (self.exports.get_typed_func(&mut self.store, name)).map_err(|_| lacks(name))
    }

    pub fn call<P: WasmParams, R: WasmResults>(
        &mut self,
        function: &TypedFunc<P, R>,
        arguments: P,
    ) -> Result<R, Cause> {
        let result = function.call(&mut self.store, arguments);
        result.map_err(|error| self.host().explain(error))
    }

    pub fn call_by_name<P: WasmParams, R: WasmResults>(
        &mut self,
        name: &str,
        arguments: P,
    ) -> Result<R, Cause> {
        let function = self.function(name)?;
        self.call(&function, arguments)
    }

    /// The number that the function `name` gives.
    pub fn ask(&mut self, name: &str) -> Result<usize, Cause> {
        Ok(self.call_by_name::<(), u32>(name, ())? as usize)
    }

    /// The components that were running when the generator failed.
    pub fn failed_at(&mut self) -> Option<Position> {
        let noted = self.host().failed_at;
        noted.or_else(|| {
            Position::read(|name| {
                let global = self.exports.get_global(&mut self.store, name)?;
                global.get(&mut self.store).i32()
            })
        })
    }
}

fn outside() -> Cause {
    malformed("it points outside its memory")
}
