"""An actor on each seat, which keeps something loaded on its device.

Ray restarts an actor that dies and repeats its calls, but only where the actor's
resources are free. Once a node is lost, a cluster with an actor on every GPU has no such
place, and those calls would wait for ever. So the `Cluster` holds the resources, and the
actors ask for none: each prefers the node of its seat, and else shares another's.
"""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

import ray

from .. import _native
from .._arguments import StrPath
from .._devices import choose
from .._errors import (
    ClusterError,
    DeviceError,
    DeviceMemoryError,
    Error,
    InputError,
    MismatchError,
)
from .._proofs import open_key
from ._cluster import Cluster, Layout, ray_errors

Resident = TypeVar("Resident")
Answer = TypeVar("Answer")
Loader: TypeAlias = Callable[[_native.Devices], Resident]

NODE_LABEL = "ray.io/node-id"
# A job that kills every worker that takes it must end in an error.
MOST_RESTARTS = 8
# Enough to keep a card busy while other proofs are read and checked.
CALLS_AT_ONCE_ON_GPU = 4


class Unloaded(NamedTuple):
    """The answer of a worker that cannot load, as may happen after a restart."""

    worker: int
    error: Error
    argument: Any


def has_failed(error: Error) -> bool:
    """Whether the device is at fault. After that, CUDA refuses the whole process."""
    return isinstance(error, DeviceError) and not isinstance(error, DeviceMemoryError)


class Worker:
    """The actor. Its first call, and the first after each restart, loads."""

    def __init__(self, layout: Layout, index: int, version: str) -> None:
        node = ray.get_runtime_context().get_node_id()
        cards = [seat.card for seat in layout.seats if seat.node == node] or [""]
        home = layout.seats[index]
        card = home.card if home.node == node else cards[index % len(cards)]
        os.environ["CUDA_VISIBLE_DEVICES"] = card
        os.environ["RAYON_NUM_THREADS"] = str(layout.threads)
        self._device = "cpu" if layout.device == "auto" and not card else layout.device
        self._memory, self._version, self._index = layout.memory, version, index
        self._loading = threading.Lock()
        self._resident: object = None

    def call(
        self, loader: list[Any], work: Callable[..., object], argument: object
    ) -> object:
        """`work(resident, argument)`, or its `Error`, which Ray would wrap and log.

        The loader's reference comes in a list, so that Ray fetches it only on demand.
        """
        try:
            with self._loading:
                if self._resident is None:
                    self._resident = self._load(ray.get(loader[0]))
        except Error as error:
            return Unloaded(self._index, error, argument)
        try:
            return work(self._resident, argument)
        except Error as error:
            if has_failed(error):
                print(f"proofmill: restarting: {error}", file=sys.stderr, flush=True)
                os._exit(1)
            return error

    def _load(self, loader: Loader[object]) -> object:
        node = ray.util.get_node_ip_address()
        if self._version != _native.VERSION:
            raise ClusterError(
                f"the node {node} has proofmill {_native.VERSION}, and the driver "
                f"{self._version}; install one version everywhere"
            )
        try:
            return loader(choose(self._device, self._memory))
        except Error as error:
            raise type(error)(f"on the node {node}: {error}") from None


class Team(Generic[Resident]):
    """The actors, loaded by a loader each. They last until `close` or the cluster's."""

    def __init__(
        self,
        cluster: Cluster,
        loaders: Sequence[Loader[Resident]],
        *,
        calculates: bool = False,
    ) -> None:
        self._cluster, self._is_closed = cluster, False
        self.check_open()
        layout = cluster._layout
        self.calls_at_once = CALLS_AT_ONCE_ON_GPU if layout.seats[0].card else 1
        if calculates:
            # These calculate the next witnesses, and then wait for their turn to prove.
            self.calls_at_once += layout.threads if layout.seats[0].card else 1
        others = f"in({','.join(sorted({seat.node for seat in layout.seats}))})"
        with ray_errors():
            self._loaders = [ray.put(loader) for loader in loaders]
            self._actors: list[Any] = [
                ray.remote(Worker)
                .options(
                    num_cpus=0,
                    max_restarts=MOST_RESTARTS,
                    max_task_retries=-1,
                    max_concurrency=self.calls_at_once,
                    label_selector={NODE_LABEL: seat.node},
                    fallback_strategy=[
                        {"label_selector": {NODE_LABEL: others}},
                        {"label_selector": {}},
                    ],
                )
                .remote(layout, index, _native.VERSION)
                for index, seat in enumerate(layout.seats)
            ]
        cluster._resources.callback(self.close)
        try:
            self.gather(_nothing, [None] * cluster.workers)
        except BaseException:
            self.close()
            raise

    def check_open(self) -> None:
        if self._is_closed or self._cluster._is_closed or not ray.is_initialized():
            raise ClusterError("the workers have been closed; start new ones")

    def submit(
        self, index: int, work: Callable[[Resident, Any], object], argument: object
    ) -> Any:
        """A reference to worker `index`'s answer, its `Error` or `Unloaded`."""
        self.check_open()
        return self._actors[index].call.remote([self._loaders[index]], work, argument)

    def gather(
        self,
        work: Callable[[Resident, Any], Answer],
        arguments: Sequence[object],
        meanwhile: Callable[[], object] = lambda: None,
    ) -> list[Answer]:
        """Every worker's answer to its own argument."""
        with ray_errors():
            calls = [self.submit(i, work, each) for i, each in enumerate(arguments)]
            meanwhile()
            answers = ray.get(calls)
        for answer in answers:
            if isinstance(answer, Unloaded):
                raise answer.error
            if isinstance(answer, Error):
                raise answer
        return answers

    def close(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            for actor in self._actors if ray.is_initialized() else ():
                ray.kill(actor)
            self._actors, self._loaders = [], []


def _nothing(_resident: object, _argument: None) -> None:
    pass


class KeyFile:
    """A key that each node reads from its own disk, and that must be the driver's."""

    def __init__(self, path: str, verification_key: str) -> None:
        self.path, self.verification_key = path, verification_key

    @classmethod
    def on_driver(cls, path: StrPath) -> tuple["KeyFile", _native.Key]:
        if not isinstance(path, str | os.PathLike):
            raise InputError("the key must be a path that every node can read")
        key = open_key(path, snapshot=False)
        return cls(os.path.abspath(path), key.verification_key()), key

    def open(self) -> _native.Key:
        key = _native.Key(self.path, False)
        if key.verification_key() != self.verification_key:
            raise MismatchError(
                f"{self.path}: is another key than the driver's; copy it to every node"
            )
        return key


Same = TypeVar("Same", bound="Loaded")


class Loaded:
    """What keeps something on the workers."""

    _team: Team[Any]

    def close(self) -> None:
        """Frees the workers' memory. Closing the cluster does so too."""
        self._team.close()

    def __enter__(self: Same) -> Same:  # noqa: PYI019, since Python 3.10 has no Self
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
