#!/usr/bin/env python3
"""Times circom's C++ generator and snarkjs beside proofmill, and checks every result.

Each FOLDER has circuit.wasm, input.json and the circuit_cpp that build.sh has built. The
case `fullprove` also needs its circuit.zkey.
"""

import argparse
import json
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]
# The name of a peer, then our milliseconds and its own, in pairs.
Comparison = tuple[str, list[float], list[float]]

CPP = "circom --c"


class WrongResult(Exception):
    pass


def run(command: Command) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@dataclass
class Trial:
    flags: argparse.Namespace
    folder: Path
    scratch: Path

    def __post_init__(self) -> None:
        self.wasm = self.folder / "circuit.wasm"
        self.inputs = self.folder / "input.json"
        self.cpp = self.folder / "circuit_cpp"
        self.expected = self.scratch / "expected.wtns"
        self.witness = self.scratch / "witness.wtns"
        run(self.ours("wtns calculate", self.wasm, self.inputs, self.expected))

    def ours(self, words: str, *paths: Path) -> Command:
        return [*self.flags.program, *words.split(), *paths, "--quiet"]

    def warm(self) -> Iterator[Comparison]:
        """Each side runs in a process of its own, so the pair is of their medians."""
        runs = self.flags.pairs
        line = f"bench witness --json --runs {runs}"
        reports = run(self.ours(line, self.wasm, self.inputs)).splitlines()
        steps = {report["step"]: report for report in map(json.loads, reports)}
        files = [self.cpp / "circuit.dat", self.inputs, self.expected]
        times = run([self.cpp / "warm", *files, str(runs)]).split()
        theirs = statistics.median(map(float, times))
        yield CPP, [steps["on one core"]["median_ms"]], [theirs]

    def witness_command(self) -> Iterator[Comparison]:
        def check() -> None:
            if self.witness.read_bytes() != self.expected.read_bytes():
                raise WrongResult("the witnesses differ")
            self.witness.unlink()

        files = [self.wasm, self.inputs, self.witness]
        peers = {CPP: [self.generate()]}
        if self.flags.snarkjs:
            peers["snarkjs"] = [[*self.flags.snarkjs, "wtns", "calculate", *files]]
        yield from self.in_turn(self.ours("wtns calculate", *files), peers, check)

    def fullprove(self) -> Iterator[Comparison]:
        zkey = self.folder / "circuit.zkey"
        key, public, proof = (
            self.scratch / f"{it}.json" for it in ["key", "public", "proof"]
        )
        run(self.ours("zkey export verificationkey", zkey, key))

        def check() -> None:
            run(self.ours("groth16 verify", key, public, proof))
            proof.unlink()

        files = [self.inputs, self.wasm, zkey, proof, public]
        prove = [*self.flags.prover, zkey, self.witness, proof]
        peers = {f"{CPP}, then {Path(prove[0]).name}": [self.generate(), prove]}
        if self.flags.snarkjs:
            peers["snarkjs"] = [[*self.flags.snarkjs, "groth16", "fullprove", *files]]
        yield from self.in_turn(self.ours("groth16 fullprove", *files), peers, check)

    def generate(self) -> Command:
        return [self.cpp / "circuit", self.inputs, self.witness]

    def in_turn(
        self, ours: Command, peers: dict[str, list[Command]], check: Callable[[], None]
    ) -> Iterator[Comparison]:
        def timed(commands: list[Command]) -> float:
            start = time.perf_counter()
            for command in commands:
                run(command)
            milliseconds = (time.perf_counter() - start) * 1e3
            check()
            return milliseconds

        # This fills our caches, and the system's of the files. The peers have none of their own.
        timed([ours])
        for name, commands in peers.items():
            count = self.flags.snarkjs_pairs if name == "snarkjs" else self.flags.pairs
            pairs = [(timed([ours]), timed(commands)) for _ in range(count)]
            yield name, [pair[0] for pair in pairs], [pair[1] for pair in pairs]


CASES = {
    "warm": Trial.warm,
    "command": Trial.witness_command,
    "fullprove": Trial.fullprove,
}


def summarise(peer: str, ours: list[float], theirs: list[float]) -> dict[str, object]:
    ratios = (their / our for our, their in zip(ours, theirs, strict=True))
    return {
        "peer": peer,
        "ours_ms": round(statistics.median(ours), 3),
        "peer_ms": round(statistics.median(theirs), 3),
        "ratio": round(statistics.median(ratios), 2),
        "checked": True,
    }


def parse_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folders", nargs="+", type=Path, metavar="FOLDER")
    add("--cases", nargs="+", choices=CASES, default=["warm", "command"])
    add("--pairs", type=int, default=5, help="timed runs of each side")
    add("--program", type=shlex.split, default="proofmill", help="our command")
    add("--snarkjs", type=shlex.split, help="its command; without it, it is left out")
    add("--snarkjs-pairs", type=int, default=1, help="timed runs of snarkjs")
    add(
        "--prover",
        type=shlex.split,
        default="versus-cpu taceo",
        help="the command that the generator feeds, given a key, a witness and a proof",
    )
    return parser.parse_args()


def main() -> int:
    flags = parse_flags()
    status = 0
    for folder in flags.folders:
        for case in flags.cases:
            head = {"circuit": folder.resolve().name, "case": case}
            try:
                with tempfile.TemporaryDirectory() as scratch:
                    for comparison in CASES[case](Trial(flags, folder, Path(scratch))):
                        print(json.dumps(head | summarise(*comparison)), flush=True)
            except (OSError, subprocess.CalledProcessError, WrongResult) as error:
                failure = {"checked": False, "error": str(error)}
                print(json.dumps(head | failure), flush=True)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
