"""A session whose environment, server and verifier all run on this machine."""

import contextlib
import dataclasses
import json
import os
from collections.abc import AsyncIterator, Mapping, Sequence
from typing import Any

import anyio
import anyio.to_thread

from mcpmark_inspect.errors import HarnessFault
from mcpmark_inspect.forking import forked_command
from mcpmark_inspect.process import minimal_variables
from mcpmark_inspect.sandbox.connection import Connection
from mcpmark_inspect.sandbox.room import ROOM
from mcpmark_inspect.sandbox.session import Offer, Reply
from mcpmark_inspect.sandbox.verifier import Verdict, run_verifier
from mcpmark_inspect.scratch import Folders, Scratch
from mcpmark_inspect.services import Footprint, Launch
from mcpmark_inspect.services.recording import substitute
from mcpmark_inspect.services.registry import load_service
from mcpmark_inspect.settings import setting
from mcpmark_inspect.transcript import Item

_LEAST_FREE_BYTES = 2**20


class LocalSession:
    offer: Offer

    def __init__(
        self, launch: Launch, passed_on: Mapping[str, str] | None = None, scratch: Folders | None = None
    ) -> None:
        """`passed_on` has the values of `launch.server_variables`, if this machine's settings do not."""
        self.launch = launch
        self._service = load_service(launch.service)
        self._passed_on = server_variables(launch) if passed_on is None else passed_on
        self._footprint = Footprint()
        self.scratch = scratch or Scratch()
        self.environment = self._service.environment(launch, self.scratch.folder("state"))
        self.environment.private = self.scratch.folder("private")
        self.environment.secrets += self._passed_on.values()
        self._connection = Connection(call_seconds=launch.tool_seconds, secrets=self.environment.secrets)

    async def open(self) -> None:
        """If this fails or is cancelled, nothing is left to close."""
        try:
            footprint = await anyio.to_thread.run_sync(self._service.footprint, self.launch)
            await ROOM.take(footprint)
            self._footprint = footprint
            await self.environment.start()
            # Not the state's folder: as in the original, a relative path is outside what is allowed.
            home = self.scratch.folder("server")
            variables = {**minimal_variables(home), **self.environment.server().variables, **self._passed_on}
            command = self.environment.confine(await self._server_command(), home)
            await self._connection.open(command, variables, home)
        except BaseException as error:
            await self.close()
            if isinstance(error, Exception) and not isinstance(error, HarnessFault):
                raise HarnessFault(f"The sample could not be set up: {error}") from error
            raise
        tools = [
            tool for tool in self._connection.tools if tool["name"] not in self.environment.withheld_tools
        ]
        self.offer = Offer(self._connection.server, tools, self.environment.placeholders())

    async def call(self, name: str, arguments: Mapping[str, Any]) -> Reply:
        if name in self.environment.withheld_tools:
            return Reply.error(f"There is no tool {name}.")
        return await self._connection.call(name, arguments)

    async def verify(self, transcript: Sequence[Item] = ()) -> Verdict:
        environment = self.environment
        await environment.release()
        asked_by_model = list(environment.unsupported)
        folder = self.scratch.folder("verifier")
        invocation = environment.verifier()
        if self._service.reads_transcript:
            messages = folder / "messages.json"
            await anyio.to_thread.run_sync(
                lambda: messages.write_bytes(json.dumps(list(transcript)).encode())
            )
            variables = {**invocation.variables, "MCP_MESSAGES": str(messages)}
            invocation = dataclasses.replace(invocation, variables=variables)
        verdict = await run_verifier(self._service, self.launch, invocation, folder)
        if gaps := environment.unsupported[len(asked_by_model) :]:
            raise HarnessFault(f"The verifier needs what the stand-in lacks: {', '.join(gaps)}.")
        if not verdict.passed:
            await self._connection.probe()
            await environment.probe()
            self._probe_disk()
        return dataclasses.replace(verdict, unsupported=asked_by_model, departures=environment.departures)

    async def close(self, *, keep_files: bool = False) -> None:
        with anyio.CancelScope(shield=True):
            try:
                await self._connection.close()
                await self.environment.stop()
            finally:
                await anyio.to_thread.run_sync(lambda: self.scratch.close(keep=keep_files))
                ROOM.give_back(self._footprint)
                self._footprint = Footprint()

    async def _server_command(self) -> list[str]:
        own = self.launch.server
        if own is None:
            own = await anyio.to_thread.run_sync(self._pinned_command)
        else:
            values = {f"{{{name}}}": value for name, value in self.environment.placeholders().items()}
            if (filled := substitute(own, values)) != own:
                return list(filled)
        return [*own, *self.environment.server().arguments]

    def _pinned_command(self) -> list[str]:
        name = self.launch.server_name
        # A container starts only one server.
        forkable = self._service.forkable(name) if self.launch.sandbox_type == "host" else None
        return (forkable and forked_command(forkable)) or self._service.server_command(name)

    def _probe_disk(self) -> None:
        disk = os.statvfs(self.scratch.path)
        if disk.f_bavail * disk.f_frsize < _LEAST_FREE_BYTES or (disk.f_files and not disk.f_favail):
            raise HarnessFault(
                f"The disk of {self.scratch.path} is full, so the model's writes may have failed."
            )


def server_variables(launch: Launch) -> dict[str, str]:
    return {name: value for name in launch.server_variables if (value := setting(name))}


@contextlib.asynccontextmanager
async def local_session(launch: Launch) -> AsyncIterator[LocalSession]:
    session = LocalSession(launch)
    await session.open()
    try:
        yield session
    finally:
        await session.close()
