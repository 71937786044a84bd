"""A whole `inspect eval` of 40 official Filesystem samples, beside release 0.1.0 and Inspect alone.

The model is a loopback OpenAI API that answers at once, and makes the same 16 calls in every sample.
MCPMARK_TEST_SOURCE and MCPMARK_TEST_OFFICIAL replace the downloads, as in tests/test_official_checkout.py.
"""

import asyncio
import json
import os
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
import venv
from pathlib import Path

from inspect_ai.log import list_eval_logs, read_eval_log_sample_summaries

import mcpmark_inspect
from benchmarks._machine import busy_seconds
from benchmarks.scripted import CALLS, empty
from tests.support.model_api import ModelApi

_RELEASE = "5d97b10"
_SAMPLES = 40
_ROUNDS = 3


def next_step(results: list[str]) -> tuple[str, str] | str:
    """Find the folder, and then list, write and read in turn."""
    if not results:
        return "list_allowed_directories", "{}"
    if len(results) == CALLS:
        return "Done."
    # Release 0.1.0 shows a result as plain text, and later ones inside JSON.
    folder = results[0].replace("\\n", "\n").splitlines()[-1].split('"')[0]
    note = f"{folder}/note.txt"
    tool, arguments = [
        ("read_text_file", {"path": note}),
        ("list_directory", {"path": folder}),
        ("write_file", {"path": note, "content": results[-1][:1000]}),
    ][len(results) % 3]
    return tool, json.dumps(arguments)


def timed_run(python: str, task: list[str]) -> tuple[float, float]:
    """The command's seconds, and the machine's CPU seconds meanwhile."""
    command = [python, str(Path(sys.executable).with_name("inspect")), "eval", *task]
    command += ["--model", "openai/gpt-5", "--epochs", "4", "--display", "none", "--log-dir"]
    with tempfile.TemporaryDirectory() as logs, ModelApi(next_step) as api:
        variables = os.environ | {"OPENAI_BASE_URL": f"{api.url}/v1", "OPENAI_API_KEY": "scripted"}
        start, busy = time.perf_counter(), busy_seconds()
        run = subprocess.run([*command, logs], env=variables, capture_output=True, check=False)
        spent = time.perf_counter() - start, busy_seconds() - busy
        if run.returncode:
            sys.exit(run.stderr.decode())
        samples = read_eval_log_sample_summaries(list_eval_logs(logs)[0])
    if sum(not one.error and (one.message_count or 0) > 2 * CALLS for one in samples) != _SAMPLES:
        sys.exit(f"Not all of {_SAMPLES} samples ended without an error after {CALLS} calls.")
    return spent


def install_release(folder: str) -> str:
    """Make an environment with the release and this one's libraries, and return its Python."""
    venv.create(folder, symlinks=True)
    python, origin = f"{folder}/bin/python", f"git+{Path(__file__).parents[1].as_uri()}@{_RELEASE}"
    pip = [sys.executable, "-m", "pip", "--python", python]
    subprocess.run([*pip, "install", "--quiet", "--no-deps", origin], check=True)
    libraries = sysconfig.get_path("purelib", "venv", {"base": folder})
    Path(libraries, "libraries.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
    return python


def commands(folder: str) -> dict[str, tuple[str, list[str]]]:
    """The Python and the task's arguments of each side."""
    options = {"suite": "easy"}
    if source := os.environ.get("MCPMARK_TEST_SOURCE"):
        options["source"] = source
    if material := os.environ.get("MCPMARK_TEST_OFFICIAL"):
        options["states"] = f"{material}/states"
    outline = Path(folder, "outline.json")
    outline.write_text(
        json.dumps(asyncio.run(empty.outline(mcpmark_inspect.filesystem(**options)))), encoding="ascii"
    )
    task = ["mcpmark_inspect/filesystem", *(f"-T{name}={value}" for name, value in options.items())]
    return {
        "0.1.0": (install_release(folder), task),
        "This checkout": (sys.executable, task),
        "Inspect alone": (sys.executable, [os.path.relpath(empty.__file__), f"-Tfile={outline}"]),
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        sides = commands(folder)
        # This fills the cache with what the release keeps under names of its own.
        timed_run(*sides["0.1.0"])
        rounds = [[timed_run(*side) for side in sides.values()] for _ in range(_ROUNDS)]
    release = statistics.median(runs[0][0] for runs in rounds)
    for name, runs in zip(sides, zip(*rounds, strict=True), strict=True):
        seconds, cpu = zip(*runs, strict=True)
        print(
            f"{name}: {statistics.median(seconds):.1f} s ({min(seconds):.1f} to {max(seconds):.1f}), "
            f"{statistics.median(seconds) / release:.2f} times the release's, "
            f"with {statistics.median(cpu):.1f} s of CPU"
        )


if __name__ == "__main__":
    main()
