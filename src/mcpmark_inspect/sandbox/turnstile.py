"""Setting samples up in turn, as many at once as there are cores.

Set-up is mostly computation. If thirty samples shared the cores, each would reach its model as late as the
last, and they would go on to end, and be replaced, all together.
"""

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator

from anyio.lowlevel import RunVar

# A set-up that takes longer is probably waiting, for a container or the network.
_LONGEST_TURN_SECONDS = 2

_places = RunVar[asyncio.Semaphore]("places")


@contextlib.asynccontextmanager
async def in_turn() -> AsyncIterator[None]:
    if _places.get(None) is None:
        _places.set(asyncio.Semaphore(_cores()))
    places = _places.get()
    await places.acquire()
    with contextlib.ExitStack() as turn:
        turn.callback(places.release)
        turn.callback(asyncio.get_running_loop().call_later(_LONGEST_TURN_SECONDS, turn.close).cancel)
        yield


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
