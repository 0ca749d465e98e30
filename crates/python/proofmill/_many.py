"""Proving a series of inputs on a few threads, for any protocol."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from ._arguments import Json, Source, json_source
from ._errors import Error, InputError

Proof = TypeVar("Proof")


def prove_many(
    inputs: Iterable[Json], prove: Callable[[Source], Proof], count: int
) -> Iterator[Proof | Error]:
    """The outcome for each of `inputs` in order, from `count` threads."""
    if isinstance(inputs, Mapping | str | bytes | os.PathLike):
        raise InputError("give a list of inputs, or call full_prove for one")
    return _outcomes(iter(inputs), prove, count)


def _outcomes(
    inputs: Iterator[Json], prove: Callable[[Source], Proof], count: int
) -> Iterator[Proof | Error]:
    def outcome(source: Source | Error) -> Proof | Error:
        if isinstance(source, Error):
            return source
        try:
            return prove(source)
        except Error as error:
            return error

    threads = ThreadPoolExecutor(count)
    pending: deque[Future[Proof | Error]] = deque()
    try:
        for index, each in enumerate(inputs):
            # Read now, since the caller may reuse one dict for all the inputs.
            pending.append(threads.submit(outcome, _source_or_error(each, index)))
            # With twice as many as there are threads, one slow job idles none.
            while pending and (pending[0].done() or len(pending) >= 2 * count):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        threads.shutdown(cancel_futures=True)


def _source_or_error(inputs: Json, index: int) -> Source | Error:
    try:
        return json_source(inputs, f"inputs[{index}]")
    except Error as error:
        return error
