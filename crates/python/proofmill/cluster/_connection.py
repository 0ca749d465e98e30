"""Joining a Ray cluster, or starting one that keeps witnesses on this machine."""

import logging
import os
import shutil
import socket
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from unittest.mock import patch
from urllib.parse import urlsplit

import ray

from .._errors import ClusterError

SHARED_MEMORY = "/dev/shm"
# Ray's store takes a quarter of it, and must have 75 MiB. The rest is for its overflow.
LEAST_SHARED_BYTES = 320 << 20


@contextmanager
def connection(address: str | None, timeout: float) -> Iterator[None]:
    """Ray, for the length of the block. A connection that the user made stays theirs."""
    if ray.is_initialized():
        if address != "auto":
            raise ClusterError(
                "this process is connected to Ray already; close the other Cluster, "
                'or give the address "auto" to use that connection'
            )
        yield
        return
    with ExitStack() as stack:
        # Under `uv run`, Ray would copy the working folder, witnesses and all, to the disk
        # of every node.
        stack.enter_context(
            patch("ray._private.ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV", False)
        )
        if address is None:
            stack.enter_context(_embedded())
        else:
            stack.callback(ray.shutdown)
            try:
                _await_listener(address, timeout)
                ray.init(address, logging_level=logging.WARNING)
            except (OSError, RuntimeError, ValueError) as error:
                raise ClusterError(
                    f"Ray at {address!r} cannot be joined: {error}"
                ) from error
        yield


def _await_listener(address: str, timeout: float) -> None:
    """Ray would try an address where nothing listens for a quarter of an hour."""
    url = urlsplit(address if "://" in address else f"//{address}")
    deadline = time.monotonic() + timeout
    while url.port is not None:
        try:
            socket.create_connection((url.hostname, url.port), min(timeout, 5)).close()
            return
        except OSError as error:
            if time.monotonic() >= deadline:
                raise ConnectionError(
                    f"nothing answered within {timeout} s ({error}); check the "
                    "address, and that `ray start --head` runs there"
                ) from None
            time.sleep(0.25)


@contextmanager
def _embedded() -> Iterator[None]:
    """A private Ray that neither listens nor calls beyond loopback, nor spills to disk."""
    free = shutil.disk_usage(SHARED_MEMORY).free if os.path.isdir(SHARED_MEMORY) else 0
    if free < LEAST_SHARED_BYTES:
        raise ClusterError(
            f"{SHARED_MEMORY} has {free >> 20} MiB free, and embedded Ray needs "
            f"{LEAST_SHARED_BYTES >> 20} MiB to keep witnesses off the disk; "
            "in Docker, raise --shm-size"
        )
    with (
        tempfile.TemporaryDirectory(prefix="proofmill-", dir=SHARED_MEMORY) as overflow,
        ExitStack() as running,
    ):
        # Ray has no public setting for either of the first two.
        # It swaps 127.0.0.1 for the machine's outward address, unless it is in the
        # single-machine mode that it uses on macOS. The variable reaches its processes.
        running.enter_context(
            patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False)
        )
        running.enter_context(
            _variables(
                RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_USAGE_STATS_ENABLED="0"
            )
        )
        running.callback(ray.shutdown)
        # With the dashboard and usage reports off, it still starts their process, which
        # then calls the metadata services of three clouds.
        with patch("ray._private.node.Node.start_api_server"):
            ray.init(
                "local",
                include_dashboard=False,
                logging_level=logging.WARNING,
                object_store_memory=free // 4,
                object_spilling_directory=overflow,
                _plasma_directory=SHARED_MEMORY,
                _node_ip_address="127.0.0.1",
            )
        yield


@contextmanager
def _variables(**values: str) -> Iterator[None]:
    """Sets these in the environment, and afterwards restores only these."""
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            os.environ.pop(name, None)
        os.environ.update(before)
