//! Listing and choosing devices, and their memory.

use proofmill_testkit::accelerator_name;

use crate::folder::{Folder, Outcome, PROVE};

#[test]
fn the_list_has_every_family_and_says_what_an_absent_one_needs() {
    let folder = Folder::cube();
    let listed = folder.run("devices").succeeds().stdout;
    for name in ["cuda", "opencl:0 ", "cpu "] {
        assert!(
            listed.lines().any(|line| line.starts_with(name)),
            "{listed}"
        );
    }

    folder.create_folder("no vendors");
    let without_opencl = |line: &str| {
        let vendors = folder.path("no vendors");
        Outcome::of(folder.command(line).env("OCL_ICD_VENDORS", vendors))
    };
    let remedy = "install the GPU maker's OpenCL driver";
    let listing = without_opencl("devices").succeeds();
    listing.prints(&["opencl    not usable: ", remedy]);
    without_opencl(&format!("{PROVE} --device opencl")).fails(3, &[remedy]);
    without_opencl("bench groth16 --log-size 2 --runs 1").succeeds();
}

#[test]
fn the_variable_chooses_the_device_unless_the_flag_does() {
    let folder = Folder::cube();
    let name = accelerator_name();
    let with_variable = |flags: &str| {
        let mut command = folder.command(&format!("{PROVE} {flags}"));
        folder.proves_by(command.env("PROOFMILL_DEVICE", &name))
    };
    with_variable("").logs(&[&format!("on {name}")]);
    with_variable("--device cpu").logs(&["on cpu"]);

    let mut command = folder.command(PROVE);
    Outcome::of(command.env("PROOFMILL_DEVICE", "gpu")).fails(2, &["\"gpu\" is not a device"]);
    // Scripts clear a variable by leaving it empty.
    folder.proves_by(command.env("PROOFMILL_DEVICE", ""));
}

#[test]
fn a_named_device_that_is_absent_has_no_stand_in() {
    let folder = Folder::cube();
    for device in ["cuda:99", "opencl:99", "cpu,opencl:99"] {
        for line in [
            PROVE,
            "groth16 prove-batch circuit.zkey . witness.wtns",
            "groth16 dev-setup circuit.r1cs new.zkey",
            "bench ntt --log-size 2",
        ] {
            folder.refuses(&format!("{line} --device {device}"), 3, &["is not usable"]);
        }
    }
}

#[test]
fn the_cpu_and_a_small_circuit_under_auto_touch_no_driver_or_shared_file() {
    let folder = Folder::cube();
    folder.create_folder("shared");
    let loads_a_driver = |flags: &str| {
        let mut command = folder.command(&format!("{PROVE} {flags}"));
        let log = folder.proves_by(command.env("LD_DEBUG", "libs")).stderr;
        log.contains("libOpenCL") || log.contains("libcuda")
    };
    assert!(loads_a_driver(&format!("--device {}", accelerator_name())));

    for flags in ["--device cpu", "--device auto", ""] {
        assert!(!loads_a_driver(flags), "{flags}");
        let mut command = folder.command(&format!("{PROVE} {flags}"));
        command.envs(["TMPDIR", "HOME", "PROOFMILL_CACHE"].map(|name| (name, "shared")));
        folder.proves_by(&mut command).logs(&["on cpu"]);
    }
    assert_eq!(folder.path("shared").read_dir().unwrap().count(), 0);
    folder.proves("-v").logs(&["auto takes the CPU"]);
}

#[test]
fn too_small_a_budget_names_one_that_works() {
    for log_size in [3, 5, 8, 9] {
        let folder = Folder::dense("bn254", log_size);
        let flags = format!("--device {} --memory", accelerator_name());
        let refusal = folder.refuses(&format!("{PROVE} {flags} 1M"), 3, &["1.0 MiB available"]);
        let (_, after) = refusal.stderr.split_once("too little memory: ").unwrap();
        let (need, _) = after.split_once(" needed").unwrap();
        folder.proves_by(folder.command(&format!("{PROVE} {flags}")).arg(need));
    }
}

#[test]
fn two_pocl_devices_divide_a_proof() {
    let folder = Folder::dense("bn254", 6);
    let with_two = |line: &str| {
        let mut command = folder.command(line);
        command.env("POCL_DEVICES", "pthread pthread");
        command
    };
    let listed = Outcome::of(&mut with_two("devices")).succeeds().stdout;
    let names: Vec<_> = (listed.lines().filter(|line| line.contains("a processor")))
        .filter_map(|line| line.split(' ').next())
        .collect();
    assert_eq!(names.len(), 2, "{listed}");
    let line = format!("{PROVE} --device {}", names.join(","));
    folder.proves_by(&mut with_two(&line)).logs(&names);
}

#[cfg(target_arch = "x86_64")]
#[test]
fn a_processor_without_adx_bmi2_or_avx_proves() {
    let folder = Folder::cube();
    for processor in ["-cpu qemu64", "-cpu Nehalem"] {
        let mut emulator = folder.tool("qemu-x86_64", processor);
        emulator.arg(crate::folder::PROGRAM).args(PROVE.split(' '));
        folder.proves_by(&mut emulator).logs(&["portable"]);
    }
}

#[test]
fn the_threads_and_the_instructions_can_be_chosen() {
    let folder = Folder::cube();
    let with = |instructions: &str, flags: &str| {
        let mut command = folder.command(&format!("{PROVE} --device cpu {flags}"));
        command.env("PROOFMILL_CPU", instructions);
        command
    };
    (folder.proves_by(&mut with(" Portable", "--threads 3"))).logs(&["cpu (3 threads, portable)"]);
    Outcome::of(&mut with("", "--threads 0")).fails(2, &["--threads"]);
    Outcome::of(&mut with("neon", "")).fails(3, &["PROOFMILL_CPU", "portable"]);
}
