"""The list of the machine's processes, from which each sample's memory is read."""

import contextlib
import math
import os
import threading
import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import psutil


class _Entry(NamedTuple):
    process: psutil.Process
    parent_id: int
    folder: str
    """Where it works, with a closing slash. It is empty for another user's process."""


class Census:
    """The processes as last listed. Listing them is dear, so all samples share one census."""

    def __init__(self) -> None:
        self.taken_at = -math.inf
        self._entries: list[_Entry] = []
        self._lock = threading.Lock()

    def take(self) -> None:
        """List the processes anew, or wait for the thread that is doing so."""
        last = self.taken_at
        with self._lock:
            if self.taken_at == last:
                # In a container, this process works in a sample's folder, and is every sample's ancestor.
                entries = map(_entry, set(psutil.pids()) - {os.getpid()})
                self._entries, self.taken_at = list(filter(None, entries)), time.monotonic()

    def private_memory(
        self, folders: Sequence[Path], ids: Collection[int | None]
    ) -> dict[psutil.Process, int]:
        """Measure the processes that have these ids or work in these folders, and their descendants."""
        children, left = defaultdict(list), []
        inside = tuple(f"{folder}/" for folder in folders)
        for process, parent_id, folder in self._entries:
            children[parent_id].append(process)
            # A forked server and a database are no children of the server's command.
            if process.pid in ids or folder.startswith(inside):
                left.append(process)
        sizes = {}
        while left:
            process = left.pop()
            left += children.pop(process.pid, [])
            with contextlib.suppress(psutil.Error):
                memory = process.memory_info()
                sizes[process] = memory.rss - getattr(memory, "shared", 0)
        return sizes


def _entry(process_id: int) -> _Entry | None:
    try:
        process = psutil.Process(process_id)
        entry = _Entry(process, process.ppid(), "")
    except psutil.Error:
        return None
    with contextlib.suppress(psutil.Error):
        return entry._replace(folder=f"{process.cwd()}/")
    return entry


CENSUS = Census()
