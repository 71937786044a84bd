"""Keeping Python's garbage collector from stalling a run.

At its defaults it goes over all objects several times while services and providers are imported, and then
every few samples. Each time stops the event loop for up to a second.
"""

import contextlib
import functools
import gc
from collections.abc import Iterator

_LEAST_THRESHOLD = 10_000

_run = contextlib.ExitStack()


@contextlib.contextmanager
def collecting_rarely() -> Iterator[None]:
    """A collector that the user has tuned is left alone."""
    usual = gc.get_threshold()
    with contextlib.ExitStack() as undo:
        if 0 < usual[0] < _LEAST_THRESHOLD:
            undo.callback(gc.set_threshold, *usual)
            gc.set_threshold(_LEAST_THRESHOLD)
        yield


def collect_rarely() -> None:
    """Until `collect_as_usual`."""
    _run.enter_context(collecting_rarely())


@functools.cache
def pass_over_imports() -> None:
    """It acts once, in a run's first sample: what there is by then is mostly imported modules."""
    if gc.get_threshold()[0] == _LEAST_THRESHOLD:
        gc.freeze()
        _run.callback(gc.unfreeze)


def collect_as_usual() -> None:
    pass_over_imports.cache_clear()
    _run.close()
