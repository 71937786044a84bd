"""A session whose environment, server and verifier all run on this machine."""

import contextlib
import dataclasses
import json
import threading
from collections.abc import AsyncIterator, Mapping, Sequence
from typing import Any

import anyio
import anyio.to_thread

from mcpmark_inspect.errors import HarnessFault
from mcpmark_inspect.forking import forked_command
from mcpmark_inspect.process import minimal_variables
from mcpmark_inspect.sandbox.connection import Connection
from mcpmark_inspect.sandbox.disk import DiskWatch
from mcpmark_inspect.sandbox.limits import call_problem
from mcpmark_inspect.sandbox.room import ROOM
from mcpmark_inspect.sandbox.session import Offer, Reply
from mcpmark_inspect.sandbox.turnstile import SET_UPS, TIMED_WORK
from mcpmark_inspect.sandbox.verifier import Verdict, run_verifier
from mcpmark_inspect.scratch import Folders, Scratch
from mcpmark_inspect.services import Footprint, Launch
from mcpmark_inspect.services.recording import substitute
from mcpmark_inspect.services.registry import load_service
from mcpmark_inspect.settings import setting
from mcpmark_inspect.transcript import Item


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
        self._disk = DiskWatch(self.scratch.path)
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
            async with SET_UPS.turn():
                self._disk.start()
                with self._disk.named_as_cause():
                    await self._set_up()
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
        if problem := call_problem(name, arguments):
            return Reply.error(problem)
        self.environment.note_call(name, arguments)
        self._disk.hear_model(f"{name} {arguments}")
        with self._disk.named_as_cause():
            async with TIMED_WORK.turn():
                reply = await self._connection.call(name, arguments)
        if reply.is_error or self._service.is_refusal(reply.text):
            self._disk.hear_error(reply.text)
        return reply

    async def verify(self, transcript: Sequence[Item] = ()) -> Verdict:
        with self._disk.named_as_cause():
            await self.environment.release()
            try:
                verdict = await self._run_verifier(transcript)
            except HarnessFault:
                # A part that has died is the likelier cause.
                await self._probe()
                raise
            if not verdict.passed:
                await self._probe()
        if not verdict.passed:
            self._disk.hear_model(str(transcript))
            self._disk.hear_error(verdict.output)
            self._disk.probe()
        return verdict

    async def close(self, *, keep_files: bool = False) -> None:
        self._disk.stop()
        with anyio.CancelScope(shield=True):
            # From the last to the first, and each even if another fails.
            async with contextlib.AsyncExitStack() as steps:
                steps.callback(ROOM.give_back, self._footprint)
                self._footprint = Footprint()
                steps.push_async_callback(
                    anyio.to_thread.run_sync, lambda: self.scratch.close(keep=keep_files)
                )
                steps.push_async_callback(self.environment.stop)
                steps.push_async_callback(self._connection.close)

    async def _set_up(self) -> None:
        await self.environment.start()
        # Not the state's folder: as in the original, a relative path is outside what is allowed.
        home = self.scratch.folder("server")
        variables = {**minimal_variables(home), **self.environment.server().variables, **self._passed_on}
        command = self.environment.confine(await self._server_command(), home)
        await self._connection.open(command, variables, home)

    async def _run_verifier(self, transcript: Sequence[Item]) -> Verdict:
        environment = self.environment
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
        async with TIMED_WORK.turn():
            verdict = await run_verifier(self._service, self.launch, invocation, folder)
        if gaps := environment.unsupported[len(asked_by_model) :]:
            raise HarnessFault(f"The verifier needs what the stand-in lacks: {', '.join(gaps)}.")
        return dataclasses.replace(verdict, unsupported=asked_by_model, departures=environment.departures)

    async def _probe(self) -> None:
        await self._connection.probe()
        await self.environment.probe()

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
        return _forked_server(self.launch) or self._service.server_command(self.launch.server_name)


def warm_up(launch: Launch) -> None:
    """Load the server in the background, if it is one that forks, while Inspect gets ready."""
    threading.Thread(target=_forked_server, args=[launch]).start()


def _forked_server(launch: Launch) -> list[str] | None:
    # A container starts only one server.
    if launch.server or launch.sandbox_type != "host":
        return None
    forkable = load_service(launch.service).forkable(launch.server_name)
    return forked_command(forkable) if forkable else None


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
