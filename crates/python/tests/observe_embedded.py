"""Proves on an embedded Ray with a small store, overflows it, and prints what it saw."""

import json
import os
import shutil
import tempfile
from pathlib import Path
from unittest.mock import patch

import ray

from proofmill.cluster import Cluster, ShardedProver
from support import CUBE, require_isolation, run, sections, write_sections

SECRET = os.urandom(16).hex().encode()


def attempts_to_leave():
    """The kernel's count of connections and packets for which it had no route."""
    names, values = map(str.split, Path("/proc/net/snmp").read_text().splitlines()[:2])
    count = int(values[names.index("OutNoRoutes")])
    for table in Path("/proc/net").glob("snmp6"):
        count += int(
            dict(map(str.split, table.read_text().splitlines()))["Ip6OutNoRoutes"]
        )
    return count


def holders(*folders):
    files = (path for folder in folders for path in Path(folder).rglob("*"))
    return [
        str(path) for path in files if path.is_file() and SECRET in path.read_bytes()
    ]


def large_witness():
    data, filler = (CUBE / "witness.wtns").read_bytes(), SECRET * (1 << 20)
    parts = [(n, part, len(part)) for n, part in [*sections(data), (99, filler)]]
    with tempfile.NamedTemporaryFile(dir="/dev/shm") as file:
        return write_sections(Path(file.name), data[:8], parts).read_bytes()


def main():
    require_isolation()
    seen, before, witness = {}, attempts_to_leave(), large_witness()
    small = shutil.disk_usage("/dev/shm")._replace(free=400 << 20)
    with tempfile.TemporaryDirectory() as session:
        os.environ["RAY_TMPDIR"] = session
        with patch("shutil.disk_usage", return_value=small):
            cluster = Cluster(workers=1, device="cpu")
        with cluster:
            waiting = [ray.put(witness) for _ in range(5)]
            prover = ShardedProver(cluster, CUBE / "circuit.zkey")
            seen["signals"] = prover.prove(witness).public_signals
            sockets = run("ss", "--no-header", "-ltun").splitlines()
            seen["listening"] = [line.split()[4].rpartition(":")[0] for line in sockets]
            maps = Path("/proc/self/maps").read_text().split()
            seen["stores"] = [name for name in maps if "/plasma" in name]
            overflows = list(Path("/dev/shm").glob("proofmill-*"))
            seen["holders"] = holders(session, ".", *overflows)
            del waiting
        seen["left_behind"] = holders(session, ".", *overflows)
    seen["attempts_to_leave"] = attempts_to_leave() - before
    print(json.dumps(seen))


if __name__ == "__main__":
    main()
