//! Cards and drivers that cannot be used, played by the libraries in `mocks`.

use std::process::Command;

use crate::folder::{Folder, Outcome, PROVE};

/// It opens a device however small it is, and checks its result.
const TRANSFORM: &str = "bench ntt --log-size 4 --runs 1";
pub const USABLE: &str = "-DVERSION=13000 -DMAJOR=9 -DINIT=0";
const WITH_LOADER: &str = "-Wl,--no-as-needed -l:libOpenCL.so.1 -ldl";

pub fn compile(folder: &Folder, source: &str, library: &str, flags: &str) {
    let source = format!(
        "{}/tests/commands/mocks/{source}",
        env!("CARGO_MANIFEST_DIR")
    );
    let mut compiler = folder.tool("cc", &format!("-shared -fPIC -o {library}"));
    Outcome::of(compiler.arg(source).args(flags.split(' '))).succeeds();
}

/// The program, finding libraries in the folder first.
pub fn with_mocks(folder: &Folder, line: &str) -> Command {
    let mut command = folder.command(line);
    command.env("LD_LIBRARY_PATH", folder.path(""));
    command
}

#[test]
fn an_unusable_card_or_driver_is_explained_and_auto_says_that_it_passes_over_it() {
    let folder = Folder::cube();
    folder.create_folder("no vendors");
    let without_opencl = |line: &str| {
        let mut command = with_mocks(&folder, line);
        command.env("OCL_ICD_VENDORS", folder.path("no vendors"));
        command
    };
    for (flags, reason) in [
        ("-DVERSION=11080 -DMAJOR=9 -DINIT=0", "install driver 525"),
        ("-DVERSION=13000 -DMAJOR=9 -DINIT=803", "version mismatch"),
        // A V100, which NVRTC 13 has dropped.
        ("-DVERSION=13000 -DMAJOR=7 -DINIT=0", "compile for sm_70"),
        ("-DVERSION=12040 -DMAJOR=9 -DINIT=0", "install NVRTC 12"),
        (USABLE, "the card is not full"),
    ] {
        compile(&folder, "cuda.c", "libcuda.so", flags);
        let named = format!("{PROVE} --device cuda");
        folder.refuses_by(&mut without_opencl(&named), 3, &["is not usable", reason]);
        let outcome = Outcome::of(&mut without_opencl(TRANSFORM)).succeeds();
        let outcome = outcome.logs(&["warning: passing over a GPU", reason]);
        assert!(outcome.stdout.starts_with("cpu ("), "{outcome:?}");
        // The list opens no card, so it cannot know that one is full.
        let listed = if flags == USABLE { "Mock card" } else { reason };
        Outcome::of(&mut without_opencl("devices"))
            .succeeds()
            .prints(&[listed]);
    }
}

#[test]
fn with_a_driver_but_no_nvrtc_auto_reaches_the_card_through_opencl() {
    let folder = Folder::cube();
    compile(&folder, "cuda.c", "libcuda.so", USABLE);
    compile(&folder, "opencl.c", "gpu.so", WITH_LOADER);
    let mut command = with_mocks(&folder, TRANSFORM);
    command.env("OPENCL_DYLIB_PATH", folder.path("gpu.so"));
    let outcome = Outcome::of(command.env("PROOFMILL_NVRTC", "absent.so")).succeeds();
    let outcome = outcome.logs(&["passing over a GPU", "install NVRTC 13"]);
    assert!(outcome.stdout.starts_with("opencl:"), "{outcome:?}");
}

#[test]
fn a_device_whose_launches_fail_gives_an_error_and_no_file() {
    let folder = Folder::cube();
    compile(&folder, "failing.c", "failing.so", WITH_LOADER);
    let mut command = folder.command(&format!("{PROVE} --device opencl"));
    command.env("OPENCL_DYLIB_PATH", folder.path("failing.so"));
    folder.refuses_by(&mut command, 3, &["failed while"]);
}

/// So no lock or leftover of one user can stop another. The emulator lists every system call.
#[cfg(target_arch = "x86_64")]
#[test]
fn a_proof_on_the_cpu_takes_no_lock_and_writes_only_beside_its_outputs() {
    let folder = Folder::cube();
    let mut traced = folder.tool("qemu-x86_64", "-strace");
    traced.arg(crate::folder::PROGRAM).args(PROVE.split(' '));
    let calls = folder.proves_by(traced.args(["--device", "cpu"])).stderr;
    for absent in [
        "flock(",
        "F_SETLK",
        "F_OFD_SETLK",
        "mkdir",
        "/dev/nvidia",
        "/dev/shm",
    ] {
        assert!(!calls.contains(absent), "{calls}");
    }
    let is_write = |call: &&str| {
        ["O_WRONLY", "O_RDWR"]
            .iter()
            .any(|flag| call.contains(flag))
    };
    let writes: Vec<_> = calls.lines().filter(is_write).collect();
    let here = folder
        .path("")
        .canonicalize()
        .unwrap()
        .display()
        .to_string();
    assert!(!writes.is_empty());
    assert!(
        writes.iter().all(|call| call.contains(&here)),
        "{writes:#?}"
    );
}
