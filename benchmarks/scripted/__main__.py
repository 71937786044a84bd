"""One eval in a process of its own. It prints its figures as JSON.

Usage: python -m benchmarks.scripted SERVICE SAMPLES SECONDS_A_TURN AT_ONCE
"""

import asyncio
import json
import sys
import tempfile
import time

from inspect_ai import Task, eval_async
from inspect_ai.log import read_eval_log_sample_summaries

import mcpmark_inspect
from benchmarks._machine import busy_seconds
from benchmarks.scripted import CALLS
from benchmarks.scripted.model import scripted_model

_TASKS = 4


def short_tasks(service: str) -> Task:
    """The service's three L2 tasks and its first L1 task, whose references need at most `CALLS` calls."""
    task: Task = getattr(mcpmark_inspect, service)()
    levels = {sample.id: (sample.metadata or {})["difficulty"] for sample in task.dataset}
    chosen = [one for level in ("L2", "L1") for one in levels if levels[one] == level][:_TASKS]
    task.dataset = task.dataset.filter(lambda sample: sample.id in chosen)
    return task


async def measure(service: str, samples: int, seconds_a_turn: float, at_once: int | None) -> dict[str, float]:
    task, stalls = short_tasks(service), list[float]()
    start, busy, own = time.perf_counter(), busy_seconds(), time.process_time()
    with tempfile.TemporaryDirectory() as logs:
        (log,) = await eval_async(
            task,
            model=scripted_model(seconds_a_turn, stalls),
            epochs=samples // _TASKS,
            max_samples=at_once,
            max_connections=at_once,
            log_dir=logs,
        )
        figures = {
            "seconds": time.perf_counter() - start,
            "machine_cpu": busy_seconds() - busy,
            "own_cpu": time.process_time() - own,
            "rare_stall": sorted(stalls)[len(stalls) * 99 // 100],
            "longest_stall": max(stalls),
        }
        scores = [(one.scores or {}).get("verify") for one in read_eval_log_sample_summaries(log.location)]
    good = [one for one in scores if one and one.value == "C" and (one.metadata or {})["tool_calls"] == CALLS]
    if len(good) != samples:
        sys.exit(f"Only {len(good)} of {samples} samples of {service} passed in {CALLS} calls.")
    return figures


if __name__ == "__main__":
    name, count, seconds, limit = sys.argv[1:]
    print(json.dumps(asyncio.run(measure(name, int(count), float(seconds), int(limit) or None))))
