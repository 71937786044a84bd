"""The parts of one running sample, for a test to freeze or kill."""

import asyncio
import contextlib
import gc
import signal
import socket
from pathlib import Path

import psutil

from tests.support.leftovers import is_alive

_SO_NETNS_COOKIE = 71


def descendants(words="", *, within=Path("/")):
    """The processes below this one that have these words in their command, and work in that folder."""
    found = []
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            if words in " ".join(process.cmdline()) and Path(process.cwd()).is_relative_to(within):
                found.append(process)
    return found


class Processes:
    def __init__(self, processes, number=signal.SIGKILL):
        if not processes:
            raise LookupError("There is no such process.")
        self._processes, self._number = processes, number

    def freeze(self):
        self._send(signal.SIGSTOP)

    def thaw(self):
        self._send(signal.SIGCONT)

    async def kill(self):
        self._send(self._number)
        self._send(signal.SIGCONT)
        while any(map(is_alive, self._processes)):
            await asyncio.sleep(0.01)

    def _send(self, number):
        for process in self._processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.send_signal(number)


class Listener:
    """What serves a loopback port inside this process."""

    def __init__(self, port, *, jailed=False):
        """A port that is carried into a jail has a second listener there."""
        self._port = int(port)
        (self._server,) = [
            server
            for server in _objects(asyncio.Server)
            for one in server.sockets
            if self._is_ours(one.getsockname()) and _is_jailed(one) == jailed
        ]

    def freeze(self):
        asyncio.get_running_loop().remove_reader(self._server.sockets[0])
        for transport in self._transports():
            transport.pause_reading()

    async def kill(self):
        self._server.close()
        for transport in self._transports():
            transport.abort()
        await asyncio.sleep(0)

    def _transports(self):
        return [
            transport
            for transport in _objects(asyncio.Transport)
            if not transport.is_closing() and self._is_ours(transport.get_extra_info("sockname"))
        ]

    def _is_ours(self, address):
        return address == ("127.0.0.1", self._port)


def _is_jailed(listener):
    with socket.socket() as own:
        return len({one.getsockopt(socket.SOL_SOCKET, _SO_NETNS_COOKIE, 8) for one in (own, listener)}) == 2


def _objects(kind):
    return [one for one in gc.get_objects() if issubclass(type(one), kind)]
