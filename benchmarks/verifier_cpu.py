"""The CPU time of each verifier after its reference's work, with all that it causes. Exits 1 unless all pass.

Usage: python -m benchmarks.verifier_cpu [SAMPLE_ID ...]
"""

import asyncio
import statistics
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from benchmarks._machine import busy_seconds
from benchmarks._tree_cpu import tree_clock
from mcpmark_inspect.authoring.solution import ToolFailed, load_solution
from mcpmark_inspect.catalog.plan import PreparedTask, prepare
from mcpmark_inspect.core.options import parse_options
from mcpmark_inspect.core.resources import OUR_SUITES
from mcpmark_inspect.core.services import BUILT_IN, GROUPS
from mcpmark_inspect.core.transcript import answered
from mcpmark_inspect.episode import Episode, open_prepared, prepare_task
from mcpmark_inspect.sandbox.verifier import forked_verifier

_SHOWN = 10


@dataclass(frozen=True)
class Cost:
    task: str
    seconds: float
    loading_seconds: float
    """Of the fork parent, which loads each world once for all the samples that have it."""
    has_passed: bool


@dataclass(frozen=True)
class EpisodeTools:
    episode: Episode

    async def call(self, name: str, arguments: Mapping[str, Any]) -> str:
        reply = await self.episode.call(name, arguments)
        if reply.is_error:
            raise ToolFailed(f"{name}: {reply.text}")
        return reply.text


def chosen_tasks(ids: Sequence[str]) -> list[PreparedTask]:
    if ids:
        return list(map(prepare_task, ids))
    plans = (prepare(parse_options(suite=suite, services=[*BUILT_IN, *GROUPS])) for suite in OUR_SUITES)
    return [task for plan in plans for task in plan.tasks]


async def measure(task: PreparedTask, clock: Callable[[], float]) -> Cost:
    start = clock()
    forked_verifier(task.launches[0])
    loading_seconds = clock() - start
    async with open_prepared(task) as episode:
        answer = await load_solution(task.folder.path).solve(episode.instruction, EpisodeTools(episode))
        # What the reference has left running, such as a workflow, is not the verifier's work.
        for supervisor in episode.session.supervisors.values():
            await supervisor.release()
        start = clock()
        verdict = await episode.session.bare_verdict(answered(answer))
        return Cost(task.folder.id, clock() - start, loading_seconds, verdict.passed)


def report(costs: Sequence[Cost]) -> None:
    for cost in sorted(costs, key=lambda cost: -cost.seconds)[:_SHOWN]:
        print(f"{cost.task}: {cost.seconds:.2f} s, after {cost.loading_seconds:.2f} s of loading")
    print(f"The median of {len(costs)}: {statistics.median(cost.seconds for cost in costs):.2f} s")
    for cost in costs:
        if not cost.has_passed:
            print(f"The reference failed {cost.task}.")


async def main() -> int:
    # First, as it does not count threads and processes that are already there.
    clock = tree_clock()
    print("CPU time of", "this process tree" if clock else "the whole machine, which must be idle otherwise")
    costs = []
    for task in chosen_tasks(sys.argv[1:]):
        costs.append(await measure(task, clock or busy_seconds))
        print(f"{task.folder.id}: {costs[-1].seconds:.2f} s", file=sys.stderr)
    report(costs)
    return int(not all(cost.has_passed for cost in costs))


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
