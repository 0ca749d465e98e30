"""Proving on several GPUs or machines, through Ray. It needs the extra `[cluster]`.

Workers see the witness, so use only machines and networks that you would trust with it.
"""

try:
    from ._cluster import Cluster
    from ._pool import Outcome, ProverPool
    from ._sharded import ShardedBases, ShardedProver
except ModuleNotFoundError as error:
    error.msg += (
        "; proofmill.cluster needs proofmill installed with the extra [cluster]"
    )
    raise

__all__ = ["Cluster", "Outcome", "ProverPool", "ShardedBases", "ShardedProver"]
