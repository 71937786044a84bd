"""Time and memory over the references of all bundled tasks on ten seeds. Exits 1 unless all pass."""

import contextlib
import itertools
import subprocess
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path

import psutil
from inspect_ai.log import EvalSampleSummary, list_eval_logs, read_eval_log_sample_summaries

from benchmarks._machine import memory_of
from mcpmark_inspect.core.instances import split_instance
from mcpmark_inspect.core.services import BUILT_IN, GROUPS

_SEEDS = 10
_WEIGHING_SECONDS = 5


def weighed_run(logs: str) -> dict[float, tuple[int, int]]:
    """The memory of the eval's process and of its children, by the time."""
    command = [str(Path(sys.executable).with_name("inspect")), "eval", "mcpmark_inspect/mcpmark"]
    command += ["--solver", "mcpmark_inspect/reference", "--model", "none", "-T", f"seed=0-{_SEEDS - 1}"]
    command += ["-T", f"services={','.join([*BUILT_IN, *GROUPS])}"]
    weights = {}
    with psutil.Popen([*command, "--display", "none", "--log-dir", logs], stdout=subprocess.DEVNULL) as run:
        while run.poll() is None:
            with contextlib.suppress(psutil.Error):
                weights[time.time()] = memory_of([run]), memory_of(run.children(recursive=True))
            time.sleep(_WEIGHING_SECONDS)
    return weights


def has_passed(sample: EvalSampleSummary) -> bool:
    return not sample.error and sample.scores is not None and sample.scores["verify"].value == "C"


def main() -> None:
    logs = tempfile.mkdtemp(prefix="long-run-")
    weights = weighed_run(logs)
    samples = read_eval_log_sample_summaries(list_eval_logs(logs)[0])
    tasks = len({split_instance(str(sample.id))[0] for sample in samples})
    ends = sorted(datetime.fromisoformat(str(sample.completed_at)).timestamp() for sample in samples)
    # Seed by seed, so each window has about the same work.
    for seed, (start, end) in enumerate(itertools.pairwise([min(weights), *ends[tasks - 1 :: tasks]])):
        own, others = zip(*(pair for at, pair in weights.items() if start <= at <= end), strict=True)
        print(
            f"Up to sample {(seed + 1) * tasks}: {(end - start) / tasks:.2f} s each, and at the peak "
            f"{max(own) / 1e6:.0f} MB in the eval's process and {max(others) / 1e6:.0f} MB in its children"
        )
    passed = sum(map(has_passed, samples))
    print(f"{passed} of {_SEEDS * tasks} passed. The log is in {logs}.")
    sys.exit(passed != _SEEDS * tasks)


if __name__ == "__main__":
    main()
