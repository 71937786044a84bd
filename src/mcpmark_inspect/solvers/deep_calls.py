"""Calls that are nested too deep for Inspect to refuse.

It bounds the arguments that it parses itself. Where a provider hands them over parsed, it cannot record a
call past about 250 levels, and the sample ends in an error.
"""

from collections.abc import Sequence

from inspect_ai.agent import Agent, AgentState, agent, react
from inspect_ai.model import ChatMessage, ChatMessageAssistant, CompactionStrategy
from inspect_ai.tool import Tool, ToolSource

from mcpmark_inspect.sandbox.limits import ARGUMENTS_TOO_DEEP, is_too_deep


def refuse_deep_calls(message: ChatMessage) -> None:
    for call in (isinstance(message, ChatMessageAssistant) and message.tool_calls) or ():
        if is_too_deep(call.arguments):
            call.arguments, call.parse_error = {}, ARGUMENTS_TOO_DEEP


# Logs show an agent under its name.
@agent(name="react")
def guarded_react(tools: Sequence[Tool], compaction: CompactionStrategy | None) -> Agent:
    """Inspect's `react`, with deep calls refused."""

    async def execute(state: AgentState) -> AgentState:
        return await react(tools=[*tools, _Guard(state)], compaction=compaction)(state)

    return execute


class _Guard(ToolSource):
    """Asking for its tools is all that `react` does between a reply and its calls."""

    def __init__(self, state: AgentState) -> None:
        self._state = state

    async def tools(self) -> list[Tool]:
        refuse_deep_calls(self._state.messages[-1])
        return []
