"""Process groups that die with their owner, even when that is killed."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Sequence
from subprocess import DEVNULL, PIPE
from typing import Any


class GuardedProcess(subprocess.Popen[bytes]):
    """A process in a group of its own, beside a shell that kills the group when its input from us ends.

    A thread in the process could not do that while compiled code holds the interpreter's lock.
    """

    def __init__(self, command: Sequence[str], **options: Any) -> None:
        super().__init__(command, stdin=DEVNULL, process_group=0, **options)
        guard = ["/bin/sh", "-c", "read line; kill -KILL 0"]
        self._guard = subprocess.Popen(
            guard, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, process_group=self.pid
        )

    def kill_group(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)
        self.wait()
        self._guard.communicate()
