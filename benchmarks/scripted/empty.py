"""A task with a service's tool schemas and nothing behind them, to show what Inspect itself takes."""

import json
from pathlib import Path
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import execute_tools, get_model
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolDef, ToolParams

from mcpmark_inspect.core.launch import launches_in
from mcpmark_inspect.evals.mcp_format import tool_parameters
from mcpmark_inspect.evals.schema_copies import OfferedParameters


async def outline(full: Task) -> dict[str, Any]:
    """A task's instructions and tool schemas."""
    from mcpmark_inspect.sandbox.local import local_session

    async with local_session(*launches_in(full.dataset[0].metadata or {})) as session:
        return {"instructions": [sample.input for sample in full.dataset], "tools": session.info.tools}


def emptied(instructions: list[str], tools: list[dict[str, Any]]) -> Task:
    return Task(list(map(Sample, instructions)), solver=_loop(tools))


@task
def from_outline(file: str) -> Task:
    """For `inspect eval`, with an outline saved as JSON."""
    return emptied(**json.loads(Path(file).read_bytes()))


async def _nothing(**kwargs: Any) -> str:
    return "Done."


@solver
def _loop(tools: list[dict[str, Any]]) -> Solver:
    """`agent`'s loop, with the same tuning."""
    shown = [
        ToolDef(
            _nothing,
            one["name"],
            one["description"],
            OfferedParameters.of(tool_parameters(one["inputSchema"])),
        )
        for one in tools
    ]

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        while True:
            state.output = await get_model().generate(state.messages, shown)
            state.messages.append(state.output.message)
            if not (calls := state.output.message.tool_calls):
                return state
            executed = ToolDef(_nothing, calls[0].function, "Nothing.", ToolParams(additionalProperties=True))
            state.messages += (await execute_tools(state.messages, [executed])).messages

    return solve
