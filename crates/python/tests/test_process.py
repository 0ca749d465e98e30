"""How the package lives in a process: threads, signals, forks, libraries and its log."""

import logging
import os
import re
import shutil
import signal
import subprocess
import sys
import threading

import pytest

import proofmill
from reference import msm_case
from support import COMMAND, CUBE, DEVICES, REPOSITORY, python_examples, run

KEY, WITNESS = CUBE / "circuit.zkey", CUBE / "witness.wtns"


def lets_another_thread_run(call):
    """With no forced switches, a waiting thread runs only if `call` frees the GIL."""
    gate, ran = threading.Lock(), []
    gate.acquire()
    thread = threading.Thread(target=lambda: ran.append(gate.acquire()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread.start()
        gate.release()
        return any((call(), ran)[1] for _ in range(5000))
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_calls_release_the_gil(mix):
    prover = proofmill.Prover(KEY, device="cpu")
    verifier = proofmill.Verifier(prover.verification_key())
    proof, signals = prover.prove(WITNESS)
    bases, scalars, _ = msm_case("bn254", "G1", 64)
    prepared = proofmill.Bases(bases, device="cpu")
    calls = {
        "load": lambda: proofmill.Prover(KEY, device="cpu"),
        "witness": lambda: mix.witness(1),
        "prove": lambda: prover.prove(WITNESS),
        "verify": lambda: verifier.verify(signals, proof),
        "prepare": lambda: proofmill.Bases(bases, device="cpu"),
        "sum": lambda: prepared.msm(scalars),
        "msm": lambda: proofmill.msm(bases, scalars, device="cpu"),
        "ntt": lambda: proofmill.ntt(scalars, device="cpu"),
    }
    for name, call in calls.items():
        call()
        assert lets_another_thread_run(call), name
    assert not lets_another_thread_run(lambda: sum(range(1000)))


def test_the_manual_runs_and_its_script_exits_by_itself(tmp_path, mix):
    shutil.copytree(REPOSITORY / "examples", tmp_path / "examples")
    (tmp_path / "target").mkdir()
    run(
        "circom2",
        "examples/cube/circuit.circom",
        "--wasm",
        "-o",
        "target",
        cwd=tmp_path,
    )
    script = "".join(python_examples("python.md")) + "print('the end')"
    assert run(sys.executable, "-c", script, cwd=tmp_path).endswith("the end\n")


def test_a_forked_child_is_refused_instead_of_hanging():
    script = f"""
import os, proofmill
prover = proofmill.Prover({str(KEY)!r}, device="cpu")
if os.fork() == 0:
    try:
        prover.prove({str(WITNESS)!r})
    except proofmill.DeviceError as error:
        print(error)
else:
    os.wait()
"""
    assert "spawn" in run(sys.executable, "-c", script)


def test_the_command_gives_its_exit_status(tmp_path):
    assert run(*COMMAND, "--version") == f"proofmill {proofmill.__version__}\n"
    prove = [*COMMAND, "groth16", "prove", KEY]
    run(*prove, WITNESS, "proof.json", "public.json", cwd=tmp_path)
    (tmp_path / "public.json").write_text('["36", "5"]')
    verify = [*COMMAND, "groth16", "verify", CUBE / "verification_key.json"]
    assert subprocess.run(verify, cwd=tmp_path, check=False).returncode == 1
    assert subprocess.run([*prove, "absent"], cwd=tmp_path, check=False).returncode == 2


def test_ctrl_c_ends_the_command(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    process = subprocess.Popen(
        [*COMMAND, "groth16", "prove", KEY, "pipe", "proof.json", "public.json"],
        cwd=tmp_path,
        # A shell has its background jobs ignore the signal.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
    )
    # Opening waits for the reader, which is then inside the extension module.
    with open(tmp_path / "pipe", "wb"):
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT


@pytest.mark.parametrize(
    "use", ["proofmill.devices()", "sys.argv[1:] = ['devices']; entry.main()"]
)
def test_the_nvrtc_of_pip_answers_to_its_bare_name(use):
    """The prover loads it by that name, but only on a machine with a driver."""
    script = f"""
import ctypes, os, sys, proofmill, proofmill.__main__ as entry
def is_loaded():
    return "libnvrtc" in open("/proc/self/maps").read()
proofmill.Prover({str(KEY)!r}, device="cpu") if {"entry" not in use} else None
assert not is_loaded()
{use}
nvrtc = ctypes.CDLL("libnvrtc.so.12", os.RTLD_NOLOAD)
unit = ctypes.c_void_p()
kernel = b"__global__ void f(int *x) {{ *x = 1; }}"
nvrtc.nvrtcCreateProgram(ctypes.byref(unit), kernel, b"f", 0, None, None)
print("status", nvrtc.nvrtcCompileProgram(unit, 0, None))
"""
    assert run(sys.executable, "-c", script).endswith("status 0\n")


def test_devices_are_listed_and_named_by_the_environment(monkeypatch):
    assert any(d.name == "cpu" and d.problem is None for d in proofmill.devices())
    monkeypatch.setenv("PROOFMILL_DEVICE", "cuda:99")
    with pytest.raises(proofmill.DeviceError, match="cuda"):
        proofmill.Prover(KEY)


def test_a_test_key_is_reported_through_logging(mix, caplog):
    with caplog.at_level(logging.WARNING, "proofmill"):
        proofmill.Prover(KEY, device="cpu")
        assert not caplog.records
        proofmill.Prover(mix.key, device="cpu")
    assert "fit for tests only" in caplog.text


def test_the_library_warns_through_logging():
    script = f"""
import logging, sys, proofmill
logging.basicConfig(stream=sys.stdout, format="%(name)s %(levelname)s %(message)s")
proofmill.ntt(proofmill.to_limbs([1, 2]), device={DEVICES[1]!r})
"""
    unusable = {"PROOFMILL_CACHE": str(KEY / "cache")}
    output = run(sys.executable, "-c", script, env=os.environ | unusable)
    assert re.search(
        r"^proofmill\.\S+ WARNING .* cannot be cached", output, re.MULTILINE
    )


def test_the_cluster_names_its_extra():
    script = "import sys; sys.modules['ray'] = None; import proofmill.cluster"
    command = [sys.executable, "-c", script]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert "the extra [cluster]" in result.stderr.splitlines()[-1]


def test_the_stubs_match_the_extension_module(tmp_path):
    report = run(
        sys.executable, "-m", "mypy.stubtest", "proofmill._native", cwd=tmp_path
    )
    assert "Success" in report
