"""Keeping Python's garbage collector from stalling a run.

At its defaults it goes over all objects several times while Inspect imports its providers, and then every few
samples. Each time stops the event loop for up to a second.
"""

import functools
import gc

_LEAST_THRESHOLD = 10_000

_usual: list[tuple[int, int, int]] = []


def collect_rarely() -> None:
    """Until `collect_as_usual`. A collector that the user has tuned is left alone."""
    thresholds = gc.get_threshold()
    if 0 < thresholds[0] < _LEAST_THRESHOLD:
        _usual.append(thresholds)
        gc.set_threshold(_LEAST_THRESHOLD)


@functools.cache
def pass_over_imports() -> None:
    """It acts once, in a run's first sample: what there is by then is mostly imported modules."""
    if _usual:
        gc.freeze()


def collect_as_usual() -> None:
    pass_over_imports.cache_clear()
    if _usual:
        gc.set_threshold(*_usual.pop())
        gc.unfreeze()
