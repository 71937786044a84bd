"""The current sample's MCP tools, as Inspect tools."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from inspect_ai.event import ToolEvent
from inspect_ai.log import transcript
from inspect_ai.solver import TaskState
from inspect_ai.tool import ContentText, Tool, ToolDef, ToolParams, ToolResult
from inspect_ai.util import sample_limits

from mcpmark_inspect.core.launch import Launch
from mcpmark_inspect.core.tracing import traced
from mcpmark_inspect.core.transcript import Item, responses_items
from mcpmark_inspect.evals.mcp_format import loosened, tool_parameters
from mcpmark_inspect.evals.model_apis.state import ApiState
from mcpmark_inspect.evals.provider import host_shell
from mcpmark_inspect.evals.schema_copies import OfferedParameters
from mcpmark_inspect.evals.tool_results import shown_result
from mcpmark_inspect.sandbox.session import REPLAY_SECONDS, Session, Verdict


@dataclass(frozen=True)
class ToolPair:
    """The two forms in which our own solvers use one tool, so that only its server judges a call."""

    shown: ToolDef
    """With the server's schema, for the model to see."""
    executed: ToolDef
    """With a schema that lets any arguments through."""


class ServiceTools:
    """One sample's tools, and the count of what was done with them."""

    def __init__(self, session: Session, launch: Launch) -> None:
        self.session, self.launch = session, launch
        self.api, self.shell = ApiState(), host_shell()
        self.taken = self.was_called_by_code = False
        self.calls = self.refused_as_malformed = 0
        self._verdict: Verdict | None = None
        self._judged_items: list[Item] = []
        self._tools = dict(map(self._define, session.info.tools))

    def __iter__(self) -> Iterator[Tool]:
        """The tools as any agent can use them, with Inspect checking each call."""
        return iter(self._tools)

    def pairs(self, tools: Iterable[Tool]) -> list[ToolPair]:
        """The two forms of each of these tools. For one that the user has added, they are the same."""
        return [self._tools.get(tool) or ToolPair(ToolDef(tool), ToolDef(tool)) for tool in tools]

    def for_bridge(self) -> list[Tool]:
        """The tools for an MCP client, which gets a result's content in every suite."""
        return [self._bridged(*both) for both in zip(self.session.info.tools, self._tools, strict=True)]

    @property
    def shell_excesses(self) -> list[str]:
        """One sentence for each time that the agent's own commands went past a limit."""
        return self.shell.excesses if self.shell else []

    @property
    def departures(self) -> list[str]:
        """How this sample's model was shown other results than the options ask for."""
        by_code = "The solver called tools from its own code, which got content and not JSON text."
        return [*self.api.departures, *([by_code] if self.was_called_by_code else [])]

    async def verdict(self, state: TaskState) -> Verdict:
        """Run the verifier, unless an agent was scored in mid-run and has done nothing since."""
        is_read = self.session.router.reads_transcript
        items = responses_items(state.messages, state.output.completion) if is_read else []
        may_have_bypassed_tools = self.launch.has_direct_access and self.shell and self.shell.folder
        if self._verdict is None or items != self._judged_items or may_have_bypassed_tools:
            # Inspect gives a scorer half of the sample's time limit.
            seconds = min(REPLAY_SECONDS, (sample_limits().time.limit or math.inf) / 4)
            with traced("Verifier", self.launch.task):
                self._verdict, self._judged_items = await self.session.verify(items, seconds), items
        return replace(self._verdict, incidents=[*self._verdict.incidents, *self.shell_excesses])

    async def close_keeping_files(self) -> None:
        """End the agent's commands and the servers."""
        if self.shell:
            await self.shell.close(keep_files=True)
        await self.session.close(keep_files=True)

    def release(self) -> None:
        """Let go of the tools, which refer back to this, and of the session, which Inspect outlives."""
        self._tools.clear()
        del self.session

    def _define(self, tool: Mapping[str, Any]) -> tuple[Tool, ToolPair]:
        name = tool["name"]

        def define(parameters: ToolParams) -> ToolDef:
            # Inspect keeps a tool's schema on its function, so each form needs its own.
            async def execute(**kwargs: Any) -> ToolResult:
                return await self._call(tool, kwargs)

            return ToolDef(execute, name, tool.get("description") or name, parameters)

        parameters = tool_parameters(tool["inputSchema"])
        is_binding = self.session.router.schema_is_binding(name)
        pair = ToolPair(
            define(OfferedParameters.of(parameters)), define(ToolParams(additionalProperties=True))
        )
        return define(parameters if is_binding else loosened(parameters)).as_tool(), pair

    def _bridged(self, tool: Mapping[str, Any], plain: Tool) -> Tool:
        async def execute(**kwargs: Any) -> ToolResult:
            content = await self._call(tool, kwargs, is_bridged=True)
            texts = [block.text for block in content if isinstance(block, ContentText)]
            # The bridge would send a list that has no image as the JSON of Inspect's own types.
            return "\n".join(texts) if len(texts) == len(content) else content

        like = ToolDef(plain)
        return ToolDef(execute, like.name, like.description, like.parameters, max_output=0).as_tool()

    async def _call(
        self, tool: Mapping[str, Any], arguments: dict[str, Any], *, is_bridged: bool = False
    ) -> list[Any]:
        self.calls += 1
        self._verdict = None
        with traced("Call", f"{tool['name']} in {self.launch.task}"):
            reply = await self.session.call(tool["name"], arguments)
        if self.session.router.is_error(tool["name"], reply):
            self.refused_as_malformed += _breaks_schema(arguments, tool["inputSchema"])
        results = self.launch.results
        if results == "original" and (is_bridged or not _is_a_models_call(tool["name"])):
            # Code that calls a tool itself parses the result, and must get one form in every suite.
            results, self.was_called_by_code = "content", True
        return list(await shown_result(reply, results))


def _is_a_models_call(name: str) -> bool:
    """Whether Inspect is executing a call of this tool from an assistant's message."""
    events = reversed(transcript().events)
    return any(isinstance(event, ToolEvent) and event.pending and event.function == name for event in events)


def _breaks_schema(arguments: Mapping[str, Any], schema: Mapping[str, Any]) -> bool:
    from jsonschema import Draft202012Validator
    from jsonschema.validators import validator_for
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    # With an empty registry, a schema cannot make the validator fetch a URL.
    validator = validator_for(dict(schema), Draft202012Validator)(schema, registry=Registry())
    try:
        return not validator.is_valid(dict(arguments))
    except Unresolvable:
        return False
