"""Many proofs: every worker holds the whole key, and takes jobs in turn."""

import functools
import json
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import ray
from ray.util import ActorPool
from tqdm import tqdm

from .. import _native
from .._arguments import Source, StrPath, read_file
from .._errors import Error, FileError, InputError
from .._proofs import WitnessGenerator
from ._cluster import Cluster, ray_errors
from ._team import KeyFile, Loaded, Team, Unloaded, has_failed

# Flushing two files can take longer than a proof. These threads mostly wait.
WRITING_THREADS = 16
# How late a written proof may be reported while the next is awaited.
POLL_SECONDS = 0.02


@dataclass(frozen=True)
class Outcome:
    """What became of one witness, or of one circuit's inputs."""

    witness: Path
    """The file that held it."""
    proof_path: Path
    public_path: Path
    skipped: bool = False
    """Whether the two files held a valid proof for this witness already."""
    error: Error | None = None
    """Why no proof was written, or `None`."""
    line: int | None = None
    """Its line, counted from 1, if the file is JSON Lines."""


class Job(NamedTuple):
    outcome: Outcome
    line: tuple[str, bytes] | None
    """The name and the text of its line."""


# What a worker compiles its own generator from: the file, and its limits.
Wasm: TypeAlias = tuple[tuple[str, bytes], int, timedelta]


class ProverPool(Loaded):
    """A key resident on every worker. Each node must have the file at the same path.

    With a `generator`, which is sent to the workers, the pool also proves from inputs.
    """

    def __init__(
        self, cluster: Cluster, key: StrPath, generator: WitnessGenerator | None = None
    ) -> None:
        file, self._key = KeyFile.on_driver(key)
        wasm: Wasm | None = None
        if isinstance(generator, WitnessGenerator):
            self._key = self._key.with_generator(generator._generator)
            wasm = generator._generator.source(), *generator._limits
        elif generator is not None:
            raise InputError("the generator must be a proofmill.WitnessGenerator")
        self._takes_inputs = wasm is not None
        # It only recognises this pool's own proofs, so any key that proves will do.
        contents = "the key", file.verification_key.encode()
        self._verifier = _native.Verifier(contents, True)
        self._workers = cluster.workers
        loaders = [functools.partial(_load, file, wasm)] * cluster.workers
        self._team = Team(cluster, loaders, calculates=self._takes_inputs)
        self._is_local = cluster._is_embedded

    def prove_many(
        self,
        witnesses: Iterable[StrPath],
        folder: StrPath,
        *,
        shared: bool = False,
        overwrite: bool = False,
        progress: bool = True,
    ) -> Iterator[Outcome]:
        """Proves `.wtns` files as the result is iterated, in the order that they finish.

        `a.wtns` gives `a.proof.json` and `a.public.json` in `folder`, which is created.
        A witness is skipped if those verify and hold its own public signals, and a bad
        one fails alone. So does one whose files hold anything else, unless `overwrite`
        allows replacing them, which also removes those of a witness that fails.

        If the pool has a generator, the files may hold inputs, or be one file of JSON
        Lines. Line 7 of `a.jsonl` gives `a-7.proof.json`. Workers calculate the witnesses.

        Only this machine needs the folder. Witnesses travel through
        Ray, unless `shared` says that every node can read them at the same paths.
        """
        if isinstance(witnesses, str | bytes | os.PathLike):
            raise InputError("give a list of files, not a single path")
        self._team.check_open()
        try:
            os.makedirs(folder, exist_ok=True)
        except (OSError, ValueError) as error:
            raise FileError(
                f"{folder}: cannot be the proofs' folder: {error}"
            ) from None
        paths = [Path(path) for path in witnesses]
        batch = _native.Batch(paths, self._takes_inputs, Path(folder))
        return self._run(batch, shared or self._is_local, overwrite, progress)

    def _run(
        self, batch: _native.Batch, shared: bool, overwrite: bool, progress: bool
    ) -> Iterator[Outcome]:
        # One call more than a worker runs at once hides the next witness's transfer.
        turns: list[Any] = [*range(self._workers)] * (self._team.calls_at_once + 1)
        pool, able = ActorPool(turns), [*range(self._workers)]
        faults: list[Error] = []
        jobs = _jobs(batch, faults)

        def start(turn: Any, job: Job) -> Any:
            worker = turn if turn in able else able[turn % len(able)]
            return self._start(shared, worker, job)

        def pass_on(refusal: Unloaded) -> None:
            if able == [refusal.worker]:
                raise refusal.error
            with suppress(ValueError):
                able.remove(refusal.worker)
            outcome, witness = refusal.argument
            pool.submit(start, Job(outcome, None if outcome.line is None else witness))

        def feed() -> None:
            while pool.has_free() and (job := next(jobs, None)):
                pool.submit(start, job)

        with (
            ray_errors(),
            ThreadPoolExecutor(WRITING_THREADS) as writers,
            tqdm(total=batch.total, unit="proof", disable=not progress) as bar,
        ):
            self._team.check_open()
            feed()
            for outcome in _written(pool, writers, feed, pass_on, overwrite):
                bar.update()
                yield outcome
                self._team.check_open()
        if faults:
            raise faults[0]

    def _start(self, shared: bool, worker: int, task: Job) -> Any:
        """Called once `worker` has room, so few witnesses are in memory at a time."""
        job = task.outcome
        try:
            witness: Source = task.line or str(job.witness.absolute())
            if not shared and task.line is None:
                witness = str(job.witness), read_file(job.witness)
            if self._is_done(job, witness):
                return ray.put((replace(job, skipped=True), None))
        except Error as error:
            return ray.put((replace(job, error=error), None))
        return self._team.submit(worker, _prove, (job, witness))

    def _is_done(self, job: Outcome, witness: Source) -> bool:
        if not (os.path.isfile(job.proof_path) and os.path.isfile(job.public_path)):
            return False
        signals = self._key.public_signals(witness)
        try:
            self._verifier.check(("signals", signals.encode()), str(job.proof_path))
            return bool(json.loads(read_file(job.public_path)) == json.loads(signals))
        except (Error, ValueError, RecursionError):
            return False


def _jobs(batch: _native.Batch, faults: list[Error]) -> Iterator[Job]:
    """An error of the whole file goes to `faults`, so that earlier jobs still finish."""
    try:
        for path, proof, public, line in batch:
            outcome = Outcome(path, proof, public, line=line[0] if line else None)
            yield Job(outcome, line[1:] if line else None)
    except Error as error:
        faults.append(error)


def _load(file: KeyFile, wasm: Wasm | None, devices: _native.Devices) -> _native.Prover:
    key = file.open()
    if wasm is not None:
        key = key.with_generator(_native.Generator(*wasm))
    return _native.Prover(key, devices, None)


def _prove(
    prover: _native.Prover, task: tuple[Outcome, Source]
) -> tuple[Outcome, tuple[str, str] | None]:
    job, witness = task
    try:
        return job, prover.prove(witness)
    except Error as error:
        if has_failed(error):
            raise
        return replace(job, error=error), None


def _written(
    pool: Any,
    writers: ThreadPoolExecutor,
    feed: Callable[[], None],
    pass_on: Callable[[Unloaded], None],
    overwrite: bool,
) -> Iterator[Outcome]:
    """The outcome of each of the `ActorPool`'s answers, once its files are on disk."""
    writing: set[Future[Outcome]] = set()
    while pool.has_next() or writing:
        takes_more = pool.has_next() and len(writing) < WRITING_THREADS
        if takes_more:
            with suppress(TimeoutError):
                answer = pool.get_next_unordered(POLL_SECONDS if writing else None)
                if isinstance(answer, Unloaded):
                    pass_on(answer)
                else:
                    writing.add(writers.submit(_finish, overwrite, *answer))
                feed()
        done, writing = wait(writing, 0 if takes_more else None, FIRST_COMPLETED)
        yield from (future.result() for future in done)


def _finish(overwrite: bool, job: Outcome, texts: tuple[str, str] | None) -> Outcome:
    if job.skipped:
        return job
    try:
        _native.write_pair((job.proof_path, job.public_path), texts, overwrite)
    except Error as error:
        return replace(job, error=job.error or error)
    return job
