"""One eval in a process of its own. It prints its figures as JSON.

Usage: python -m benchmarks.scripted SERVICE SAMPLES SECONDS_A_TURN AT_ONCE [empty]
"""

import asyncio
import gc
import json
import sys
import tempfile
import time

from inspect_ai import Task, eval_async
from inspect_ai.log import EvalSampleSummary, read_eval_log_sample_summaries

import mcpmark_inspect
from benchmarks._machine import busy_seconds
from benchmarks.scripted import CALLS, TURNS
from benchmarks.scripted.empty import emptied, outline
from benchmarks.scripted.model import call_nothing, scripted_model, solve

# Four of each service, L2 before L1, whose references need at most `CALLS` calls.
_TASKS = {
    "filesystem": "signature_inbox leaver_handover consent_withdrawals draft_nda",
    "postgres": "archive_calibrations tune_control_room guard_diary mend_stock_view",
    "notion": "link_rooms licence_checklist merge_clients withdraw_student",
    "github": "resolve_limits patch_release wind_up_epic offboard_vendor",
    "playwright": "lift_recall update_seed_list helmet_recall order_number",
    "slack": "interviewer_pool project_channels door_code pager_rota",
    "linear": "leave_cover project_report pasted_key repeat_complaint",
    "drive": "file_scanned_mail prepare_quote close_leaked_link record_rota_swap",
}


def has_passed(sample: EvalSampleSummary, *, is_empty: bool) -> bool:
    if is_empty:
        return not sample.error and sample.message_count == 2 * TURNS
    score = (sample.scores or {}).get("verify")
    return score is not None and score.value == "C" and (score.metadata or {})["tool_calls"] == CALLS


def timed_collections() -> list[float]:
    """A list that gains the seconds of each garbage collection from now on."""
    seconds: list[float] = []

    def note(phase: str, _: object) -> None:
        if phase == "start":
            seconds.append(time.perf_counter())
        else:
            seconds[-1] = time.perf_counter() - seconds[-1]

    gc.callbacks.append(note)
    return seconds


async def measure(
    service: str, samples: int, seconds_a_turn: float, at_once: int | None, *, is_empty: bool
) -> dict[str, float]:
    task: Task = getattr(mcpmark_inspect, service)(tasks=[f"*/{name}" for name in _TASKS[service].split()])
    stalls: list[float] = []
    if is_empty:
        task = emptied(**await outline(task))
    collections = timed_collections()
    start, busy, own = time.perf_counter(), busy_seconds(), time.process_time()
    with tempfile.TemporaryDirectory() as logs:
        (log,) = await eval_async(
            task,
            model=scripted_model(call_nothing if is_empty else solve, seconds_a_turn, stalls),
            epochs=samples // len(task.dataset),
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
            "longest_collection": max(collections),
        }
        ended = read_eval_log_sample_summaries(log.location)
    good = [one for one in ended if has_passed(one, is_empty=is_empty)]
    if len(good) != samples:
        sys.exit(f"Only {len(good)} of {samples} samples of {service} passed in {CALLS} calls.")
    return figures


if __name__ == "__main__":
    name, count, seconds, limit, *empty = sys.argv[1:]
    run = measure(name, int(count), float(seconds), int(limit) or None, is_empty=bool(empty))
    print(json.dumps(asyncio.run(run)))
