"""The solvers that a model drives."""

from collections.abc import Sequence
from typing import cast

from inspect_ai.agent import Agent, AgentState, as_solver
from inspect_ai.agent import react as inspect_react
from inspect_ai.model import (
    ChatMessage,
    ChatMessageSystem,
    Compact,
    CompactionSummary,
    compaction,
    execute_tools,
)
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import Tool, ToolDef

from mcpmark_inspect.evals.sample import take_tools
from mcpmark_inspect.evals.solvers.turns import Turn


@solver
def agent() -> Solver:
    """The paper's plain tool loop. It ends at the first reply that has no tool call."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        pairs = take_tools().pairs(state.tools)
        offered = [one.shown for one in pairs]
        state.messages.insert(0, ChatMessageSystem(content=state.metadata["solving"]["system_prompt"]))
        compact = _compaction(state, state.messages, offered)
        while not state.completed:
            state.output = await Turn(state.messages, offered, compact).take()
            if state.output.stop_reason == "model_length" or not state.output.message.tool_calls:
                break
            # Only these, as Inspect goes over every tool that it is given.
            called = {call.function for call in state.output.message.tool_calls}
            executed = [one.executed for one in pairs if one.executed.name in called]
            state.messages += (await execute_tools(state.messages, executed)).messages
        return state

    return solve


@solver
def react() -> Solver:
    """Inspect's `react` agent with the service's tools. It ends when the model calls `submit`."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        take_tools()
        compact: Compact | None = None

        async def take_turn(conversation: AgentState, tools: Sequence[Tool]) -> AgentState:
            nonlocal compact
            compact = compact or _compaction(state, conversation.messages, tools)
            conversation.output = await Turn(conversation.messages, tools, compact).take()
            return conversation

        loop = inspect_react(tools=state.tools, model=cast(Agent, take_turn))
        return await as_solver(loop)(state, generate)

    return solve


def _compaction(
    state: TaskState, prefix: list[ChatMessage], tools: Sequence[Tool | ToolDef]
) -> Compact | None:
    # The original also has the model summarise the conversation.
    if threshold := state.metadata["solving"]["compaction"]:
        return compaction(CompactionSummary(threshold=threshold, memory=False), prefix=prefix, tools=tools)
    return None
