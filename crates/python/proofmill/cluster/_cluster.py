"""Reserving a place for each worker."""

import atexit
import math
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Literal, NamedTuple

import ray
from ray.exceptions import GetTimeoutError, RayError
from ray.util.placement_group import (
    placement_group,
    placement_group_table,
    remove_placement_group,
)
from ray.util.scheduling_strategies import PlacementGroupSchedulingStrategy

from .._arguments import positive
from .._errors import ClusterError, InputError
from ._connection import connection

DEVICES = ("auto", "cpu", "cuda", "opencl")


class Seat(NamedTuple):
    """What Ray has reserved for one worker."""

    node: str
    card: str
    """The value for `CUDA_VISIBLE_DEVICES`, which is empty for no card."""


@dataclass(frozen=True)
class Layout:
    """Where workers run, and with what."""

    seats: list[Seat]
    device: str
    threads: int
    memory: int | None


class Cluster:
    """A connection to Ray, with a GPU or some cores reserved for each worker.

    With no `address` it starts a private Ray on this machine. Otherwise it takes what
    `ray.init` takes, and `"auto"` also serves for a connection that exists already.

    By default there is a worker for each GPU. With none, or with `device="cpu"`, there
    is one for each node, or as many as have `threads` cores each. `memory` is the most
    bytes for one key on each GPU. `timeout` is the seconds to wait for the address to
    answer, and then for busy resources.
    """

    def __init__(
        self,
        address: str | None = None,
        *,
        workers: int | None = None,
        threads: int | None = None,
        device: Literal["auto", "cpu", "cuda", "opencl"] = "auto",
        memory: int | None = None,
        timeout: float = 60,
    ) -> None:
        if device not in DEVICES:
            raise InputError(
                f"{device!r} is not a device for workers: use {', '.join(DEVICES)}; "
                "Ray picks the cards"
            )
        if address is not None and address.strip() in ("", "local"):
            raise InputError(f"{address!r} is not an address; give none to embed Ray")
        if not timeout > 0:
            raise InputError(f"timeout must be above zero, not {timeout}")
        workers = None if workers is None else positive("workers", workers)
        threads = None if threads is None else positive("threads", threads)
        memory = None if memory is None else positive("memory", memory)

        with ExitStack() as stack, ray_errors():
            stack.enter_context(connection(address, timeout))
            bundles, threads = _plan(workers, threads, use_gpus=device != "cpu")
            seats = stack.enter_context(_reserved(bundles, timeout))
            self._layout = Layout(seats, device, threads, memory)
            self._resources = stack.pop_all()
        self._is_embedded, self._is_closed = address is None, False
        atexit.register(self.close)

    @property
    def workers(self) -> int:
        """The number of workers."""
        return len(self._layout.seats)

    def close(self) -> None:
        """Stops the workers, frees their resources, and stops an embedded Ray."""
        self._is_closed = True
        atexit.unregister(self.close)
        self._resources.close()

    def __enter__(self) -> "Cluster":  # noqa: PYI034, since Python 3.10 has no Self
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@contextmanager
def ray_errors() -> Iterator[None]:
    """Turns what Ray has given up on into a `ClusterError`."""
    try:
        yield
    except RayError as error:
        raise ClusterError(f"Ray could not finish the work: {error}") from error


def _plan(
    workers: int | None, threads: int | None, *, use_gpus: bool
) -> tuple[list[dict[str, float]], int]:
    """What to reserve for each worker, and the threads that each gets."""
    live = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    nodes = [(int(node.get("CPU", 0)), int(node.get("GPU", 0))) for node in live]
    bundle: dict[str, float]
    if use_gpus and any(gpus for _, gpus in nodes):
        threads = threads or max(1, min(cpus // gpus for cpus, gpus in nodes if gpus))
        bundle, workers = {"GPU": 1}, workers or sum(gpus for _, gpus in nodes)
        room = sum(gpus for _, gpus in nodes)
    else:
        cores = [cpus for cpus, _ in nodes if cpus] or [0]
        if threads is None:
            workers = workers or len(cores)
            threads = max(1, min(cores) // math.ceil(workers / len(cores)))
        room = sum(cpus // threads for cpus in cores)
        bundle, workers = {"CPU": threads}, workers or max(1, room)
    if workers > room:
        raise ClusterError(
            f"the cluster has room for {room} workers with {bundle} each, not for "
            f"{workers}; ask for less, or add nodes"
        )
    return [bundle] * workers, threads


@contextmanager
def _reserved(bundles: list[dict[str, float]], timeout: float) -> Iterator[list[Seat]]:
    group = placement_group(bundles, strategy="SPREAD")
    try:
        try:
            ray.get(group.ready(), timeout=timeout)
        except GetTimeoutError:
            raise ClusterError(
                f"{len(bundles)} times {bundles[0]} did not come free within {timeout} s; "
                "ask for fewer workers, or raise the timeout"
            ) from None
        nodes = placement_group_table(group)["bundles_to_node_id"]
        cards = [""] * len(bundles)
        if "GPU" in bundles[0]:
            find = ray.remote(num_cpus=0, num_gpus=1)(_own_card)
            places = (
                PlacementGroupSchedulingStrategy(group, i) for i in range(len(cards))
            )
            cards = ray.get(
                [find.options(scheduling_strategy=p).remote() for p in places]
            )
            if not all(cards):
                raise ClusterError(
                    'workers can use only NVIDIA\'s cards; give device="cpu"'
                )
        yield [Seat(nodes[index], card) for index, card in enumerate(cards)]
    finally:
        # After the user's own `ray.shutdown`, any call would start a new Ray.
        if ray.is_initialized():
            remove_placement_group(group)


def _own_card() -> str:
    """Ray says which card it has reserved only to a task that runs on it."""
    return os.environ.get("CUDA_VISIBLE_DEVICES", "")
