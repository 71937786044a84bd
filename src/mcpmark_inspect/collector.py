"""Keeping Python's garbage collector from stalling a run.

Inspect keeps a copy of every tool's schema for each turn. At its defaults the collector then goes over all
objects every few samples, which stops the event loop for up to a second each time.
"""

import gc

_LEAST_THRESHOLD = 10_000

_usual: list[tuple[int, int, int]] = []


def collect_rarely() -> None:
    """Until `collect_as_usual`. A collector that the user has tuned is left alone."""
    thresholds = gc.get_threshold()
    if 0 < thresholds[0] < _LEAST_THRESHOLD:
        _usual.append(thresholds)
        gc.set_threshold(_LEAST_THRESHOLD)
        # What there is by now is mostly imported modules.
        gc.freeze()


def collect_as_usual() -> None:
    if _usual:
        gc.set_threshold(*_usual.pop())
        gc.unfreeze()
