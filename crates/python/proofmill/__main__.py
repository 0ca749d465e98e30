"""The `proofmill` command."""

import signal
import sys

from . import _native
from ._devices import load_nvrtc


def main() -> int:
    """Runs the command line, and gives its exit status."""
    # Python's own handler only sets a flag, which nothing would read until the end.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    load_nvrtc()
    return _native.run_command(["proofmill", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
