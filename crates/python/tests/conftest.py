import os

import pytest

from support import Circuit

# Ray runs its workers at a low priority, so on a busy machine they would hardly run.
os.environ["RAY_worker_niceness"] = "0"


@pytest.fixture(scope="session")
def mix(tmp_path_factory):
    return Circuit.compile("long_rows", "bn128", tmp_path_factory.mktemp("mix"))


@pytest.fixture(scope="session")
def bls_cube(tmp_path_factory):
    return Circuit.compile("cube", "bls12381", tmp_path_factory.mktemp("bls_cube"))
