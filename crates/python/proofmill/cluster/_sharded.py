"""One huge proof or MSM: every worker holds one range of the points."""

import hashlib
import os
from functools import cache, partial
from itertools import pairwise

import numpy as np
import ray

from .. import _native
from .._arguments import Json, StrPath, Witness, read_file, witness_source
from .._arrays import Group, Limbs, check_scalars, flat, group_of, to_limbs
from .._errors import ClusterError, FileError, InputError, MismatchError
from .._operations import msm
from .._proofs import Proof, WitnessGenerator, parse_proof
from ._cluster import Cluster, ray_errors
from ._team import KeyFile, Loaded, Team

BASES_HASHED_AT_ONCE = 1 << 16


class ShardedProver(Loaded):
    """A key whose points are divided equally among the workers.

    Each node must have the file at the same path, and maps only its own ranges. Workers
    get the whole witness. This process checks their sums, blinds them and verifies.
    """

    def __init__(self, cluster: Cluster, key: StrPath) -> None:
        file, self._key = KeyFile.on_driver(key)
        self._count = cluster.workers
        loaders = [
            partial(_load_shard, file, index, self._count)
            for index in range(self._count)
        ]
        self._team = Team(cluster, loaders)

    def prove(self, witness: Witness) -> Proof:
        """Proves a `.wtns` file, or an array of shape (wires, 4), and verifies."""
        self._team.check_open()
        source = witness_source(witness)
        if isinstance(source, str):
            source = source, read_file(source)
        signals = cache(partial(self._key.public_signals, source))
        with ray_errors():
            copies = [ray.put(source)] * self._count
        sums = self._team.gather(_sum_shard, copies, meanwhile=signals)
        parts = [flat(part) for part in sums]
        proof = self._key.assemble(("the signals", signals().encode()), parts)
        return parse_proof(proof, signals())

    def full_prove(self, inputs: Json, generator: WitnessGenerator) -> Proof:
        """Calculates the witness for `inputs` in this process, and proves it."""
        self._team.check_open()
        # An array does not say which curve it is for.
        self._key.with_generator(generator._generator)
        return self.prove(generator.calculate(inputs))


def _load_shard(
    file: KeyFile, index: int, count: int, devices: _native.Devices
) -> _native.Shard:
    return _native.Shard(file.open(), devices, index, count)


def _sum_shard(shard: _native.Shard, witness: tuple[str, bytes] | Limbs) -> Limbs:
    return shard.sums(flat(witness) if isinstance(witness, np.ndarray) else witness)


class ShardedBases(Loaded):
    """Bases divided equally among the workers, for many sums.

    `bases` is an array as for `proofmill.Bases`, or the path of a `.npy` file of one.
    Each node must have that file at the same path, and reads only its own range of it.
    """

    def __init__(
        self,
        cluster: Cluster,
        bases: Limbs | StrPath,
        *,
        curve: str = "bn254",
        check_subgroup: bool = True,
    ) -> None:
        path = None
        if isinstance(bases, str | os.PathLike):
            path = os.path.abspath(bases)
            bases = _map_array(path)
        self._group, self._count = group_of(bases, curve), len(bases)
        count = cluster.workers
        bounds = [self._count * index // count for index in range(count + 1)]
        self._ranges = [slice(start, stop) for start, stop in pairwise(bounds)]
        loaders = [
            partial(
                _load_bases,
                self._group,
                bases[own] if path is None else (path, own, _fingerprint(bases, own)),
                check_subgroup,
                own.start,
            )
            for own in self._ranges
        ]
        self._team = Team(cluster, loaders)

    def __len__(self) -> int:
        return self._count

    def msm(self, scalars: Limbs) -> Limbs:
        """The point Σ `scalars[i]` · `bases[i]`. A worker sees only its own scalars."""
        check_scalars(scalars, self._count)
        sums = self._team.gather(_sum_bases, [scalars[own] for own in self._ranges])
        points = np.reshape(sums, (len(sums), *self._group.point_shape))
        try:
            ones = to_limbs([1] * len(points))
            return msm(points, ones, curve=self._group.curve, device="cpu")
        except InputError:
            raise ClusterError(
                "a worker's sum is not in the group; a worker or the network is "
                "faulty, or an unchecked base is outside the subgroup"
            ) from None


def _map_array(path: str) -> Limbs:
    try:
        array: Limbs = np.lib.format.open_memmap(path, mode="r")
    except (OSError, ValueError, EOFError) as error:
        raise FileError(
            f"{path}: cannot be read as a .npy file: {error}; write it with numpy.save"
        ) from None
    return array


def _fingerprint(bases: Limbs, own: slice) -> bytes:
    """A hash of a whole range, since nothing verifies an MSM."""
    digest, points = hashlib.sha256(len(bases).to_bytes(8, "little")), bases[own]
    for start in range(0, len(points), BASES_HASHED_AT_ONCE):
        digest.update(flat(points[start : start + BASES_HASHED_AT_ONCE]).data)
    return digest.digest()


def _load_bases(
    group: Group,
    bases: Limbs | tuple[str, slice, bytes],
    check_subgroup: bool,
    first: int,
    devices: _native.Devices,
) -> _native.Bases:
    if isinstance(bases, tuple):
        path, own, fingerprint = bases
        whole = _map_array(path)
        if (
            group_of(whole, group.curve) != group
            or _fingerprint(whole, own) != fingerprint
        ):
            raise MismatchError(
                f"{path}: holds other bases than the driver's; copy it to every node"
            )
        bases = whole[own]
    return _native.Bases(group, flat(bases), devices, check_subgroup, first)


def _sum_bases(bases: _native.Bases, scalars: Limbs) -> Limbs:
    return bases.msm(flat(scalars))
