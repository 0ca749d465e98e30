"""A real Ray cluster on this machine, whose nodes can be stopped and killed."""

import os
import signal
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest
import ray

from support import require_isolation

ADDRESS = "127.0.0.2:6379"
SETTINGS = {
    # So that a lost node is noticed in two seconds instead of twenty.
    "RAY_health_check_initial_delay_ms": "0",
    "RAY_health_check_period_ms": "400",
    "RAY_ADDRESS": ADDRESS,
}


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Node:
    """`ray start`, in a session that holds all the node's processes and no others."""

    def __init__(self, ip, gpus, *words):
        require_isolation()
        self.ip = ip
        command = ["ray", "start", "--block", f"--node-ip-address={ip}", *words]
        command += [
            "--num-cpus=1",
            f"--num-gpus={gpus}",
            f"--object-store-memory={10**8}",
        ]
        self.process = subprocess.Popen(
            command, start_new_session=True, stdout=subprocess.DEVNULL
        )

    def pids(self):
        for entry in Path("/proc").glob("[0-9]*"):
            with suppress(ProcessLookupError):
                if os.getsid(int(entry.name)) == self.process.pid:
                    yield int(entry.name)

    def kill(self):
        # All stop first, so that none can report the death of another.
        for number in signal.SIGSTOP, signal.SIGKILL:
            for pid in self.pids():
                with suppress(ProcessLookupError):
                    os.kill(pid, number)
        self.process.wait()


@contextmanager
def two_nodes():
    """A head with one GPU and a node with two. Ray only counts them, so none need exist."""
    require_isolation()
    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory())
        # Without this file, Ray asks the metadata services of three clouds where it is.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        environment = stack.enter_context(pytest.MonkeyPatch.context())
        for name, value in (SETTINGS | {"HOME": home, "RAY_TMPDIR": home}).items():
            environment.setenv(name, value)

        head = Node("127.0.0.2", 1, "--head", "--include-dashboard=false")
        stack.callback(head.kill)
        wait_until(Path(home, "ray/ray_current_cluster").exists)
        other = Node("127.0.0.3", 2, f"--address={ADDRESS}")
        stack.callback(other.kill)
        with ray.init(ADDRESS):
            wait_until(lambda: len(ray.nodes()) == 2)
        yield head, other
