"""The temporary folder, or the log folder, is a small disk that fills up. The errors are then redone."""

import re
import subprocess
from pathlib import Path

import pytest

from checks.troubled import assert_complete, eval_words, inspect, newest_log, opened, outcomes
from tests.support.suite import SHORT_TASKS

FULL = r"The disk of \S+ is full, or was"


class SmallDisk:
    """A tmpfs at `small`, which only this mount namespace has."""

    def __init__(self, holder):
        self.prefix = ["nsenter", f"--target={holder}", "--user", "--mount", "--preserve-credentials", "--wd"]
        self.inside = Path("small").resolve()
        self.from_outside = Path(f"/proc/{holder}/root{self.inside}")


@pytest.fixture
def disk():
    Path("small").mkdir()
    script = "mount -t tmpfs -o size=256m tmpfs small && echo mounted && exec cat"
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"mounted\n"
        yield SmallDisk(holder.pid)


@pytest.mark.parametrize("service", SHORT_TASKS)
def test_a_temporary_folder_that_is_full_for_a_moment_is_never_a_zero(service, disk):
    """Some stand-ins keep their state in memory, and a site's small change fits in its database's file."""
    cases = {
        "idleness": "^I$",
        "disk set-up": FULL,
        "disk call": FULL if service in {"filesystem", "postgres", "github"} else f"^C$|{FULL}",
        "disk verifier": FULL,
        "nothing": "^C$",
    }
    printed = inspect("eval", *eval_words(service, cases), prefix=disk.prefix, TMPDIR=disk.inside)
    first = newest_log()
    assert first.status == "error", printed
    for (mishap, pattern), outcome in zip(cases.items(), outcomes(first), strict=True):
        assert re.search(pattern, outcome), (mishap, outcome)
    assert list(disk.from_outside.glob("*mcpmark*")) == []

    inspect("eval-retry", first.location, "--max-samples", "1", prefix=disk.prefix, TMPDIR=disk.inside)
    assert_complete(newest_log(), samples=len(cases), fails=1)
    assert opened() == len(cases) + sum(sample.error is not None for sample in first.samples)


@pytest.mark.parametrize("service", SHORT_TASKS)
def test_a_temporary_folder_that_stays_full_loses_no_finished_sample(service, disk):
    """Inspect drafts its log there too, so the eval may stop early."""
    words = eval_words(service, ["idleness", "nothing", "disk from-now-on", "nothing"])
    inspect("eval", *words, "--log-buffer", "10", prefix=disk.prefix, TMPDIR=disk.inside)
    first, before = newest_log(), opened()
    assert all(re.search(FULL, outcome) for outcome in outcomes(first)[2:]), outcomes(first)

    (disk.from_outside / "filler").unlink()
    inspect("eval-retry", first.location, "--max-samples", "1", prefix=disk.prefix, TMPDIR=disk.inside)
    assert_complete(newest_log(), samples=4, fails=1)
    assert opened() == before + 2


def test_a_statement_that_would_fill_the_disk_is_a_fail_and_leaves_room(disk):
    inspect(
        "eval", *eval_words("postgres", ["cross-join", "nothing"]), prefix=disk.prefix, TMPDIR=disk.inside
    )
    assert outcomes(newest_log()) == ["I", "C"]


@pytest.mark.parametrize(("service", "again"), [("filesystem", "eval-retry"), ("notion", "eval-set")])
def test_a_full_log_folder_stops_the_eval_and_loses_no_finished_sample(service, again, disk):
    words = eval_words(service, ["idleness", "disk from-now-on", "nothing"], logs=disk.inside / "logs")
    # An immediate retry, which is the default, drops Inspect's buffer of samples that are not yet in the log.
    first = ["eval"] if again == "eval-retry" else ["eval-set", "--no-retry-immediate", "--retry-attempts=1"]
    printed = inspect(*first, *words, prefix=disk.prefix, INSPECT_DISPLAY="plain", COLUMNS="300")
    assert "No space left on device" in printed
    logs, before = disk.from_outside / "logs", opened()
    assert outcomes(newest_log(logs)) == ["I"]

    (disk.from_outside / "filler").unlink()
    (log,) = logs.glob("*.eval")
    same = words if again == "eval-set" else [f"small/logs/{log.name}", "--log-dir", "small/logs"]
    printed = inspect(again, *same, prefix=disk.prefix)
    assert_complete(newest_log(logs), samples=3, fails=1)
    assert opened() == before + 1, printed
