"""Holding a sample to its limits on memory and disk, and noticing a disk that fills up."""

import asyncio
import concurrent.futures
import contextlib
import os
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import anyio.to_thread
import psutil

from mcpmark_inspect.core.errors import HarnessFault, Incident, LimitReached
from mcpmark_inspect.host.census import CENSUS
from mcpmark_inspect.host.scratch import Folders
from mcpmark_inspect.sandbox.supervisor import Supervisor
from mcpmark_inspect.services import Footprint

_MIB = 2**20
# A write that fails gives its space back at once, so a disk counts as full a little before it is.
_LEAST_FREE_BYTES = 32 * _MIB
_FASTEST_WRITING = 4096 * _MIB
_LONGEST_PAUSE = 0.25
# Measuring a sample is dear, so it is never done for a smaller fall in what the machine has free.
_STEP_BYTES = 32 * _MIB
_HALT_SECONDS = 0.25
_MEND = "Free some space, or set TMPDIR to a larger disk."


class UsageWatch:
    """Watches one sample from a thread, which goes on looking while the event loop is busy.

    Args:
        folders: What is written in them counts, and so does each process that works in them.
        limits: What the sample may use.
        needs: What right work may take. A disk with less room is no limit of the sample's own.
        supervisors: They are halted when the sample goes past a limit.
    """

    def __init__(
        self, folders: Folders, limits: Footprint, needs: Footprint, supervisors: Sequence[Supervisor]
    ) -> None:
        self._folders, self._limits, self._supervisors = folders, limits, supervisors
        self._needs = needs
        self._was_full = self._was_ever_full = self._was_too_small = False
        self._full_message = f"The disk of {folders.path} is full, or was during this sample."
        self._since = self._forgiven = 0
        self._largest: psutil.Process | None = None
        self._stopped = threading.Event()
        self._thread: threading.Thread | None = None

    def start(self) -> None:
        """Count what is written from now on."""
        self._since = time.time_ns()
        self._memory = _Headroom(self._limits.memory - self._needs.memory)
        self._disk = _Headroom(self._limits.disk)
        self._thread = threading.Thread(target=self._watch, args=[asyncio.get_running_loop()], daemon=True)
        self._thread.start()

    async def stop(self) -> None:
        """End the thread, after any halt that is under way."""
        self._stopped.set()
        if self._thread:
            await anyio.to_thread.run_sync(self._thread.join)

    def check_disk(self) -> None:
        """Raise `Incident` if the disk is full, or has been since the last check."""
        self._free_disk()
        was_full, self._was_full = self._was_full, False
        if was_full:
            raise Incident(self._full_message, _MEND)

    def probe_disk(self) -> None:
        """`check_disk`, with a trial write that also meets a quota. It blocks."""
        if self._was_too_small:
            raise HarnessFault(f"{self._full_message} {_MEND}")
        try:
            with tempfile.TemporaryFile(dir=self._folders.path, buffering=0) as file:
                file.write(bytes(4096))
        except OSError:
            self._was_full = True
        self.check_disk()

    @contextlib.contextmanager
    def naming_a_full_disk(self) -> Iterator[None]:
        """Name a full disk as the cause of an exception, as few of the errors that it leads to do."""
        try:
            yield
        except Exception as error:
            self._free_disk()
            if self._was_ever_full and self._full_message not in str(error):
                raise HarnessFault(f"{self._full_message} {_MEND}\nWhat went wrong: {error}") from error
            raise

    def _watch(self, loop: asyncio.AbstractEventLoop) -> None:
        # If the folder is gone, `check_disk` says so.
        with contextlib.suppress(OSError):
            while True:
                disk, memory = self._free_disk(), psutil.virtual_memory().available
                if excess := self._disk_excess(disk) or self._memory_excess(memory):
                    self._enforce(excess, loop)
                if self._stopped.wait(_pause(min(disk, memory))):
                    return

    async def _halt(self, excess: Incident) -> None:
        await asyncio.gather(*(supervisor.halt(excess) for supervisor in self._supervisors))

    def _enforce(self, excess: Incident, loop: asyncio.AbstractEventLoop) -> None:
        halting = asyncio.run_coroutine_threadsafe(self._halt(excess), loop)
        # What a halt does not end at once, such as a verifier, would go on growing.
        if largest := self._largest:
            concurrent.futures.wait([halting], timeout=_HALT_SECONDS)
            with contextlib.suppress(psutil.Error):
                largest.kill()
        self._largest = None
        halting.result()
        # Not all is given back, and the model must be able to go on.
        self._forgiven = _written(self._folders.in_use(), self._since)

    def _free_disk(self) -> int:
        disk = os.statvfs(self._folders.path)
        free = disk.f_bavail * disk.f_frsize
        if free < _LEAST_FREE_BYTES or (disk.f_files and not disk.f_favail):
            self._was_full = self._was_ever_full = True
        return free

    def _disk_excess(self, free: int) -> Incident | None:
        if not self._disk.may_be_used_up(free):
            return None
        # Never more than is left, so that any number of runaway samples leave room for the others.
        limit = min(self._limits.disk, max(free, _LEAST_FREE_BYTES))
        written = _written(self._folders.in_use(), self._since)
        self._disk.measured(limit - written)
        if written <= max(limit, self._forgiven + _STEP_BYTES):
            return None
        # The rest of what it needs is its first state.
        self._was_too_small |= written <= min(self._needs.disk // 2, self._limits.disk)
        return LimitReached(f"The sample wrote more than its limit of {limit // _MIB} MiB to disk.")

    def _process_ids(self) -> set[int | None]:
        """The processes that count wherever they work."""
        return {supervisor.connection.process_id for supervisor in self._supervisors}

    def _memory_excess(self, free: int) -> Incident | None:
        is_due = self._memory.may_be_used_up(free)
        # A census that another sample took costs this one next to nothing, and puts off its own.
        if CENSUS.taken_at <= self._memory.measured_at:
            if not is_due:
                return None
            CENSUS.take()
        sizes = CENSUS.private_memory(self._folders.in_use(), self._process_ids())
        self._memory.measured(self._limits.memory - sum(sizes.values()))
        if sum(sizes.values()) <= self._limits.memory:
            return None
        self._largest = max(sizes, key=sizes.__getitem__)
        return LimitReached(
            f"The sample used more than its limit of {self._limits.memory // _MIB} MiB of memory."
        )


class _Headroom:
    """How much more memory or disk a sample may take. It cannot take more than the machine loses."""

    def __init__(self, left: int) -> None:
        self.measured_at = time.monotonic()
        self._left, self._free, self._lost = left, 0, 0

    def measured(self, left: int) -> None:
        self.measured_at, self._left, self._lost = time.monotonic(), left, 0

    def may_be_used_up(self, free: int) -> bool:
        """Note what the machine has free, and tell whether it is time to measure the sample."""
        self._lost += max(self._free - free, 0)
        self._free = free
        # A quarter, as what others give back hides a part of what this sample takes.
        return self._lost >= max(min(self._left, free) // 4, _STEP_BYTES)


def _pause(free: int) -> float:
    """Seconds in which a sample cannot use up what the machine has free."""
    return min(max(free, _LEAST_FREE_BYTES) / _FASTEST_WRITING, _LONGEST_PAUSE)


def _written(folders: Sequence[Path], since: int) -> int:
    """The size of the files that have changed since a time."""
    total, left = 0, list(map(str, folders))
    while left:
        with contextlib.suppress(OSError), os.scandir(left.pop()) as entries:
            for entry in entries:
                with contextlib.suppress(OSError):
                    if entry.is_dir(follow_symlinks=False):
                        left.append(entry.path)
                    elif (status := entry.stat(follow_symlinks=False)).st_ctime_ns >= since:
                        total += status.st_blocks * 512
    return total
