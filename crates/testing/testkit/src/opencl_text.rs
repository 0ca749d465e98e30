//! Checking kernels as the OpenCL compilers of other makers would.

use std::process::Command;

use proofmill_device::{Api, GpuInfo, Program};

/// The type names that OpenCL C 1.2 reserves in its section 6.1.4, and a built-in function that tempts
/// whoever names a product. Some compilers refuse them as names, though clang does not.
const RESERVED: [&str; 5] = ["complex", "imaginary", "quad", "half", "cross"];

/// Panics unless clang takes `program` as standard OpenCL C 1.2 for AMD's cards, with no warning.
pub(crate) fn check_as_opencl(program: &Program) {
    let text = program.text(&GpuInfo {
        api: Api::OpenCl,
        has_ptx: false,
        ..GpuInfo::reference()
    });
    let code = text.lines().filter_map(|line| line.split("//").next());
    let mut words = code.flat_map(|line| line.split(|it: char| it != '_' && !it.is_alphanumeric()));
    let reserved = words.find(|word| RESERVED.contains(word));
    assert_eq!(reserved, None, "{}", program.name());

    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("program.cl"), text).unwrap();
    let clang = std::env::var_os("PROOFMILL_CLANG").expect("scripts/test.sh installs clang");
    let output = Command::new(clang)
        .args("-cl-std=CL1.2 --target=amdgcn-amd-amdhsa -mcpu=gfx1030 -nogpulib".split(' '))
        .args("-Werror -fsyntax-only program.cl".split(' '))
        .current_dir(&folder)
        .output()
        .unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{}: {log}", program.name());
}
