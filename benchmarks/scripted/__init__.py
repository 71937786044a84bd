"""Whole evals with a scripted model, for the benchmarks to time."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

CALLS = 16
TURNS = CALLS + 1


@dataclass
class Figures:
    seconds: float
    machine_cpu: float
    own_cpu: float
    """Of the eval's process, which has one core at most."""
    rare_stall: float
    """How long an answer of the model waited for the event loop, at the 99th percentile."""
    longest_stall: float
    longest_collection: float
    """The longest pause for Python's garbage collector."""


def scripted_eval(
    service: str, samples: int, *, seconds_a_turn: float = 0, at_once: int = 0, is_empty: bool = False
) -> Figures:
    """In a process of its own. With no `at_once`, Inspect chooses."""
    command = [sys.executable, "-m", __name__, *map(str, [service, samples, seconds_a_turn, at_once])]
    command += ["empty"] if is_empty else []
    variables = os.environ | {"INSPECT_DISPLAY": "none"}
    run = subprocess.run(
        command, cwd=Path(__file__).parents[2], env=variables, capture_output=True, check=False
    )
    if run.returncode:
        sys.exit(run.stderr.decode())
    return Figures(**json.loads(run.stdout.splitlines()[-1]))
