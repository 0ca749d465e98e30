"""Choosing devices, and finding the NVRTC that pip installed."""

import ctypes
import functools
import logging
import os
import sys
from pathlib import Path
from typing import NamedTuple

from . import _native
from ._arguments import positive

log = logging.getLogger("proofmill")

# Where NVIDIA's wheels for CUDA 12 and 13 put the compiler, under site-packages.
NVRTC_FOLDERS = ("nvidia/cuda_nvrtc/lib", "nvidia/cu13/lib")
NVRTC_FILES = ("libnvrtc.so.[0-9]*", "libnvrtc-builtins.so.[0-9]*")


class Device(NamedTuple):
    """A device, or a family of which none was found."""

    name: str
    """What `device=` takes, such as `cuda:0`."""
    description: str
    problem: str | None
    """Why it cannot be used and what to install, or `None` if it can be."""


def devices() -> list[Device]:
    """Lists every device without opening any."""
    load_nvrtc()
    return [Device(*row) for row in _native.survey()]


@functools.cache
def load_nvrtc() -> None:
    """Loads the libraries of the extra `[cuda]`.

    The prover asks the system for NVRTC by its bare name, and so gets these. It still
    picks the version that suits the driver, and `PROOFMILL_NVRTC` still comes first.
    """
    for folder in NVRTC_FOLDERS:
        installed = (Path(root, folder) for root in sys.path)
        found = next((path for path in installed if path.is_dir()), None)
        for pattern in NVRTC_FILES:
            for library in found.glob(pattern) if found else ():
                try:
                    ctypes.CDLL(str(library))
                except OSError as error:
                    log.warning("%s; install the extra [cuda] again", error)


def choose(names: str | None, memory: int | None) -> _native.Devices:
    """The devices `names`, or else those of `PROOFMILL_DEVICE`, or else `auto`."""
    names = names or os.environ.get("PROOFMILL_DEVICE") or "auto"
    return _shared(names, None if memory is None else positive("memory", memory))


@functools.cache
def _shared(names: str, memory: int | None) -> _native.Devices:
    """One value for each choice, so that its users share memory pools and kernels."""
    _native.forward_log()
    if names != "cpu":
        load_nvrtc()
    return _native.Devices(names, memory)
