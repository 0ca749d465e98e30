//! What scripts read from `bench`.

use proofmill_testkit::accelerator_name;
use serde_json::Value;

use crate::folder::Folder;

#[test]
fn every_benchmark_reports_a_checked_object_for_each_case() {
    let folder = Folder::cube();
    for device in ["cpu", &accelerator_name()] {
        for (benchmark, cases) in [
            ("msm --log-size 0,6", 2),
            (
                "msm --log-size 6 --scalars clustered,equal,bits,sparse --on-device",
                4,
            ),
            ("msm --log-size 4 --group g2 --from-host", 1),
            ("ntt --log-size 0,7", 2),
            ("groth16 --log-size 4", 1),
            (
                "groth16 --zkey circuit.zkey --witness witness.wtns --batch 3",
                1,
            ),
            ("arith", 2),
            ("loops --log-size 9", 17),
        ] {
            let line = format!("bench {benchmark} --json --runs 2 --device {device}");
            let printed = folder.run(&line).succeeds().stdout;
            assert_eq!(printed.lines().count(), cases, "{line}: {printed}");
            for report in printed.lines() {
                let report: Value = serde_json::from_str(report).unwrap();
                assert!(report["device"].as_str().unwrap().starts_with(device));
                assert!(report["median_ms"].as_f64().unwrap() > 0.0, "{report}");
                assert_eq!(report["checked"], true);
                assert_eq!(report["runs"], 2);
            }
        }
    }
}

#[test]
fn every_curve_runs_what_it_has_and_refuses_the_rest() {
    let folder = Folder::cube();
    let line = |benchmark, curve| {
        format!("bench {benchmark} --curve {curve} --log-size 2 --runs 1 --device cpu")
    };
    let runs = |benchmark, curve| {
        let outcome = folder.run(&line(benchmark, curve));
        outcome.succeeds().prints(&[&format!("{curve} 2^2")]);
    };
    let need_a_pairing = ["msm --group g2", "ntt", "groth16"];
    for curve in ["bn254", "bls12-381", "bls12-377", "mnt4-753"] {
        runs("msm", curve);
        for benchmark in need_a_pairing {
            runs(benchmark, curve);
        }
    }
    for curve in [
        "bls24-315",
        "secp256k1",
        "secp128r1",
        "secp384r1",
        "secp521r1",
    ] {
        runs("msm", curve);
        for benchmark in need_a_pairing {
            folder.refuses(&line(benchmark, curve), 2, &[curve, "only G1", "mnt4-753"]);
        }
    }
    for curve in ["bls12-377", "mnt4-753"] {
        folder.refuses(
            &line("groth16 --save .", curve),
            2,
            &[curve, "--save needs"],
        );
    }
}

#[test]
fn the_table_names_the_device_and_the_case() {
    let outcome = Folder::cube().run("bench ntt --log-size 3 --runs 1 --device cpu");
    outcome
        .succeeds()
        .prints(&["cpu (", "median ms", "ntt bn254 2^3"]);
}

#[test]
fn a_generator_is_timed_beside_wasmtime_and_from_a_cold_start() {
    let folder = Folder::cube();
    let line = "bench witness circuit.wasm input.json --json --runs 2";
    let outcome = folder.run(line).succeeds().logs(&["compiling "]);
    let reports = outcome.stdout.lines().map(serde_json::from_str);
    let reports: Vec<Value> = reports.collect::<Result<_, _>>().unwrap();
    let steps = Vec::from_iter(reports.iter().map(|report| &report["step"]));
    let warm = ["on one core", "on all cores", "in wasmtime"];
    assert_eq!(steps[..3], warm);
    assert_eq!(steps[3..], ["load from the cache", "compile"]);
    assert!(reports.iter().all(|report| report["checked"] == true));
    assert!(reports[2]["ratio"].as_f64().unwrap() > 0.0);

    folder.refuses(&format!("{line} --device opencl"), 2, &["runs on the CPU"]);
    folder.write("input.json", r#"{"x": 1}"#);
    folder.refuses(line, 2, &["input.json: ", "`offset`"]);
}

#[test]
fn a_wrong_witness_is_never_timed() {
    let folder = Folder::cube();
    folder.write_cube_witness("witness.wtns", 3, 1);
    let line = "bench groth16 --zkey circuit.zkey --witness witness.wtns --json --device cpu";
    folder.refuses(line, 1, &["wtns check"]);
}

#[test]
fn scalar_mul_times_each_method_that_suits_each_curve() {
    let folder = Folder::cube();
    let with_glv = "bn254,bls12-381,bls12-377,bls24-315,secp256k1";
    for (arguments, cases) in [
        ("--curve bn254,secp128r1", 9 + 8),
        (&format!("--curve {with_glv} --method glv"), 5),
        (
            "--curve secp384r1,secp521r1,mnt4-753 --method suboptimal-chain-1",
            3,
        ),
    ] {
        let line = format!("bench scalar-mul {arguments} --json --runs 1");
        let printed = folder.run(&line).succeeds().stdout;
        assert_eq!(printed.matches(r#""checked":true"#).count(), cases);
        assert_eq!(printed.matches(r#""device":"cpu"#).count(), cases);
    }
    let line = "bench scalar-mul --curve secp128r1 --method glv";
    folder.refuses(line, 2, &["secp128r1", "use wNAF"]);
}

#[test]
fn single_multiplications_refuse_a_gpu_that_is_asked_for() {
    let folder = Folder::cube();
    let line = "bench scalar-mul --curve secp128r1 --method naf --runs 1";
    folder.refuses(&format!("{line} --device opencl"), 2, &["one CPU thread"]);
    folder.run(&format!("{line} --device CPU")).succeeds();
    let mut by_default = folder.command(line);
    super::folder::Outcome::of(by_default.env("PROOFMILL_DEVICE", "cuda"))
        .succeeds()
        .prints(&["cpu ("]);
}
