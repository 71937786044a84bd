"""The solvers that a model drives."""

from inspect_ai.agent import as_solver
from inspect_ai.model import (
    ChatMessageSystem,
    CompactionSummary,
    ModelOutput,
    compaction,
    execute_tools,
    get_model,
)
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import Tool, ToolDef

from mcpmark_inspect.errors import HarnessFault
from mcpmark_inspect.solvers.deep_calls import guarded_react, refuse_deep_calls
from mcpmark_inspect.tools import take_tools


@solver
def agent() -> Solver:
    """The paper's plain tool loop. It ends at the first reply that has no tool call."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        service = take_tools()
        offered = _swapped(state.tools, service.for_any_agent, service.described)
        executed = _swapped(state.tools, service.for_any_agent, service.unchecked)
        state.messages.insert(0, ChatMessageSystem(content=state.metadata["solving"]["system_prompt"]))
        strategy = _compaction_strategy(state)
        compact = compaction(strategy, prefix=state.messages, tools=offered) if strategy else None

        async def next_output() -> ModelOutput:
            if compact is None:
                return await get_model().generate(state.messages, offered)
            messages, summary = await compact.compact_input(state.messages)
            if summary:
                state.messages.append(summary)
            output = await get_model().generate(messages, offered)
            await compact.record_output(messages, output)
            return output

        while not state.completed:
            state.output = await next_output()
            if state.output.empty:
                raise HarnessFault("The model's API gave an answer with no message in it.")
            refuse_deep_calls(state.output.message)
            state.messages.append(state.output.message)
            if state.output.stop_reason == "model_length" or not state.output.message.tool_calls:
                break
            state.messages += (await execute_tools(state.messages, executed)).messages
        return state

    return solve


@solver
def react() -> Solver:
    """Inspect's `react` agent with the service's tools. It ends when the model calls `submit`."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        take_tools()
        solve_by_react = as_solver(guarded_react(state.tools, _compaction_strategy(state)))
        return await solve_by_react(state, generate)

    return solve


def _swapped(tools: list[Tool], ours: list[Tool], twins: list[ToolDef]) -> list[ToolDef]:
    """The tools, with the service's replaced by their twins. A user may have added or removed some."""
    twin_of = dict(zip(ours, twins, strict=True))
    return [twin_of.get(tool) or ToolDef(tool) for tool in tools]


def _compaction_strategy(state: TaskState) -> CompactionSummary | None:
    # The original also has the model summarise the conversation.
    threshold = state.metadata["solving"]["compaction"]
    return CompactionSummary(threshold=threshold, memory=False) if threshold else None
