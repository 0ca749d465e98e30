"""What a shard reads of a key, and what the driver makes of its sums. No Ray is needed."""

import json
import re
import struct
from pathlib import Path

import numpy as np
import pytest

import proofmill
from proofmill import _native, to_limbs
from reference import outside_subgroup
from support import (
    CUBE,
    DEVICES,
    assert_snarkjs_accepts,
    cube_witness,
    sections,
    write_sections,
)

CPU = _native.Devices("cpu", None)


def all_sums(key, witness, count, devices=CPU):
    shards = (_native.Shard(key, devices, index, count) for index in range(count))
    return [shard.sums(witness.ravel()) for shard in shards]


def assemble(key, witness, sums):
    signals = key.public_signals(witness.ravel())
    proof = key.assemble(("signals", signals.encode()), sums)
    return json.loads(proof), json.loads(signals)


def test_any_number_of_shards_makes_a_proof(mix):
    key, witness = _native.Key(str(mix.key), False), mix.witness(1)
    proofs = [assemble(key, witness, all_sums(key, witness, n)) for n in (1, 2, 7)]
    card = _native.Devices(DEVICES[1], None)
    sums = all_sums(key, witness, 3, card)
    proofs += [assemble(key, witness, sums), assemble(key, witness, sums)]
    assert proofs[-1] != proofs[-2]
    assert_snarkjs_accepts(mix.verification_key, proofs)


def test_shards_may_outnumber_the_points(bls_cube):
    key, witness = _native.Key(str(bls_cube.key), False), cube_witness(3)
    proof = assemble(key, witness, all_sums(key, witness, 11))
    assert_snarkjs_accepts(bls_cube.verification_key, [proof])


def test_the_driver_trusts_no_sum(bls_cube):
    key, witness = _native.Key(str(bls_cube.key), False), cube_witness(3)
    first, second = all_sums(key, witness, 2)
    for point, words in [
        (outside_subgroup(), "is not in the subgroup"),
        (to_limbs([1, 1], 6), "is not on the curve"),
        (to_limbs([2**384 - 1, 1], 6), "has a coordinate"),
    ]:
        for start in 0, 12:
            damaged = second.copy()
            damaged[start : start + 12] = point.ravel()
            with pytest.raises(proofmill.ClusterError, match=f"shard 1 {words}"):
                assemble(key, witness, [first, damaged])
    damaged = second.copy()
    damaged[-6] ^= np.uint64(1)
    for sums in [first, damaged], [first, second[1:]]:
        with pytest.raises(proofmill.ClusterError, match="shard 1"):
            assemble(key, witness, sums)
    for sums in [first], [first, first], []:
        with pytest.raises(proofmill.WitnessError, match="a worker is faulty"):
            assemble(key, witness, sums)


def resident_bytes(path):
    maps = Path("/proc/self/smaps").read_text()
    sizes = re.findall(rf"{re.escape(str(path))}\n(?:.*\n)*?Rss: +(\d+) kB", maps)
    assert sizes
    return 1024 * sum(map(int, sizes))


def test_a_shard_maps_only_its_range_and_the_driver_no_list(tmp_path):
    """The cube's key, widened by unused wires whose points are the identity."""
    wires, count = 2**20, 8
    data = (CUBE / "circuit.zkey").read_bytes()
    lengths = {5: 64 * wires, 6: 64 * wires, 7: 128 * wires, 8: 64 * (wires - 3)}
    parts = []
    for number, contents in sections(data):
        if number == 2:
            contents = contents[:72] + struct.pack("<I", wires) + contents[76:]
        parts.append((number, contents, lengths.get(number, len(contents))))
    paths = [write_sections(tmp_path / name, data[:8], parts) for name in "ab"]
    driver, worker = (_native.Key(str(path), False) for path in paths)
    witness = np.tile(to_limbs(1), (wires, 1))
    witness[:5] = cube_witness(3)
    share = sum(lengths.values()) // count
    # The system maps up to a huge page around each byte that is read.
    slack = 8 * (2 << 20)

    _native.Shard(worker, CPU, 3, count).sums(witness.ravel())
    assert share // 2 < resident_bytes(paths[1]) < share + 2 * slack
    assert assemble(driver, witness, all_sums(worker, witness, count))[1] == ["35", "5"]
    assert resident_bytes(paths[0]) < slack
