//! Compiling kernels for NVIDIA's cards where there is none, and reading what they would take of one.

use std::path::{Path, PathBuf};

use object::{Object, ObjectSection, ObjectSymbol, SymbolIndex};
use proofmill_device::{Program, compile_to_cubin};
use rayon::prelude::*;

use crate::opencl_text::check_as_opencl;

/// What every card allows a work-group and a multiprocessor.
const STATIC_SHARED_BYTES: usize = 48 << 10;
const REGISTERS: usize = 1 << 16;
/// From compute capability 90, a cubin also counts the shared memory that the driver keeps for itself,
/// which is beside that limit.
const DRIVERS_SHARED_BYTES: usize = 1 << 10;
/// The tags of a kernel's attributes in the section `.nv.info`.
const FRAME_BYTES_TAG: u8 = 0x11;
const REGISTERS_TAG: u8 = 0x2f;

/// What a kernel takes.
#[derive(Debug)]
pub struct Usage {
    /// Its program's name and its own.
    pub kernel: String,
    /// Registers for each thread.
    pub registers: usize,
    /// Bytes of stack for each thread, where registers spill.
    pub frame_bytes: usize,
    /// Bytes of shared memory for each work-group.
    pub shared_bytes: usize,
}

/// Panics unless `programs` compile for an H100, and are sound OpenCL C for AMD's cards.
pub fn compile_for_cuda(programs: Vec<Program>) {
    programs.par_iter().for_each(check_as_opencl);
    compile_for_architecture(&programs, 90);
}

/// Compiles `programs` through NVRTC for a compute capability, and panics if it refuses one or if a
/// kernel's work-groups would not fit. If `PROOFMILL_TEST_CUBINS` names a folder, the cubins are left
/// there for `nvdisasm`.
pub fn compile_for_architecture(programs: &[Program], architecture: i32) -> Vec<Usage> {
    assert!(!programs.is_empty());
    // NVRTC 13 has dropped Volta.
    let variable = if architecture < 75 {
        "PROOFMILL_OLD_NVRTC"
    } else {
        "PROOFMILL_NVRTC"
    };
    let library = std::env::var_os(variable).map(PathBuf::from);
    let library = library.expect("scripts/test.sh installs NVRTC");
    let compile = |program: &Program| {
        let cubin = compile_to_cubin(program, architecture, &library);
        let cubin = cubin.unwrap_or_else(|error| panic!("{error}"));
        if let Some(folder) = std::env::var_os("PROOFMILL_TEST_CUBINS") {
            let name = format!(
                "{}.sm_{architecture}.cubin",
                program.name().replace(' ', "-")
            );
            std::fs::write(Path::new(&folder).join(name), &cubin).unwrap();
        }
        let kernels = usages(program.name(), &cubin);
        assert!(!kernels.is_empty(), "{}", program.name());
        let drivers = usize::from(architecture >= 90) * DRIVERS_SHARED_BYTES;
        for usage in &kernels {
            let fits = usage.registers * program.resident_threads() <= REGISTERS
                && usage.shared_bytes <= STATIC_SHARED_BYTES + drivers;
            assert!(fits, "sm_{architecture}: {usage:?}");
        }
        kernels
    };
    let each = programs.par_iter().with_max_len(1);
    each.flat_map_iter(compile).collect()
}

fn usages(program: &str, cubin: &[u8]) -> Vec<Usage> {
    let file = object::File::parse(cubin).unwrap();
    let attributes = attributes(file.section_by_name(".nv.info").unwrap().data().unwrap());
    let with_tag = |tag| attributes.iter().filter(move |it| it.0 == tag);
    let usage = |&(_, symbol, registers): &(u8, usize, usize)| {
        let name = file.symbol_by_index(SymbolIndex(symbol)).unwrap();
        let name = name.name().unwrap();
        let shared = file.section_by_name(&format!(".nv.shared.{name}"));
        let frame = with_tag(FRAME_BYTES_TAG).find(|it| it.1 == symbol);
        Usage {
            kernel: format!("{program}: {name}"),
            registers,
            frame_bytes: frame.unwrap().2,
            shared_bytes: shared.map_or(0, |section| section.size() as usize),
        }
    };
    with_tag(REGISTERS_TAG).map(usage).collect()
}

/// The tag, symbol and value of each record that has those. A record starts with a format, a tag and
/// two bytes, which in format 4 count the bytes that follow.
fn attributes(mut records: &[u8]) -> Vec<(u8, usize, usize)> {
    let mut found = Vec::new();
    while let Some((&[format, tag, low, high], rest)) = records.split_first_chunk() {
        let length = if format == 4 {
            u16::from_le_bytes([low, high])
        } else {
            0
        };
        let (body, rest) = rest.split_at(length.into());
        if let &[symbol, value] = body.as_chunks().0 {
            let [symbol, value] = [symbol, value].map(|it| u32::from_le_bytes(it) as usize);
            found.push((tag, symbol, value));
        }
        records = rest;
    }
    found
}
