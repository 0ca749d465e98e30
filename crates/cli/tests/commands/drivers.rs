//! Cards and drivers that are limited, broken or unusable, played by the libraries in `mocks`.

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
    let flags = format!("-DUNITS=4096 {WITH_LOADER}");
    compile(&folder, "opencl.c", "gpu.so", &flags);
    let mut command = with_mocks(&folder, TRANSFORM);
    command.env("OPENCL_DYLIB_PATH", folder.path("gpu.so"));
    let outcome = Outcome::of(command.env("PROOFMILL_NVRTC", "absent.so")).succeeds();
    let outcome = outcome.logs(&["passing over a GPU", "install NVRTC 13"]);
    assert!(outcome.stdout.starts_with("opencl:"), "{outcome:?}");
}

/// As under WSL2, whose driver brings no OpenCL.
#[test]
fn nvrtc_is_found_in_a_toolkit_that_the_environment_names() {
    let folder = Folder::cube();
    compile(&folder, "cuda.c", "libcuda.so", USABLE);
    folder.create_folder("toolkit");
    folder.create_folder("toolkit/lib");
    compile(&folder, "nvrtc.c", "toolkit/lib/libnvrtc.so.13", "-O0");
    for variable in ["CUDA_HOME", "CONDA_PREFIX"] {
        let mut command = with_mocks(&folder, "devices");
        command.env_remove("PROOFMILL_NVRTC");
        let listed = Outcome::of(command.env(variable, folder.path("toolkit"))).succeeds();
        assert!(!listed.prints(&["Mock card"]).stdout.contains("NVRTC"));
    }
}

/// The program, on a card that takes work and never finishes it.
fn on_hung_card(folder: &Folder, flags: &str, line: &str) -> Command {
    let flags = format!("{USABLE} -DOPENS -DHANGS {flags}");
    compile(folder, "cuda.c", "libcuda.so", &flags);
    compile(folder, "nvrtc.c", "nvrtc.so", "-O0");
    let mut command = with_mocks(folder, line);
    command.env("PROOFMILL_NVRTC", folder.path("nvrtc.so"));
    command.env("PROOFMILL_CACHE", "/dev/null");
    command.env("PROOFMILL_GPU_TIMEOUT", "0.2");
    command
}

#[test]
fn a_card_that_hangs_is_given_up() {
    let folder = Folder::cube();
    let mut named = on_hung_card(&folder, "-O0", &format!("{PROVE} --device cuda"));
    folder.refuses_by(&mut named, 3, &["gave no answer", "PROOFMILL_GPU_TIMEOUT"]);
    named.env("PROOFMILL_GPU_TIMEOUT", "soon");
    folder.refuses_by(&mut named, 3, &["a number of seconds"]);

    let outcome = Outcome::of(&mut on_hung_card(
        &folder,
        "-O0",
        "bench groth16 --log-size 2 --runs 1",
    ));
    (outcome.succeeds()).logs(&["moving to the next device", "gave no answer"]);
}

#[test]
fn an_integrated_gpu_leaves_the_host_most_of_their_memory() {
    let folder = Folder::cube();
    for (flags, more, budget) in [
        ("-O0", "", "15.0 GiB"),
        ("-DINTEGRATED", "", "5.3 GiB"),
        ("-DINTEGRATED", "--memory 12G", "12.0 GiB"),
    ] {
        let line = format!("{PROVE} -v --device cuda {more}");
        let outcome = Outcome::of(&mut on_hung_card(&folder, flags, &line));
        outcome.logs(&[&format!("cuda:0 may use {budget}")]);
    }
}

#[test]
fn kernels_with_a_lower_limit_than_their_device_get_smaller_work_groups() {
    let folder = Folder::cube();
    compile(&folder, "groups.c", "groups.so", WITH_LOADER);
    let limited = |line: &str| {
        let mut command = folder.command(&format!("{line} --device opencl"));
        command.env("OPENCL_DYLIB_PATH", folder.path("groups.so"));
        command
    };
    let setup = Outcome::of(&mut limited("groth16 dev-setup circuit.r1cs new.zkey"));
    setup
        .succeeds()
        .logs(&["asking less", "at most 32 threads"]);
    (folder.run("groth16 prove new.zkey witness.wtns --device cpu")).succeeds();

    let mut transform = limited(TRANSFORM);
    Outcome::of(&mut transform).fails(3, &["set PROOFMILL_WORK_GROUP=32"]);
    Outcome::of(transform.env("PROOFMILL_WORK_GROUP", "32")).succeeds();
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
