"""Whole evals with a scripted model, for the benchmarks to time."""

import contextlib
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import psutil

CALLS = 16
TURNS = CALLS + 1

_WEIGHING_SECONDS = 3


@dataclass
class Figures:
    seconds: float
    machine_cpu: float
    own_cpu: float
    """Of the eval's process, which has one core at most."""
    rare_stall: float
    """How long an answer of the model waited for the event loop, at the 99th percentile."""
    longest_stall: float
    own_peak: int = 0
    children_peak: int = 0


def busy_seconds() -> float:
    """Of the whole machine, as a jail's processes are not counted among this one's children."""
    times = psutil.cpu_times()
    return times.user + times.nice + times.system


def memory_of(processes: list[psutil.Process]) -> int:
    """Shared pages are split among the processes that have them, where the system can tell."""
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            memory = process.memory_full_info()
            total += getattr(memory, "pss", memory.uss)
    return total


def scripted_eval(service: str, samples: int, *, seconds_a_turn: float = 0, at_once: int = 0) -> Figures:
    """In a process of its own. With no `at_once`, Inspect chooses."""
    command = [sys.executable, "-m", __name__, *map(str, [service, samples, seconds_a_turn, at_once])]
    own_peak = children_peak = 0
    variables = os.environ | {"INSPECT_DISPLAY": "none"}
    with subprocess.Popen(
        command, cwd=Path(__file__).parents[2], env=variables, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as run:
        process = psutil.Process(run.pid)
        while True:
            with contextlib.suppress(subprocess.TimeoutExpired):
                output, errors = run.communicate(timeout=_WEIGHING_SECONDS)
                break
            own_peak = max(own_peak, memory_of([process]))
            children_peak = max(children_peak, memory_of(process.children(recursive=True)))
    if run.returncode:
        sys.exit(errors.decode())
    return Figures(**json.loads(output.splitlines()[-1]), own_peak=own_peak, children_peak=children_peak)
