"""The CPU time of this process and of all that it starts, whatever else the machine does."""

import ctypes
import os
import platform
import struct
import sys
from collections.abc import Callable

_PERF_EVENT_OPEN = {"x86_64": 298, "aarch64": 241}
_SOFTWARE, _TASK_CLOCK, _CLOSE_ON_EXEC = 1, 1, 8
# An ordinary user must exclude the kernel, but the task clock counts its time all the same.
_INHERIT, _EXCLUDE_KERNEL = 1 << 1, 1 << 5


def tree_clock() -> Callable[[], float] | None:
    """Start counting the seconds of this thread and its later descendants, or `None` if the system refuses.

    Unlike `getrusage`, Linux's task clock counts processes that still run, and those that nobody waits for.
    """
    if sys.platform != "linux" or platform.machine() not in _PERF_EVENT_OPEN:
        return None
    event = struct.pack("IIQ24xQ16x", _SOFTWARE, 64, _TASK_CLOCK, _INHERIT | _EXCLUDE_KERNEL)
    this_thread, any_core, no_group = 0, -1, -1
    numbers = map(ctypes.c_long, (this_thread, any_core, no_group, _CLOSE_ON_EXEC))
    counter = ctypes.CDLL(None).syscall(_PERF_EVENT_OPEN[platform.machine()], event, *numbers)
    return None if counter < 0 else lambda: int.from_bytes(os.read(counter, 8), sys.byteorder) / 1e9
