"""Ctrl-C, SIGTERM and SIGKILL, sent to real `inspect` and `mcpmark-inspect` processes, on every service."""

import contextlib
import json
import os
import pty
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from inspect_ai.log import read_eval_log, read_eval_log_sample_summaries

from mcpmark_inspect.core.resources import DATA
from tests.github_workflows.conftest import act, cache, launch, mirror, state  # noqa: F401
from tests.github_workflows.support import job, workflow
from tests.support.leftovers import Job, is_alive, wait_for
from tests.support.suite import BIN, command, metrics

TASKS = {
    "filesystem": "office_drive/emergency_contact",
    "postgres": "vet_practice/weight_in_pounds",
    "notion": "evening_college/withdraw_student",
    "github": "platform_config/offboard_vendor",
    "playwright": "forum/mark_solution",
}
STAGES = ("finished", "set_up", "call", "verifier")
# It fails if it is interrupted and can still say so.
VERIFIER = """
import pathlib, signal, sys, time
signal.signal(signal.SIGINT, lambda *_: sys.exit(1))
signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
if {stage!r} == "verifier" and pathlib.Path({folder!r}, "hold").exists():
    pathlib.Path({folder!r}, "reached", "{service}-verifier").touch()
    time.sleep(900)
"""
FLAGS = ["--model", "none", "--max-samples", "20", "--log-dir", "logs"]


@pytest.fixture(autouse=True)
def temporary(sample_folders, tmp_path, monkeypatch):
    """A short TMPDIR that all can enter, so that nothing has a reason to go elsewhere."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        Path(folder).chmod(0o755)
        monkeypatch.setenv("TMPDIR", folder)
        monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
        monkeypatch.setenv("MCPMARK_TOOL_TIMEOUT", "900")
        yield Path(folder)


@pytest.fixture
def held(tmp_path):
    for service, name in TASKS.items():
        bundled = (DATA / "tasks" / service / "bundled" / name).parent
        category = tmp_path / "source/tasks" / service / "held" / bundled.name
        others = [path.parent.name for path in bundled.glob("*/verify.py")]
        shutil.copytree(bundled, category, ignore=shutil.ignore_patterns(*others, "__pycache__"))
        for stage in STAGES:
            (category / stage).mkdir()
            (category / stage / "description.md").write_text("Wait.", encoding="utf-8")
            verifier = VERIFIER.format(stage=stage, service=service, folder=str(tmp_path))
            (category / stage / "verify.py").write_text(verifier, encoding="utf-8")
    (tmp_path / "reached").mkdir()
    (tmp_path / "hold").touch()
    shutil.copy(Path(__file__).with_name("held_eval.py"), tmp_path)


def has_reached(count):
    return len(list(Path("reached").iterdir())) == count


def solved():
    return Path("solved").read_text(encoding="utf-8").split() if Path("solved").exists() else []


def all_in_place(temporary):
    """The finished samples are known by their folders' being gone."""
    return has_reached(15) and len(solved()) == 15 and len(list(temporary.glob("mcpmark-sample-*"))) == 15


def assert_no_process_is_left(run, temporary):
    assert run.survivors() == []
    # These would have been started after the last look.
    wait_for(lambda: not working_in(temporary), 30)
    assert working_in(temporary) == []
    segments = Path("/proc/sysvipc/shm").read_text(encoding="ascii").splitlines()[1:]
    assert [line for line in segments if int(line.split()[4]) in {one.pid for one in run.seen}] == []


def working_in(folder):
    return [
        process.info["cmdline"]
        for process in psutil.process_iter(["cwd", "cmdline"])
        if (process.info["cwd"] or "").startswith(str(folder))
    ]


def assert_nothing_is_left(run, temporary):
    assert_no_process_is_left(run, temporary)
    assert list(temporary.iterdir()) == []
    assert [path for path in Path("data").rglob("*") if path.is_socket()] == []


def verdicts(log):
    summaries = read_eval_log_sample_summaries(str(log))
    return {(one.id, one.epoch): one.scores["verify"].value for one in summaries if one.scores}


def assert_only_the_rest_is_redone(*again):
    Path("hold").unlink()
    Path("solved").unlink()
    result = command("inspect", *again)
    assert result.returncode == 0, result.stderr
    assert sorted(name.split("/")[-1] for name in solved()) == sorted(STAGES[1:] * 5)
    log = read_eval_log(str(max(Path("logs").glob("*.eval"))), header_only=True)
    assert (log.status, metrics(log)["coverage"], metrics(log)["pass@1"]) == ("success", 1.0, 1.0)


@pytest.mark.parametrize(
    ("number", "to_group", "verb", "jail"),
    [
        (signal.SIGINT, True, "eval", "none"),
        (signal.SIGTERM, False, "eval", "auto"),
        (signal.SIGTERM, True, "eval-set", "auto"),
    ],
)
def test_an_orderly_stop_at_every_stage(held, temporary, number, to_group, verb, jail):
    words = [verb, "held_eval.py", "-T", f"jail={jail}", *FLAGS]
    with Job([BIN / "inspect", *words], in_background=not to_group) as run:
        run.wait_until(lambda: all_in_place(temporary))
        run.send(number, to_group=to_group)
        code = run.wait()
        assert_nothing_is_left(run, temporary)
    assert code == 143 or number == signal.SIGINT
    (log,) = Path("logs").glob("*.eval")
    assert read_eval_log(str(log), header_only=True).status == "cancelled"
    assert [(name.split("/")[-1], value) for (name, _), value in verdicts(log).items()] == [
        ("finished", "C")
    ] * 5
    assert_only_the_rest_is_redone(*(words if verb == "eval-set" else ["eval-retry", log]))


@pytest.mark.parametrize(("verb", "jail"), [("eval", "auto"), ("eval-set", "none")])
def test_sigkill_at_every_stage(held, temporary, verb, jail):
    words = [verb, "held_eval.py", "-T", f"jail={jail}", *FLAGS]
    with Job([BIN / "inspect", *words]) as run:
        run.wait_until(lambda: all_in_place(temporary))
        # Inspect records a sample just after its folder has gone.
        time.sleep(2)
        run.send(signal.SIGKILL)
        assert all(any(word in line for line in run.seen.values()) for word in ("checkpointer", "renderer"))
        assert_no_process_is_left(run, temporary)
    assert len(list(temporary.iterdir())) == 15
    (log,) = Path("logs").glob("*.eval")
    result = command("inspect", "log", "recover", log, "--output", "recovered.eval", "--no-cleanup")
    assert result.returncode == 0, result.stderr
    assert list(verdicts("recovered.eval").values()) == ["C"] * 5
    assert_only_the_rest_is_redone(*(words if verb == "eval-set" else ["eval-retry", log]))
    assert list(temporary.iterdir()) == []


def test_cleaning_up_after_sigkill_spares_a_running_eval(held, temporary):
    words = [
        BIN / "inspect",
        "eval",
        "held_eval.py",
        "-T",
        "tasks=vet_practice/call,office_drive/call",
        *FLAGS,
    ]
    with Job(words) as running:
        running.wait_until(lambda: has_reached(2))
        its_folders = set(temporary.iterdir())
        its_servers = [
            one for one, line in running.seen.items() if "checkpointer" in line or "dist/index." in line
        ]
        for mark in Path("reached").iterdir():
            mark.unlink()
        with Job(words) as killed:
            killed.wait_until(lambda: has_reached(2))
            killed.send(signal.SIGKILL, to_group=True)
            assert killed.survivors() == []
        assert "Removed 2 " in command("inspect", "sandbox", "cleanup", "mcpmark_notion").stderr
        assert set(temporary.iterdir()) == its_folders
        assert [is_alive(one) for one in its_servers] == [True, True]
        # The second one cuts Inspect's own clean-up short.
        for _ in range(2):
            running.send(signal.SIGINT, to_group=True)
            time.sleep(0.5)
        running.wait()
        assert_no_process_is_left(running, temporary)
        assert list(temporary.iterdir()) == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_while_the_reference_solutions_start(temporary, number):
    words = ["eval", "mcpmark_inspect/mcpmark", "-T", f"tasks={','.join(TASKS.values())}", "--epochs", "4"]
    with Job([BIN / "inspect", *words, "--solver", "mcpmark_inspect/reference", *FLAGS]) as run:
        run.wait_until(lambda: len(list(temporary.glob("mcpmark-sample-*"))) > 2)
        time.sleep(random.Random(os.environ.get("MCPMARK_TEST_SEED", "0") + number.name).uniform(0, 4))
        run.send(number, to_group=True)
        run.wait()
        if number == signal.SIGKILL:
            assert_no_process_is_left(run, temporary)
            command("inspect", "sandbox", "cleanup", "mcpmark_postgres")
            assert list(temporary.iterdir()) == []
        else:
            assert_nothing_is_left(run, temporary)
    (log,) = Path("logs").glob("*.eval")
    assert set(verdicts(log).values()) <= {"C"}


def test_sigterm_while_the_task_is_built(held, temporary):
    world = Path("source/tasks/filesystem/held/office_drive/world.py")
    with world.open("a", encoding="utf-8") as file:
        file.write("import tempfile, time\nwith tempfile.TemporaryDirectory():\n    time.sleep(900)\n")
    words = ["eval", "mcpmark_inspect/filesystem", "-T", "source=source", "-T", "suite=held", *FLAGS]
    with Job([BIN / "inspect", *words], stderr=subprocess.PIPE) as run:
        run.wait_until(lambda: any(path.is_dir() for path in temporary.iterdir()))
        run.send(signal.SIGTERM)
        code, said = run.wait(), run.process.stderr.read().decode()
        assert (code, "Traceback" in said) == (143, False), said
        assert_nothing_is_left(run, temporary)


def test_sigterm_gives_the_terminal_back(held, temporary):
    screen, terminal = pty.openpty()
    shown = bytearray()

    def read():
        with contextlib.suppress(OSError):
            while chunk := os.read(screen, 2**16):
                shown.extend(chunk)

    words = ["eval", "held_eval.py", "-T", "tasks=office_drive", "--display", "full", *FLAGS]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with Job([BIN / "inspect", *words], env=os.environ | {"TERM": "xterm"}, **streams) as run:
        os.close(terminal)
        (reader := threading.Thread(target=read)).start()
        run.wait_until(lambda: has_reached(3) and b"\x1b[?1049h" in shown)
        run.send(signal.SIGTERM)
        assert run.wait() == 143
        assert_nothing_is_left(run, temporary)
    reader.join()
    os.close(screen)
    assert shown.rfind(b"\x1b[?1049l") > shown.rfind(b"\x1b[?1049h")
    assert b"Traceback" not in shown
    assert read_eval_log(str(*Path("logs").glob("*.eval")), header_only=True).status == "cancelled"


@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_stopped_audit_leaves_nothing(temporary, number, code):
    names = [TASKS[service] for service in ("postgres", "playwright", "filesystem")]
    words = ["audit", "--tasks", ",".join(names), "--seeds", "0", "--jail", "none"]
    with Job([BIN / "mcpmark-inspect", *words], stdout=subprocess.PIPE) as run:
        run.wait_until(lambda: run.look() or any("renderer" in line for line in run.seen.values()))
        run.send(number, to_group=True)
        assert run.wait() == code
        assert_nothing_is_left(run, temporary)
        assert b"FAULTY" not in run.process.stdout.read()


@pytest.mark.parametrize(
    ("service", "number"), [*zip(TASKS, [signal.SIGINT, signal.SIGTERM] * 3, strict=False)]
)
def test_a_stopped_serve_gives_its_verdict_and_leaves_nothing(temporary, service, number):
    with Job([BIN / "mcpmark-inspect", "serve", TASKS[service], "--json"], stdout=subprocess.PIPE) as run:
        run.process.stdout.readline()
        run.send(number, to_group=True)
        assert (json.loads(run.process.stdout.readline())["verdict"], run.wait()) == ("fail", 1)
        assert_nothing_is_left(run, temporary)


def test_a_stopped_serve_has_no_verdict_if_it_never_served(suite, temporary):
    suite.add()
    words = ["serve", "filesystem/mine/desk/answer", "--source", suite.source, "--states", suite.states]
    (temporary / "mcpmark-sample-of-a-killed-run").mkdir()
    server = "sh -c 'touch started; cat >/dev/null; exit' {root}"
    with Job([BIN / "mcpmark-inspect", *words, "--server", server], stdout=subprocess.PIPE) as run:
        run.wait_until(lambda: any(temporary.glob("*/server/started")))
        run.send(signal.SIGTERM)
        assert run.wait() == 2
        assert_nothing_is_left(run, temporary)
        assert b"stopped before the task could be served" in run.process.stdout.read()


ANOTHER_EVAL = """
import anyio, inspect_ai, json, mcpmark_inspect, os, signal, sys
from inspect_ai.solver import solver

@solver
def terminates():
    async def solve(state, generate):
        signal.raise_signal(signal.SIGTERM)
        await anyio.sleep(1)
        return state
    return solve

ours = mcpmark_inspect.filesystem(**json.loads(sys.argv[1]))
signal.signal(signal.SIGTERM, lambda *_: print("the user's handler", flush=True))
(log,) = inspect_ai.eval(ours, solver=[terminates(), mcpmark_inspect.noop()], model="none")
print(log.status, flush=True)
signal.signal(signal.SIGTERM, signal.SIG_DFL)
inspect_ai.eval(inspect_ai.Task(), solver=terminates(), model="none")
"""


def test_a_users_handler_and_other_evals_are_left_alone(suite):
    suite.add()
    result = subprocess.run(
        [sys.executable, "-c", ANOTHER_EVAL, json.dumps(suite.options)], stdout=subprocess.PIPE, check=False
    )
    assert result.stdout.endswith(b"the user's handler\nsuccess\n")
    assert result.returncode == -signal.SIGTERM


RUNS_A_WORKFLOW = """
import anyio, json, sys
from mcpmark_inspect.sandbox.local import local_session
from mcpmark_inspect.services import Launch

async def main():
    async with local_session(Launch(**json.loads(sys.argv[1]))) as session:
        files = [{"path": ".github/workflows/ci.yml", "content": sys.argv[2]}]
        where = {"owner": "mcpmark-eval", "repo": "harmony", "branch": "main"}
        assert not (await session.call("push_files", where | {"message": "Add", "files": files})).is_error
        await anyio.sleep_forever()

anyio.run(main)
"""


@pytest.mark.parametrize("jail", ["auto", "none"])
def test_sigkill_ends_a_running_workflow(launch, temporary, jail):  # noqa: F811
    described = json.dumps(vars(replace(launch, jail=jail)))
    with Job([sys.executable, "-c", RUNS_A_WORKFLOW, described, workflow(wait=job("sleep 987"))]) as run:
        run.wait_until(lambda: run.look() or "sleep 987" in run.seen.values())
        run.send(signal.SIGKILL)
        assert_no_process_is_left(run, temporary)
