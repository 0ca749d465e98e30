#!/usr/bin/env python3
"""The throughput of two one-core workers over that of one. Run it by scripts/isolate.sh.

Each round times one worker and then two, with the key loaded. The time runs from the
first witness to the last proof on disk, and every proof is verified again afterwards.
"""

import argparse
import logging
import socket
import statistics
import sys
import tempfile
import time
from pathlib import Path

import proofmill
from proofmill.cluster import Cluster, ProverPool


def measure(key: Path, witness: Path, workers: int, proofs: int) -> float:
    """Proofs a second, where each worker makes about `proofs`."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        Cluster(workers=workers, threads=1, device="cpu") as cluster,
    ):
        links = [Path(scratch, f"{number}.wtns") for number in range(workers * proofs)]
        for link in links:
            link.symlink_to(witness.absolute())
        pool = ProverPool(cluster, key)
        list(pool.prove_many(links[:workers], Path(scratch, "warm"), progress=False))

        start, start_of_cpu = time.perf_counter(), time.process_time()
        outcomes = list(pool.prove_many(links, scratch, progress=False))
        rate = len(links) / (time.perf_counter() - start)
        driver_ms = 1e3 * (time.process_time() - start_of_cpu) / len(links)

        prover = proofmill.Prover(key, device="cpu", uses=1)
        verifier = proofmill.Verifier(prover.verification_key())
        for outcome in outcomes:
            if outcome.error is not None:
                raise outcome.error
            verifier.check(outcome.public_path, outcome.proof_path)
    print(f"{workers:7} {rate:15.2f} {driver_ms:24.1f}", flush=True)
    return rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("key", type=Path, metavar="circuit.zkey")
    parser.add_argument("witness", type=Path, metavar="witness.wtns")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--proofs", type=int, default=8, help="for each worker")
    arguments = parser.parse_args()
    if min(arguments.rounds, arguments.proofs) < 1:
        parser.error("--rounds and --proofs must be above zero")
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        parser.error("this starts Ray, so run it by scripts/isolate.sh")

    # A key for benchmarks would be reported as unfit for use at every round.
    logging.getLogger("proofmill").setLevel(logging.ERROR)
    print("workers proofs a second driver's CPU, ms a proof")
    ratios = []
    try:
        for _ in range(arguments.rounds):
            one, two = (
                measure(arguments.key, arguments.witness, workers, arguments.proofs)
                for workers in (1, 2)
            )
            ratios.append(two / one)
    except proofmill.Error as error:
        sys.exit(f"error: {error}")
    print(f"median ratio {statistics.median(ratios):.2f}")


if __name__ == "__main__":
    main()
