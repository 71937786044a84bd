"""What the machine spends."""

import contextlib

import psutil


def busy_seconds() -> float:
    """Of the whole machine, as a jail's processes are not counted among this one's children."""
    times = psutil.cpu_times()
    return times.user + times.nice + times.system


def memory_of(processes: list[psutil.Process]) -> int:
    """Shared pages are split among the processes that have them, where the system can tell."""
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            memory = process.memory_full_info()
            total += getattr(memory, "pss", memory.uss)
    return total
