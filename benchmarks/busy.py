"""Keeps one core busy, as other work on a real machine would."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def busy_core() -> Iterator[None]:
    # The child watches its parent, so that it does not outlive a run that is killed.
    spin = "import os, sys\nwhile os.getppid() == int(sys.argv[1]): sum(range(100_000))"
    with subprocess.Popen([sys.executable, "-c", spin, str(os.getpid())]) as child:
        try:
            yield
        finally:
            child.kill()
