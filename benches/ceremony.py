#!/usr/bin/env python3
"""Times the setups, and the provers of PLONK and FFLONK, beside snarkjs and on a card.

Each time is a whole command's, from its start to its output on disk. Ours is the median of
--runs, and snarkjs's and the card's are one run. Every result is checked: snarkjs verifies or
equals what the CPU made, and the CPU verifies what the card made. "Heap" is the peak of the
memory that is not a mapped file, sampled every 5 ms on Linux.

CIRCUITS holds real/semaphore_v4, large/poseidon_chain and large/sha256, each with a
circuit.r1cs or circuit.r1cs.xz.
"""

import argparse
import filecmp
import lzma
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Run:
    """What one command took."""

    seconds: float
    heap_mib: float
    log: str


def heap_mib(pid: int) -> float:
    try:
        status = Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return 0
    return sum(map(int, re.findall(r"Rss(?:Anon|Shmem):\s*(\d+)", status))) / 1024


@dataclass
class Bench:
    """The tools, and a folder for their files."""

    proofmill: Path
    snarkjs: list[str]
    circuits: Path
    folder: Path
    device: str
    runs: int
    power: int

    def run(self, words: list[str]) -> Run:
        with tempfile.TemporaryFile("w+") as log:
            start = time.perf_counter()
            child = subprocess.Popen(
                words, cwd=self.folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
            peak, sampled = 0.0, 0.0
            while child.poll() is None:
                if time.perf_counter() > sampled + 0.005:
                    peak, sampled = max(peak, heap_mib(child.pid)), time.perf_counter()
                time.sleep(0.0005)
            seconds = time.perf_counter() - start
            log.seek(0)
            run = Run(seconds, peak, log.read())
        if child.returncode != 0:
            sys.exit(f"{shlex.join(words)} failed:\n{run.log}")
        return run

    def ours(self, line: str, device: str = "cpu") -> Run:
        return self.run([str(self.proofmill), *line.split(), "--device", device])

    def theirs(self, line: str) -> Run:
        run = self.run([*self.snarkjs, *line.split()])
        if (
            re.search("verify|zkvi", line)
            and "ok!" not in run.log.lower()
            and "SUCCESS" not in run.log
        ):
            sys.exit(f"snarkjs {line} failed:\n{run.log}")
        return run

    def assert_same(self, one: str, other: str) -> None:
        if not filecmp.cmp(self.folder / one, self.folder / other, shallow=False):
            sys.exit(f"{one} and {other} differ")

    def unpack(self, circuit: str) -> str:
        plain = self.circuits / circuit / "circuit.r1cs"
        name = f"{plain.parent.name}.r1cs"
        with (
            plain.open("rb") if plain.exists() else lzma.open(f"{plain}.xz") as source,
            (self.folder / name).open("wb") as target,
        ):
            shutil.copyfileobj(source, target)
        return name

    def powers(self, power: int, device: str = "cpu") -> str:
        """A file with one contribution."""
        self.ours(f"powersoftau new bn128 {power} fresh.ptau")
        name = f"{device.replace(':', '')}{power}.ptau"
        if not (self.folder / name).exists():
            self.ours(f"powersoftau contribute fresh.ptau {name}", device)
        return name

    def versus(self, case: str, line: str, output: str = "") -> None:
        """Runs `line` with both tools. OUT stands for ours_`output` or theirs_`output`."""
        runs = []
        for verbose in [" -v"] + [""] * self.runs:
            (self.folder / f"ours_{output}").unlink(missing_ok=True)
            runs.append(self.ours(line.replace("OUT", f"ours_{output}") + verbose))
        peer = self.theirs(line.replace("OUT", f"theirs_{output}"))
        seconds = statistics.median(run.seconds for run in runs[1:])
        heap = max(run.heap_mib for run in runs)
        print(
            f"== {case}, cpu: {seconds:.3f} s, heap {heap:.0f} MiB;"
            f" snarkjs {peer.seconds:.2f} s, heap {peer.heap_mib:.0f} MiB;"
            f" {peer.seconds / seconds:.1f} times"
        )
        show_stages(runs[0])

    def alone(self, case: str, line: str, device: str) -> None:
        run = self.ours(f"{line} -v", device)
        print(f"== {case}, {device}: {run.seconds:.2f} s, heap {run.heap_mib:.0f} MiB")
        show_stages(run)


def show_stages(run: Run) -> None:
    rows = re.findall(r"^.* (?:where|host|device) .*[\ds]$", run.log, re.MULTILINE)
    print("".join(f"     {row}\n" for row in rows), end="", flush=True)


def phase1(bench: Bench) -> None:
    small, large = bench.powers(12), bench.powers(14)
    line = f"powersoftau prepare phase2 {small} OUT"
    bench.versus("prepare phase2, power 12", line, "12.ptau")
    bench.assert_same("ours_12.ptau", "theirs_12.ptau")
    line = f"powersoftau contribute {large} OUT -e=text"
    bench.versus("powersoftau contribute, power 14", line, "14.ptau")
    bench.ours("powersoftau verify theirs_14.ptau")
    bench.versus("powersoftau verify, power 14", "powersoftau verify ours_14.ptau")
    bench.ours("powersoftau prepare phase2 ours_14.ptau prepared.ptau")
    line = "powersoftau verify prepared.ptau"
    bench.versus("powersoftau verify, power 14, prepared", line)


def phase2(bench: Bench) -> None:
    circuit, powers = bench.unpack("large/poseidon_chain"), bench.powers(16)
    bench.ours(f"groth16 setup {circuit} {powers} chain.zkey")
    line = "zkey contribute chain.zkey OUT -e=text"
    bench.versus("zkey contribute, poseidon_chain", line, "chain.zkey")
    bench.theirs(f"zkvi chain.zkey {powers} ours_chain.zkey")
    bench.ours(f"zkey verify init chain.zkey {powers} theirs_chain.zkey")

    circuit = bench.unpack("real/semaphore_v4")
    bench.ours(f"powersoftau prepare phase2 {bench.powers(13)} pot.ptau")
    bench.ours(f"groth16 setup {circuit} pot.ptau first.zkey")
    bench.ours("zkey contribute first.zkey final.zkey")
    line = f"zkey verify {circuit} pot.ptau final.zkey"
    bench.versus("zkey verify, semaphore_v4", line)


def write_chain(folder: Path, steps: int) -> None:
    """Each new wire is (p + k s) p, for the previous wire p and an earlier one s."""
    prime = 0x30644E72E131A029B85045B68181585D2833E84879B9709143E1F593F0000001

    def words(*values: int) -> bytes:
        return b"".join(value.to_bytes(4, "little") for value in values)

    def scalar(value: int) -> bytes:
        return value.to_bytes(32, "little")

    def write(name: str, magic: bytes, version: int, sections: list[bytes]) -> None:
        parts = (words(k, len(it), 0) + it for k, it in enumerate(sections, 1))
        start = magic + words(version, len(sections))
        (folder / name).write_bytes(start + b"".join(parts))

    values, rows = [1, 3**150, 5**100], []
    for wire in range(3, 3 + steps):
        earlier, k = 1 + wire * 0x9E3779B1 % (wire - 2), pow(7, wire, prime)
        values.append((values[-1] + k * values[earlier]) * values[-1] % prime)
        previous = words(wire - 1) + scalar(1)
        left = words(2, earlier) + scalar(k) + previous
        rows.append(left + words(1) + previous + words(1, wire) + scalar(1))
    field, wires = words(32) + scalar(prime), len(values)
    header = field + words(wires, 0, 1, 1, wires, 0, steps)
    labels = b"".join(words(wire, 0) for wire in range(wires))
    write("circuit.r1cs", b"r1cs", 1, [header, b"".join(rows), labels])
    witness = [field + words(wires), b"".join(map(scalar, values))]
    write("witness.wtns", b"wtns", 2, witness)


def universal(bench: Bench) -> None:
    """The circuit has 2^14 - 3 gates, of full-width wires."""
    write_chain(bench.folder, 2**13 - 2)
    bench.ours(f"powersoftau prepare phase2 {bench.powers(17)} pot.ptau")
    for name in ["plonk", "fflonk"]:
        line = f"{name} setup circuit.r1cs pot.ptau OUT"
        bench.versus(f"{name} setup", line, f"{name}.zkey")
        bench.assert_same(f"ours_{name}.zkey", f"theirs_{name}.zkey")
        line = f"{name} prove ours_{name}.zkey witness.wtns OUT public.json"
        bench.versus(f"{name} prove", line, f"{name}.json")
        bench.theirs(f"zkev ours_{name}.zkey key.json")
        bench.theirs(f"{name} verify key.json public.json ours_{name}.json")


def beacon(bench: Bench) -> None:
    """At this size snarkjs hashes a list in uneven batches, which a record's bytes show."""
    bench.ours("powersoftau new bls12381 14 bls.ptau")
    line = "powersoftau beacon bls.ptau OUT 0123abcd 10"
    bench.versus("powersoftau beacon, BLS12-381, power 14", line, "bls.ptau")
    bench.assert_same("ours_bls.ptau", "theirs_bls.ptau")


def card(bench: Bench) -> None:
    device, power = bench.device, bench.power
    start = time.perf_counter()
    warm = bench.powers(16, device)
    bench.ours(
        f"groth16 setup {bench.unpack('real/semaphore_v4')} {warm} w.zkey", device
    )
    print(f"== filling the cache of kernels: {time.perf_counter() - start:.1f} s")

    bench.alone(f"powersoftau new, power {power}", f"ptn bn128 {power} 0.ptau", device)
    for case, line in [
        ("powersoftau contribute", "powersoftau contribute 0.ptau 1.ptau"),
        ("powersoftau verify", "powersoftau verify 1.ptau"),
        ("prepare phase2", "powersoftau prepare phase2 1.ptau 2.ptau"),
        ("powersoftau verify, prepared", "powersoftau verify 2.ptau"),
    ]:
        bench.alone(f"{case}, power {power}", line, device)
    line = "powersoftau verify 2.ptau"
    bench.alone(f"powersoftau verify, prepared, power {power}", line, "cpu")

    circuit = bench.unpack("large/sha256")
    for case, line in [
        ("groth16 setup", f"groth16 setup {circuit} 2.ptau 0.zkey"),
        ("zkey contribute", "zkey contribute 0.zkey 1.zkey"),
        ("zkey verify", f"zkey verify {circuit} 2.ptau 1.zkey"),
    ]:
        bench.alone(f"{case}, sha256", line, device)
    line = "zkey verify init 0.zkey 2.ptau 1.zkey"
    bench.alone("zkey verify init, sha256", line, "cpu")


def main() -> None:
    sections = {
        section.__name__: section
        for section in [phase1, phase2, universal, card, beacon]
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("proofmill", type=Path)
    parser.add_argument(
        "snarkjs", help="a command, such as 'node snarkjs/build/cli.cjs'"
    )
    parser.add_argument("circuits", type=Path, metavar="CIRCUITS")
    parser.add_argument("--only", nargs="+", choices=sections, default=list(sections))
    parser.add_argument("--device", default="cuda", help="the card")
    parser.add_argument("--power", type=int, default=20, help="on the card: 20 or more")
    parser.add_argument("--runs", type=int, default=3)
    given = parser.parse_args()
    # The commands run in another folder.
    words = shlex.split(given.snarkjs)
    snarkjs = [str(Path(word).absolute()) if "/" in word else word for word in words]
    for name in given.only:
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            tools = (given.proofmill.absolute(), snarkjs, given.circuits, Path(folder))
            sections[name](Bench(*tools, given.device, given.runs, given.power))
            print(f"{name}: results checked, {time.perf_counter() - start:.0f} s\n")


if __name__ == "__main__":
    main()
