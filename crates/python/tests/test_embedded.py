"""The Ray that `Cluster()` starts, from processes of its own."""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from support import (
    REPOSITORY,
    assert_snarkjs_accepts,
    python_examples,
    require_isolation,
    run,
)


@pytest.fixture
def run_script(tmp_path):
    require_isolation()
    shutil.copytree(REPOSITORY / "examples", tmp_path / "examples")
    # Ray writes a token into the home folder, and an embedded one must ignore the address.
    changes = {"HOME": str(tmp_path), "RAY_ADDRESS": "127.0.0.1:1"}

    def start(*words, under=()):
        return run(
            *under, sys.executable, *words, cwd=tmp_path, env=os.environ | changes
        )

    return start


def test_the_manual_runs(run_script, tmp_path):
    examples = [code for code in python_examples("cluster.md") if "address" not in code]
    assert len(examples) == 2
    run_script("-c", "".join(examples))
    outputs = [
        tmp_path / f"target/proofs/witness.{n}.json" for n in ("proof", "public")
    ]
    key = json.loads((tmp_path / "examples/cube/verification_key.json").read_text())
    assert_snarkjs_accepts(key, [[json.loads(path.read_text()) for path in outputs]])


def test_it_stays_on_loopback_and_keeps_witnesses_off_the_disk(run_script):
    script = Path(__file__).with_name("observe_embedded.py")
    seen = json.loads(run_script(script).splitlines()[-1])
    assert seen["signals"] == ["35", "5"]
    assert seen["listening"]
    assert set(seen["listening"]) <= {"127.0.0.1", "[::1]", "[::ffff:127.0.0.1]"}
    assert seen["attempts_to_leave"] == 0
    assert seen["holders"], "the store should have overflowed"
    assert all(
        path.startswith("/dev/shm/") for path in seen["holders"] + seen["stores"]
    )
    assert seen["stores"] and seen["left_behind"] == []


def test_under_uv_the_working_folder_is_not_copied(run_script):
    uv = ["uv", "run", "--no-project", "--offline", "--python", sys.executable]
    # Ray's sockets need a shorter path than pytest's.
    with tempfile.TemporaryDirectory() as session:
        under = ["env", f"RAY_TMPDIR={session}", *uv]
        run_script("-c", python_examples("cluster.md")[0], under=under)
        names = {path.name for path in Path(session).rglob("*")}
    assert "raylet.out" in names and "witness.wtns" not in names


def test_an_address_where_nothing_listens_is_given_up(run_script):
    code = """
from proofmill import ClusterError
from proofmill.cluster import Cluster
try:
    Cluster("127.0.0.1:1", timeout=0.5)
except ClusterError as error:
    print(error)
"""
    assert "nothing answered within 0.5 s" in run_script("-c", code)
