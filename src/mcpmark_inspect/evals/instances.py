"""Building a sample's state when its turn comes, and keeping it in the cache while the sample runs."""

import os
from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import replace
from typing import Any

import anyio
import anyio.to_thread
from inspect_ai.solver import TaskState

from mcpmark_inspect.catalog.prompts import filled
from mcpmark_inspect.catalog.states import State, WorldStates
from mcpmark_inspect.core.errors import HarnessFault, SetupError
from mcpmark_inspect.core.launch import Launch, launch_metadata, launches_in
from mcpmark_inspect.services.registry import load_service


class InstanceBuilder:
    """Builds one eval's states in the order of its samples, in a thread."""

    def __init__(self) -> None:
        self._worlds = WorldStates()
        # More threads would build no faster, and would slow the event loop.
        self._building = anyio.CapacityLimiter(1)
        self._loading = anyio.CapacityLimiter(os.cpu_count() or 1)

    async def states(self, launches: list[Launch]) -> list[State]:
        """The state of each launch. Raises `HarnessFault`."""
        try:
            states = await anyio.to_thread.run_sync(
                self._worlds.of_launches, launches, limiter=self._building
            )
            for launch, state in zip(launches, states, strict=True):
                await self._load(replace(launch, state=str(state.path)))
        except SetupError as error:
            raise HarnessFault(f"The sample's state could not be built: {error.message}") from error
        return states

    async def _load(self, launch: Launch) -> None:
        # To measure a state, a service may have to load it. Left to the samples, all would at once.
        if launch.sandbox_type == "host":
            measure = load_service(launch.service).footprint
            await anyio.to_thread.run_sync(measure, launch, limiter=self._loading)


class Instance:
    """One sample's states. They are built once, for all its attempts."""

    def __init__(self, builder: InstanceBuilder) -> None:
        self._builder = builder
        self._states: list[State] = []

    async def launches(self, metadata: Mapping[str, Any]) -> list[Launch]:
        """The sample's launches, with their states in place."""
        launches = launches_in(metadata)
        if not launches[0].has_world:
            return launches
        self._states = self._states or await self._builder.states(launches)
        return [
            replace(one, state=str(state.path)) for one, state in zip(launches, self._states, strict=True)
        ]

    async def set_up(self, state: TaskState) -> list[Launch]:
        """As `launches`, and complete a sample whose state was not built before the eval."""
        first, launches = launches_in(state.metadata)[0], await self.launches(state.metadata)
        if self._states:
            checksums = {one.service: its.sha256 for one, its in zip(launches, self._states, strict=True)}
            state.metadata.update(launch_metadata(launches), states_sha256=checksums)
        if not first.state:
            instruction = filled(state.user_prompt.text, self._states[0].placeholders, first.task_folder)
            state.user_prompt.text = instruction
            # For solvers that read `state.input_text`.
            if not isinstance(state.input, str):
                state.input[-1].text = instruction
        return launches

    def release(self) -> None:
        """Let the cache remove the states."""
        self._states = []


INSTANCE: ContextVar[Instance | None] = ContextVar("mcpmark_instance", default=None)
"""The hook sets it as a sample of ours begins."""


def current_instance() -> Instance:
    """The running sample's instance, or a new one outside an eval of ours."""
    return INSTANCE.get() or Instance(InstanceBuilder())
