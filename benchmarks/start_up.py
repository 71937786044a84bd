"""From the command to the first model call, beside an empty Inspect task. And what other evals pay."""

import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from mcpmark_inspect.core.services import BUILT_IN

_ROUNDS = 3
_PATIENCE_SECONDS = 300

_EMPTY_TASK = """
from inspect_ai import Task, task
from inspect_ai.dataset import Sample

@task
def empty():
    return Task(dataset=[Sample(input="Hello.")])
"""
_LOADING = """
import importlib.metadata, time, inspect_ai
(ours,) = importlib.metadata.entry_points(group="inspect_ai", name="mcpmark_inspect")
start = time.perf_counter()
ours.load()
print(time.perf_counter() - start)
"""


def seconds_to_first_call(task: str, folder: str) -> float:
    """The model's API is a socket that notes the first connection."""
    inspect = str(Path(sys.executable).with_name("inspect"))
    with socket.create_server(("127.0.0.1", 0)) as api:
        api.settimeout(_PATIENCE_SECONDS)
        variables = {"TIMED_API_KEY": "none", "TIMED_BASE_URL": f"http://127.0.0.1:{api.getsockname()[1]}"}
        command = [inspect, "eval", task, "--model", "openai-api/timed/model"]
        start = time.perf_counter()
        with subprocess.Popen(
            [*command, "--display", "none"], cwd=folder, env=os.environ | variables, stderr=subprocess.DEVNULL
        ) as run:
            try:
                with api.accept()[0]:
                    return time.perf_counter() - start
            finally:
                run.terminate()


def main() -> None:
    tasks = ["empty.py", *(f"mcpmark_inspect/{name}" for name in (*BUILT_IN, "mcpmark"))]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "empty.py").write_text(_EMPTY_TASK, encoding="utf-8")
        rounds = [[seconds_to_first_call(task, folder) for task in tasks] for _ in range(_ROUNDS)]
    # The least, as a cold cache and the machine's other work can only add.
    empty, *ours = map(min, zip(*rounds, strict=True))
    print(f"An empty task: {empty:.2f} s to the first model call")
    for task, seconds in zip(tasks[1:], ours, strict=True):
        print(f"{task}: {seconds - empty:.2f} s more")
    loads = [float(subprocess.check_output([sys.executable, "-c", _LOADING])) for _ in range(_ROUNDS)]
    print(f"Other evals: {statistics.median(loads) * 1000:.0f} ms to load the extension")


if __name__ == "__main__":
    main()
