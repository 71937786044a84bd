"""Over 1,000 reference samples on all five services, as a user would run them: `make check-long-run`."""

import subprocess
import sys
from pathlib import Path

from inspect_ai.log import list_eval_logs, read_eval_log_sample_summaries


def test_every_sample_of_a_long_run_passes_and_leaves_nothing(sample_folders):
    inspect = Path(sys.executable).with_name("inspect")
    flags = ["--solver", "mcpmark_inspect/reference", "--model", "none", "--epochs", "17"]
    subprocess.run([inspect, "eval", "mcpmark_inspect/mcpmark", *flags], check=True)
    (log,) = list_eval_logs("logs")
    samples = read_eval_log_sample_summaries(log)
    assert len(samples) >= 1000
    assert [(one.id, one.error) for one in samples if one.error or one.scores["verify"].value != "C"] == []
    assert sample_folders() == []
