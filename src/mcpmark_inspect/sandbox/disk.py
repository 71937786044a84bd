"""Noticing that a sample's disk was full, even if the space has come back since."""

import asyncio
import contextlib
import contextvars
import os
from collections.abc import Iterator
from pathlib import Path

from mcpmark_inspect.errors import HarnessFault

_LEAST_FREE_BYTES = 2**20
_POLL_SECONDS = 0.1
# As the C library and SQLite put it.
_COMPLAINTS = ("no space left on device", "disk quota exceeded", "database or disk is full")


class DiskWatch:
    """It looks, and also listens: a write that fails often gives its space back before anyone can look."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._was_full = False
        self._model_has_complained = False
        self._polling: asyncio.Task[None] | None = None

    def start(self) -> None:
        self.probe()
        self._polling = asyncio.create_task(self._poll(), context=contextvars.Context())

    def stop(self) -> None:
        if self._polling:
            self._polling.cancel()

    def hear_model(self, text: str) -> None:
        """Errors and verifiers quote the model, which must not be able to talk itself out of a fail."""
        self._model_has_complained |= _complains(text)

    def hear_error(self, text: str) -> None:
        self._look()
        self._was_full |= not self._model_has_complained and _complains(text)

    def probe(self, consequence: str = "") -> None:
        self._look()
        if self._was_full:
            raise HarnessFault(
                f"The disk of {self._folder} is full, or was during this sample. "
                f"Free some space, or set TMPDIR to a larger disk. {consequence}".strip()
            )

    @contextlib.contextmanager
    def named_as_cause(self) -> Iterator[None]:
        """A full disk breaks things in many ways, and few of their messages name it."""
        try:
            yield
        except Exception as error:
            self.hear_error(str(error))
            self.probe(f"What went wrong: {error}")
            raise

    async def _poll(self) -> None:
        # If the folder is gone, `probe` says so.
        with contextlib.suppress(OSError):
            while not self._was_full:
                await asyncio.sleep(_POLL_SECONDS)
                self._look()

    def _look(self) -> None:
        # It takes microseconds, far less than handing it to a thread would.
        disk = os.statvfs(self._folder)
        if disk.f_bavail * disk.f_frsize < _LEAST_FREE_BYTES or (disk.f_files and not disk.f_favail):
            self._was_full = True


def _complains(text: str) -> bool:
    return any(map(text.lower().__contains__, _COMPLAINTS))
