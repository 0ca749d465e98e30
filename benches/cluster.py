#!/usr/bin/env python3
"""The throughput of two one-core workers over that of one. Run it by scripts/isolate.sh.

Each round times one worker and then two, with the key loaded. The time runs from the
first witness to the last proof on disk, and every proof is verified again afterwards. With
--gpus, it times that many workers on a card each instead.
"""

import argparse
import logging
import socket
import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import proofmill
from proofmill.cluster import Cluster, ProverPool


def measure(
    key: Path, witness: Path, workers: int, proofs: int, *, gpus: bool
) -> float:
    """Proofs a second, where each worker makes about `proofs`."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        Cluster(workers=workers, device="cuda")
        if gpus
        else Cluster(workers=workers, threads=1, device="cpu") as cluster,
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
    parser.add_argument("--gpus", type=int, default=0, metavar="COUNT")
    arguments = parser.parse_args()
    if min(arguments.rounds, arguments.proofs) < 1:
        parser.error("--rounds and --proofs must be above zero")
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        parser.error("this starts Ray, so run it by scripts/isolate.sh")

    # A key for benchmarks would be reported as unfit for use at every round.
    logging.getLogger("proofmill").setLevel(logging.ERROR)
    print("workers proofs a second driver's CPU, ms a proof")
    timed = partial(
        measure,
        arguments.key,
        arguments.witness,
        proofs=arguments.proofs,
        gpus=bool(arguments.gpus),
    )
    rounds = range(arguments.rounds)
    try:
        if arguments.gpus:
            rates = [timed(arguments.gpus) for _ in rounds]
            print(f"median {statistics.median(rates):.0f}")
        else:
            pairs = [(timed(1), timed(2)) for _ in rounds]
            ratio = statistics.median(two / one for one, two in pairs)
            print(f"median ratio {ratio:.2f}")
    except proofmill.Error as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
