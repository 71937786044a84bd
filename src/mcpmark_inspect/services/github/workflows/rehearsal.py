"""A verifier's trial of a sample's workflows: it decides when each event arrives and each run goes on.

`authoring/github/rehearsal.py` is the other end.
"""

import asyncio
import json
import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

import anyio.to_thread
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mcpmark_inspect.services.github.workflows.triggers import start_runs
from mcpmark_inspect.standins.github.actions.records import Run
from mcpmark_inspect.standins.github.call import Webhook
from mcpmark_inspect.standins.github.errors import Json
from mcpmark_inspect.standins.github.instance import Instance, Request

# Of `Pace.slept`: while no run gets on, and in all.
_LONGEST_SLEEP_SECONDS, _MOST_SLEEP_SECONDS = 30, 300
_LOOK_SECONDS = 0.01
_BAD_GATEWAY = JSONResponse({"message": "Bad Gateway"}, 502)


@dataclass
class Pace:
    """What one verifier's rehearsals have spent their time on."""

    slept: float = 0
    """Seconds of waiting for runs that neither worked nor waited for us. A faster machine saves none."""
    last_order_at: float | None = None
    """By `time.monotonic`."""


@dataclass
class _Held:
    """A request that waits for its turn."""

    line: str
    is_repeat: bool
    is_answered: asyncio.Future[bool]
    """Once it may go on: whether the job gets the answer, or a 502 in its place."""


@dataclass
class _Gate:
    """Holds one run's writes, and whatever it asks for again with no write in between, as when it polls."""

    watched: str | None
    """A pattern for other requests to hold."""
    held: list[_Held] = field(default_factory=list)
    seen: set[str] = field(default_factory=set)
    in_flight: int = 0
    is_dead: bool = False

    @property
    def is_polling(self) -> bool:
        return bool(self.held and self.held[0].is_repeat)

    async def serve(self, api: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        line = f"{scope['method']} {scope['path']}"
        key = f"{line}?{scope['query_string'].decode(errors='replace')}"
        is_write = scope["method"] not in ("GET", "HEAD") and not line.endswith("/git-upload-pack")
        is_repeat, is_answered = key in self.seen and not line.endswith("/git-upload-pack"), True
        self.seen.add(key)
        is_watched = self.watched and re.search(self.watched, line)
        if (is_write or is_repeat or is_watched) and not self.is_dead:
            self.held.append(held := _Held(line, is_repeat, asyncio.get_running_loop().create_future()))
            is_answered = await held.is_answered

        async def forward(message: Message) -> None:
            if is_write and message.get("status", 400) < 400:
                self.seen.clear()
            if is_answered:
                await send(message)

        if self.is_dead:
            return await _BAD_GATEWAY(scope, receive, send)
        self.in_flight += 1
        try:
            await api(scope, receive, forward)
        finally:
            self.in_flight -= 1
        if not is_answered:
            await _BAD_GATEWAY(scope, receive, send)

    def release(self, *, is_answered: bool = True) -> None:
        if self.held and not (turn := self.held.pop(0).is_answered).done():
            turn.set_result(is_answered)

    def shut(self) -> None:
        self.is_dead = True
        while self.held:
            self.release()


class Rehearsal:
    """Holds back a stand-in's events and its jobs' requests, and puts its records back at the end."""

    def __init__(self, github: Instance, idle_seconds: Callable[[Run], float], pace: Pace) -> None:
        self._github, self._idle_seconds, self._pace = github, idle_seconds, pace
        self._state, self._runs = github.state(), list(github.actions.runs)
        self._gates: dict[tuple[int, int], _Gate] = {}
        self._watched: str | None = None
        self._events: list[Webhook] = []
        self._slept_before = pace.slept
        """How long the runs had slept when any last got on: began, ended or made a new request."""

    def hold(self, hook: Webhook) -> None:
        """Keep an event until the verifier delivers it. Any thread may call this."""
        self._events.append(hook)

    def gated(self, run: Run, api: ASGIApp) -> ASGIApp:
        """The API as the jobs of one run see it."""
        gate = self._gate(run)
        return lambda scope, receive, send: gate.serve(api, scope, receive, send)

    async def act(self, order: Json) -> Json:
        """Carry out one of the verifier's orders, and tell how the runs stand once they have halted."""
        answer: Json = {}
        since, self._pace.last_order_at = self._pace.slept, time.monotonic()
        match order:
            case {"request": [method, target, login, body]}:
                known, data = len(self._events), json.dumps(body).encode()
                request = Request(method, target, login or self._state.viewer, data, is_trusted=True)
                reply = await anyio.to_thread.run_sync(self._github.answer, request)
                events = list(range(known, len(self._events)))
                answer = {"status": reply.status, "body": reply.body, "events": events}
            case {"deliver": events, "watched": watched}:
                self._watched = watched
                self._note_progress()
                for number in events:
                    await anyio.to_thread.run_sync(start_runs, self._github, self._events[number])
            case {"step": run_id, "is_answered": is_answered}:
                for run in self._own_runs(run_id):
                    if not self._gate(run).is_polling:
                        self._note_progress()
                    self._gate(run).release(is_answered=is_answered)
            case {"kill": run_id}:
                for run in self._own_runs(run_id):
                    self._kill(run)
        await asyncio.sleep(0)  # A request that was released is then in flight.
        await self._wait_until_halted()
        return answer | {"runs": [self._shown(run, since) for run in self._own_runs()]}

    async def end(self, cancel_all: Callable[[], Awaitable[None]]) -> None:
        """End its runs, and put back the records and the list of runs."""
        for run in self._own_runs():
            self._gate(run).shut()
        await cancel_all()
        await anyio.to_thread.run_sync(self._github.restore, self._state)
        self._github.actions.runs[:] = self._runs

    def _own_runs(self, run_id: int | None = None) -> list[Run]:
        earlier = {run.id for run in self._runs}
        return [
            run for run in self._github.actions.runs if run.id not in earlier and run_id in (None, run.id)
        ]

    def _gate(self, run: Run) -> _Gate:
        return self._gates.setdefault((run.id, run.latest.number), _Gate(self._watched))

    def _kill(self, run: Run) -> None:
        self._gate(run).shut()
        if runner := self._github.actions.runner:
            runner.cancel(run)

    def _has_halted(self, run: Run) -> bool:
        gate = self._gate(run)
        return not gate.in_flight and bool(run.latest.conclusion or gate.held)

    def _note_progress(self) -> None:
        self._slept_before = self._pace.slept

    async def _wait_until_halted(self) -> None:
        while going := [run for run in self._own_runs() if not self._has_halted(run)]:
            if self._pace.slept > min(self._slept_before + _LONGEST_SLEEP_SECONDS, _MOST_SLEEP_SECONDS):
                for run in going:
                    self._kill(run)
            idle = fmean(map(self._idle_seconds, going))
            await asyncio.sleep(_LOOK_SECONDS)
            # A job also idles while it is held or being answered, and a slow machine makes that longer.
            if not any(self._gate(run).in_flight or self._gate(run).held for run in going):
                self._pace.slept += max(0, fmean(map(self._idle_seconds, going)) - idle)
            if any(run.latest.conclusion for run in going):
                self._note_progress()

    def _shown(self, run: Run, since: float) -> dict[str, Any]:
        held, conclusion = self._gate(run).held, run.latest.conclusion
        lines = [line for job in run.latest.jobs for line in job.log or []] if conclusion else []
        return {
            "id": run.id,
            "workflow": run.workflow.file,
            "event": run.cause.event,
            "conclusion": conclusion,
            "next_request": held[0].line if held and not conclusion else "",
            "is_polling": self._gate(run).is_polling,
            "idled": self._pace.slept - since,
            "log": "\n".join(line.partition(" ")[2] for line in lines),
        }
