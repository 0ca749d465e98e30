"""From what users pass to what the extension module takes."""

import json
import operator
import os
import sys
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from ._arrays import Limbs, flat, scalar_count
from ._errors import FileError, InputError

StrPath: TypeAlias = str | os.PathLike[str]
File: TypeAlias = StrPath | bytes | bytearray | memoryview
"""A path, or the contents of the file."""
Json: TypeAlias = Mapping[str, Any] | Sequence[Any] | os.PathLike[str] | bytes
"""A value, the text of one as bytes, or a `Path`."""
Witness: TypeAlias = File | Limbs
Source: TypeAlias = str | tuple[str, bytes]


def file_source(file: File, name: str) -> Source:
    if isinstance(file, bytes | bytearray | memoryview):
        return name, bytes(file)
    if isinstance(file, str | os.PathLike):
        return os.fsdecode(file)
    raise InputError(f"{name} must be a path or bytes, not {type(file).__name__}")


def read_file(path: StrPath) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise FileError(
            f"{path}: cannot be read: {cause}; check the path and its permissions"
        ) from None


def json_source(value: Json, name: str) -> Source:
    if isinstance(value, str):
        # Such values often come from a request, whose sender must not name files.
        raise InputError(
            f"{name} must not be a str; give a pathlib.Path for a file, "
            "or bytes for JSON text"
        )
    if isinstance(value, bytes | bytearray | memoryview | os.PathLike):
        return file_source(value, name)
    try:
        return name, json.dumps(value, default=_plain).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{name} cannot be written as JSON: {error}") from None


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.integer | np.bool_):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"it holds a {type(value).__name__}; use integers or strings")


def witness_source(witness: Witness) -> Source | Limbs:
    if isinstance(witness, str | os.PathLike | bytes | bytearray | memoryview):
        return file_source(witness, "the witness")
    scalar_count(witness, "the witness")
    return flat(witness)


def positive(name: str, number: int) -> int:
    """`number` as a count that any machine word holds."""
    if not isinstance(number, int | np.integer) or not 0 < number <= sys.maxsize:
        raise InputError(f"{name} must be a whole number above zero, not {number!r}")
    return operator.index(number)
