"""`proofmill.cluster` on two nodes. The last test takes one of them away."""

import json
import os
import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
import pytest
import ray

import proofmill
from nodes import ADDRESS, two_nodes, wait_until
from proofmill import from_limbs, to_limbs
from proofmill.cluster import Cluster, ProverPool, ShardedBases, ShardedProver
from reference import msm_case
from support import (
    CUBE,
    REPOSITORY,
    Circuit,
    assert_snarkjs_accepts,
    cube_witness,
    python_examples,
    run,
    write_wtns,
)

BASES, SCALARS, SUM = msm_case("bn254", "G1", 100)


@pytest.fixture(scope="module")
def nodes():
    with two_nodes() as nodes:
        yield nodes


@pytest.fixture(scope="module")
def cluster(nodes):
    with Cluster(ADDRESS) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def pool(cluster, mix):
    return ProverPool(cluster, mix.key)


@pytest.fixture(scope="module")
def sharded(cluster, mix):
    return ShardedProver(cluster, mix.key)


@pytest.fixture(scope="module")
def bases(cluster, tmp_path_factory):
    path = tmp_path_factory.mktemp("bases") / "bases.npy"
    np.save(path, BASES)
    return ShardedBases(cluster, path)


def witness_files(mix, folder, count):
    return [write_wtns(folder / f"{n}.wtns", mix.witness(n)) for n in range(count)]


def read_proofs(outcomes):
    """Each outcome's proof, which must be for the salt that its witness is named after."""
    proofs = []
    for outcome in outcomes:
        assert outcome.error is None
        paths = outcome.proof_path, outcome.public_path
        proof, signals = (json.loads(path.read_text()) for path in paths)
        assert signals[1] == outcome.witness.stem
        proofs.append((proof, signals))
    return proofs


def describe_workers(loaded):
    def describe(resident, _):
        card = os.environ["CUDA_VISIBLE_DEVICES"]
        return ray.util.get_node_ip_address(), card, os.getpid(), id(resident)

    return loaded._team.gather(describe, [None] * 3)


# This needs free cards, so it comes before any test that uses `cluster`.
def test_the_manual_joins_a_cluster(nodes, tmp_path):
    (example,) = [code for code in python_examples("cluster.md") if "address" in code]
    shutil.copytree(REPOSITORY / "examples", tmp_path / "examples")
    output = run(sys.executable, "-c", example, cwd=tmp_path)
    assert "2 workers" in output and "['35', '5']" in output


def test_each_gpu_has_an_actor_that_keeps_the_key(pool, mix, tmp_path, capsys):
    before = describe_workers(pool)
    seats = sorted(worker[:2] for worker in before)
    assert seats == [("127.0.0.2", "0"), ("127.0.0.3", "0"), ("127.0.0.3", "1")]
    assert "GPU" not in ray.available_resources()

    stream = pool.prove_many(witness_files(mix, tmp_path, 20), tmp_path / "new/proofs")
    outcomes = [next(stream)]
    assert outcomes[0].proof_path.exists()
    assert len(list(tmp_path.glob("new/proofs/*.proof.json"))) < 20
    outcomes += stream
    assert len({outcome.witness for outcome in outcomes}) == 20
    assert "20/20" in capsys.readouterr().err
    assert_snarkjs_accepts(mix.verification_key, read_proofs(outcomes))
    assert describe_workers(pool) == before


@pytest.mark.parametrize("shared", [False, True])
def test_a_rerun_skips_only_proofs_of_the_same_signals(pool, mix, tmp_path, shared):
    def prove(**options):
        outcomes = pool.prove_many(
            files, tmp_path, shared=shared, progress=False, **options
        )
        return sorted(outcomes, key=lambda outcome: outcome.witness)

    files = witness_files(mix, tmp_path, 7)
    first = prove()
    kept = first[0].proof_path.read_bytes()
    shutil.copy(first[0].proof_path, first[1].proof_path)
    shutil.copy(first[0].public_path, first[1].public_path)
    shutil.copy(first[0].public_path, first[2].public_path)
    first[3].proof_path.write_bytes(b"")
    first[4].public_path.unlink()
    write_wtns(files[5], mix.generator.calculate({"seed": 8, "salt": 5}))

    contents = {path: path.read_bytes() for path in tmp_path.glob("*.json")}
    refused = prove()
    assert all("exists already" in str(outcome.error) for outcome in refused[1:6])
    assert contents == {path: path.read_bytes() for path in tmp_path.glob("*.json")}

    second = prove(overwrite=True)
    assert not any(outcome.skipped for outcome in first)
    assert [outcome.skipped for outcome in second] == [True, *[False] * 5, True]
    assert first[0].proof_path.read_bytes() == kept
    assert all(outcome.skipped for outcome in prove())
    verifier = proofmill.Verifier(mix.verification_key)
    assert all(
        verifier.verify(signals, proof) for proof, signals in read_proofs(second)
    )


def test_workers_prove_input_files_and_json_lines(cluster, mix, bls_cube, tmp_path):
    def prove(*files):
        outcomes = pool.prove_many(files, tmp_path / "out", progress=False)
        return sorted(outcomes, key=lambda outcome: outcome.proof_path)

    def inputs(salt):
        return json.dumps({"seed": 7, "salt": salt})

    lines = tmp_path / "a.jsonl"
    text = "\r\n".join([inputs(1), "", "{", *map(inputs, range(4, 10))])
    lines.write_text(text, encoding="utf-8-sig")
    (tmp_path / "1.json").write_text(inputs(1))
    with ProverPool(cluster, mix.key, mix.generator) as pool:
        proofs = read_proofs(
            prove(tmp_path / "1.json", *witness_files(mix, tmp_path, 1))
        )
        outcomes = prove(lines)
        assert [outcome.skipped for outcome in prove(lines)] == [True, False] + [
            True
        ] * 6

    assert [outcome.line for outcome in outcomes] == [1, *range(3, 10)]
    assert f"{lines}:3: is not valid JSON" in str(outcomes.pop(1).error)
    for outcome in outcomes:
        assert outcome.proof_path.name == f"a-{outcome.line}.proof.json"
        paths = outcome.proof_path, outcome.public_path
        proofs.append([json.loads(path.read_text()) for path in paths])
        assert proofs[-1][1][1] == str(outcome.line)
    assert_snarkjs_accepts(mix.verification_key, proofs)
    with pytest.raises(proofmill.MismatchError):
        ProverPool(cluster, mix.key, bls_cube.generator)


def test_a_pool_takes_a_key_of_plonk_and_shards_do_not(cluster, tmp_path):
    cube = Circuit.compile("cube", "bn128", tmp_path, "plonk")
    witness = write_wtns(tmp_path / "3.wtns", cube_witness(3))
    (outcome,) = ProverPool(cluster, cube.key).prove_many([witness], tmp_path / "out")
    paths = outcome.proof_path, outcome.public_path
    proof = [json.loads(path.read_text()) for path in paths]
    assert_snarkjs_accepts(cube.verification_key, [proof])
    with pytest.raises(proofmill.Error, match="only a Groth16 key"):
        ShardedProver(cluster, cube.key)


def test_shards_prove_from_inputs(sharded, mix, bls_cube):
    proof, signals = sharded.full_prove({"seed": 7, "salt": 4}, mix.generator)
    assert signals[1] == "4"
    assert proofmill.Verifier(mix.verification_key).verify(signals, proof)
    with pytest.raises(proofmill.MismatchError, match="bls12381, but bn128"):
        sharded.full_prove({"x": 3, "offset": 5}, bls_cube.generator)


def test_a_bad_witness_fails_alone(pool, mix, tmp_path):
    wrong = mix.witness(1)
    wrong[9] = to_limbs(9)
    expected = {
        write_wtns(tmp_path / "wrong.wtns", wrong): proofmill.WitnessError,
        CUBE / "witness.wtns": proofmill.MismatchError,
        tmp_path / "absent.wtns": proofmill.FileError,
        witness_files(mix, tmp_path, 1)[0]: type(None),
    }
    outcomes = list(pool.prove_many(expected, tmp_path / "out", progress=False))
    assert {outcome.witness: type(outcome.error) for outcome in outcomes} == expected
    assert all(o.witness.name in str(o.error) for o in outcomes if o.error)
    assert sorted(os.listdir(tmp_path / "out")) == ["0.proof.json", "0.public.json"]


def test_equal_names_get_their_folders(pool, mix, tmp_path):
    files = [tmp_path / name / "0.wtns" for name in "ab"]
    for file in files:
        file.parent.mkdir()
        witness_files(mix, file.parent, 1)
    names = {
        o.proof_path.name for o in pool.prove_many(files, tmp_path, progress=False)
    }
    assert names == {"a-0.proof.json", "b-0.proof.json"}
    assert list(pool.prove_many([], tmp_path, progress=False)) == []
    for witnesses in [files[0], files[0]], str(files[0]):
        with pytest.raises(proofmill.InputError):
            pool.prove_many(witnesses, tmp_path)
    with pytest.raises(proofmill.FileError, match="folder"):
        pool.prove_many(files, files[0])


def test_shards_make_one_proof(sharded, mix, tmp_path):
    witness = mix.witness(4)
    file = write_wtns(tmp_path / "4.wtns", witness)
    proofs = [sharded.prove(form) for form in (witness, file, file.read_bytes())]
    assert all(proof.public_signals[1] == "4" for proof in proofs)
    assert_snarkjs_accepts(mix.verification_key, proofs)
    with pytest.raises(proofmill.MismatchError):
        sharded.prove(witness[1:])
    witness[9] = to_limbs(9)
    with pytest.raises(proofmill.WitnessError):
        sharded.prove(witness)


def test_shards_make_one_sum(cluster, bases):
    assert len(bases) == 100 and from_limbs(bases.msm(SCALARS)) == SUM
    with pytest.raises(proofmill.ShapeError):
        bases.msm(SCALARS[1:])
    scalars = SCALARS.copy()
    scalars[77] = to_limbs(2**256 - 1)
    with pytest.raises(proofmill.RangeError, match="scalar 77 "):
        bases.msm(scalars)

    few, scalars, expected = msm_case("bls12-381", "G2", 2)
    with ShardedBases(cluster, few, curve="bls12-381") as in_g2:
        assert from_limbs(in_g2.msm(scalars)) == expected
    with pytest.raises(proofmill.ClusterError, match="closed"):
        in_g2.msm(scalars)


def test_what_cannot_be_had_is_refused(cluster, tmp_path):
    with pytest.raises(proofmill.ClusterError, match="room for 3 workers"):
        Cluster("auto", workers=4)
    with pytest.raises(proofmill.ClusterError, match="did not come free"):
        Cluster("auto", workers=1, timeout=0.2)
    with pytest.raises(proofmill.ClusterError, match="connected to Ray already"):
        Cluster()
    with pytest.raises(proofmill.InputError, match="Ray picks the cards"):
        Cluster("auto", device="cuda:1")
    with pytest.raises(proofmill.FileError, match="absent.zkey"):
        ProverPool(cluster, tmp_path / "absent.zkey")
    with pytest.raises(proofmill.FileError, match="npy"):
        ShardedBases(cluster, CUBE / "circuit.zkey")
    assert ray.is_initialized()


def test_a_node_with_another_key_is_named(nodes, cluster, mix, tmp_path, monkeypatch):
    """The file changes between the driver's reading and the worker's."""
    path = shutil.copy(mix.key, tmp_path / "circuit.zkey")
    put = ray.put

    def replace_then_put(value):
        os.replace(shutil.copy(CUBE / "circuit.zkey", tmp_path / "next"), path)
        return put(value)

    with Cluster("auto", workers=1, device="cpu") as small:
        monkeypatch.setattr(ray, "put", replace_then_put)
        with pytest.raises(proofmill.MismatchError, match=r"node 127\..*another key"):
            ProverPool(small, path)


def test_a_worker_does_not_come_back_with_other_bases(cluster, tmp_path):
    path, bases = tmp_path / "bases.npy", np.tile(BASES, (50, 1, 1))
    np.save(path, bases)
    with Cluster("auto", workers=1, device="cpu") as small:
        sharded = ShardedBases(small, path)
        assert not np.array_equal(bases[1], bases[2])
        bases[1] = bases[2]
        np.save(tmp_path / "next.npy", bases)
        os.replace(tmp_path / "next.npy", path)
        (pid,) = sharded._team.gather(lambda *_: os.getpid(), [None])
        os.kill(pid, signal.SIGKILL)
        with pytest.raises(proofmill.MismatchError, match="other bases"):
            sharded.msm(to_limbs([1] * len(bases)))


def test_a_worker_that_keeps_dying_ends_in_an_error(cluster, monkeypatch):
    monkeypatch.setattr("proofmill.cluster._team.MOST_RESTARTS", 1)
    with Cluster("auto", workers=1, device="cpu") as small:
        bases = ShardedBases(small, BASES)
        with pytest.raises(proofmill.ClusterError, match="could not finish"):
            bases._team.gather(lambda *_: os._exit(1), [None])


def test_a_worker_whose_device_fails_starts_afresh(nodes, cluster, tmp_path):
    def fail_once(_, marker):
        if not marker.exists():
            marker.write_text(str(os.getpid()))
            raise proofmill.DeviceError("the card has failed")
        return os.getpid()

    with Cluster("auto", workers=1, device="cpu") as small:
        (pid,) = ShardedBases(small, BASES)._team.gather(fail_once, [tmp_path / "pid"])
    assert pid != int((tmp_path / "pid").read_text())


def test_the_others_prove_for_a_worker_that_cannot_reload(cluster, mix, tmp_path):
    key, files = shutil.copy(mix.key, tmp_path), witness_files(mix, tmp_path, 20)
    with ProverPool(cluster, key) as pool:
        first, *others = (pid for _, _, pid, _ in describe_workers(pool))
        os.remove(key)
        os.kill(first, signal.SIGKILL)
        outcomes = list(pool.prove_many(files, tmp_path / "some", progress=False))
        assert sorted(outcome.witness for outcome in outcomes) == sorted(files)
        read_proofs(outcomes)

        for pid in others:
            os.kill(pid, signal.SIGKILL)
        with pytest.raises(proofmill.FileError, match="on the node"):
            list(pool.prove_many(files, tmp_path / "none", progress=False))


@pytest.mark.parametrize("victim", ["worker", "node"])
def test_no_work_is_lost_with_a_killed(
    victim, nodes, pool, sharded, bases, mix, tmp_path
):
    """One worker of each kind is frozen until the kill, so calls are surely in flight."""
    _, node = nodes
    frozen = [
        next(pid for ip, _, pid, _ in describe_workers(loaded) if ip == node.ip)
        for loaded in (pool, sharded, bases)
    ]
    assert set(frozen) <= set(node.pids())
    for pid in frozen:
        os.kill(pid, signal.SIGSTOP)

    files, outcomes = witness_files(mix, tmp_path, 24), []
    with ThreadPoolExecutor() as threads:
        stream = pool.prove_many(files, tmp_path, progress=False)
        jobs = [
            threads.submit(sharded.prove, mix.witness(24)),
            threads.submit(bases.msm, SCALARS),
            threads.submit(outcomes.extend, stream),
        ]
        try:
            wait_until(lambda: len(outcomes) >= 12)
            assert not wait(jobs, timeout=0).done
        finally:
            if victim == "node":
                node.kill()
            for pid in frozen if victim == "worker" else ():
                os.kill(pid, signal.SIGKILL)
        proof, total, _ = (job.result() for job in jobs)

    assert sorted(outcome.witness for outcome in outcomes) == sorted(files)
    assert_snarkjs_accepts(mix.verification_key, [proof, *read_proofs(outcomes)])
    assert from_limbs(total) == SUM
    seats = {worker[:2] for worker in describe_workers(sharded)}
    assert len(seats) == {"worker": 3, "node": 1}[victim]
    assert (
        sum(node["Alive"] for node in ray.nodes()) == {"worker": 2, "node": 1}[victim]
    )
