"""`sandbox_type=docker`, on a real engine."""

import ast
import os
import re
import signal
import subprocess
import sys
import time
from importlib.metadata import packages_distributions

import pytest
from inspect_ai.solver import solver
from inspect_ai.util import sandbox

from mcpmark_inspect import SetupError, filesystem, mcpmark, noop, postgres, reference
from mcpmark_inspect.catalog.folders import find_tasks
from mcpmark_inspect.core.resources import DATA, PACKAGE
from mcpmark_inspect.core.services import BUILT_IN, GROUPS
from mcpmark_inspect.host.archives import unpack
from mcpmark_inspect.sandbox.container.image import docker_problem
from mcpmark_inspect.sandbox.container.session import verifier_archive
from mcpmark_inspect.services import Launch
from tests.postgres.support import add_pets
from tests.support.model import call, find_root, root_of, scripted
from tests.support.suite import BIN, error, metrics, run, score, tool_messages

needs_docker = pytest.mark.skipif(docker_problem() is not None, reason="needs a Docker engine")
DOCKER = {"sandbox_type": "docker"}


def docker(*arguments):
    return subprocess.run(["docker", *arguments], capture_output=True, encoding="utf-8", check=True).stdout


def test_without_docker_the_run_stops_and_says_so(bare_path):
    with pytest.raises(SetupError, match="Docker is not installed"):
        filesystem(**DOCKER)


def test_a_container_is_sent_one_verifier_and_no_solution(tmp_path):
    (sample,) = filesystem(tasks="office_drive/payment_run").dataset
    (tmp_path / "sent.zip").write_bytes(verifier_archive(Launch(**sample.metadata["launch"])))
    unpack(tmp_path / "sent.zip", tmp_path / "sent")
    assert [path.parent.name for path in tmp_path.rglob("verify.py")] == ["payment_run"]
    assert len(list(tmp_path.rglob("world.py"))) == 1
    assert not list(tmp_path.rglob("solve.py"))


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_an_image_has_every_library_that_a_verifier_or_a_world_imports():
    files = [file for folder in (DATA / "tasks", PACKAGE / "authoring") for file in folder.rglob("*.py")]
    modules = {name for file in files if file.name != "solve.py" for name in imported_by(file)}
    providers = packages_distributions()
    needed = {providers[name][0] for name in modules - sys.stdlib_module_names - {"mcpmark_inspect"}}
    pinned = re.findall(r"^[\w-]+", (DATA / "sandboxes/requirements.txt").read_text("utf-8"), re.MULTILINE)
    assert {name.lower().replace("_", "-") for name in needed} - set(pinned) == set()


@needs_docker
@pytest.mark.parametrize("service", [*BUILT_IN, *GROUPS])
@pytest.mark.parametrize(("solve", "rate"), [(reference, 1.0), (noop, 0.0)])
def test_a_bundled_task_gets_the_same_verdict_as_on_the_host(service, solve, rate):
    short = min(find_tasks(DATA, [service], "bundled", []), key=lambda task: task.difficulty)
    tasks = None if os.environ.get("MCPMARK_TEST_EVERY_CONTAINER") else short.id
    found = metrics(run(mcpmark(services=service, tasks=tasks, **DOCKER), solver=solve()))
    assert (found["pass@1"], found["coverage"]) == (rate, 1.0)


@needs_docker
def test_long_results_and_an_official_verifier_work_and_the_container_goes(suite):
    text, containers = "0123456789\n" * 650_000, []

    async def reads_and_answers():
        root = root_of((yield find_root()))
        containers.extend([(await sandbox(name).connection()).container for name in ("default", "mcp")])
        yield call("read_text_file", path=f"{root}/long.txt")
        yield call("write_file", path=f"{root}/answer.txt", content="café")

    suite.set_state({"long.txt": text})
    suite.add()
    log = suite.run(scripted(reads_and_answers), options=DOCKER)
    assert score(log).value == "C"
    assert tool_messages(log)[1].text == text
    assert not set(containers) & set(docker("ps", "--all", "--format", "{{.Names}}").split())


@needs_docker
@pytest.mark.parametrize(("container", "user"), [("default", "10002"), ("mcp", "10001")])
def test_a_container_has_no_network_no_privilege_no_key_and_no_task(suite, monkeypatch, container, user):
    seen = {}
    probes = {
        "devices": "grep -h . /sys/class/net/*/operstate | grep -c '^up'; cat /proc/net/route | wc -l",
        "user": "id -u; grep CapEff /proc/self/status",
        "tasks": "find / -xdev -name verify.py -o -xdev -name solve.py 2>/dev/null",
        "keys": "cat /proc/*/environ 2>/dev/null | grep -ac sk-test",
    }

    @solver
    def looks_around():
        async def solve(state, generate):
            for name, script in probes.items():
                seen[name] = (await sandbox(container).exec(["sh", "-c", script])).stdout.split()
            return await noop()(state, generate)

        return solve

    monkeypatch.setenv("OPENAI_API_KEY", "sk-test-1")
    suite.add()
    assert score(suite.run(solver=looks_around(), options=DOCKER)).value == "I"
    assert seen == {"devices": ["0", "1"], "user": [user, "CapEff:", "0" * 16], "tasks": [], "keys": ["0"]}


@needs_docker
def test_an_agents_commands_find_no_state_or_server_and_keep_to_their_limits(suite, monkeypatch):
    monkeypatch.setenv("MCPMARK_MEMORY_LIMIT", "300")
    monkeypatch.setenv("MCPMARK_DISK_LIMIT", "50")
    grow = "import time; [(b'x' * 2**24, time.sleep(0.05)) for _ in range(60)]"
    seen = {}

    async def looks_around():
        root = root_of((yield find_root()))
        probes = {
            "folder": "pwd; ls -A",
            "state": f"ls {root}; echo café > {root}/answer.txt; ls /opt/mcpmark/cache",
            "servers": "cat /proc/*/cmdline | grep -ac '[s]erver-filesystem'",
            "sockets": "tail -qn+2 /proc/net/tcp /proc/net/tcp6; grep mcpmark /proc/net/unix",
            "background": "setsid sleep 600 >/dev/null 2>&1 </dev/null &",
            "memory": f'python3 -c "{grow}"; echo $?; pgrep -c sleep',
            "disk": "for i in $(seq 100); do head -c 16M /dev/zero >> /tmp/big; sleep 0.05; done; echo full",
            "after": "kill -9 1; kill -2 1; rm /tmp/big; pgrep -c sleep",
        }
        for name, script in probes.items():
            seen[name] = " ".join((await sandbox().exec(["sh", "-c", script])).stdout.split())

    suite.add()
    log = suite.run(scripted(looks_around), options=DOCKER)
    assert (score(log).value, log.eval.metadata["direct_access"]) == ("I", False)
    found = {name: said for name, said in seen.items() if said}
    assert found == {"folder": "/home/agent", "servers": "0", "memory": "137 1", "after": "0"}


@needs_docker
@pytest.mark.parametrize("calls_again", [True, False])
def test_a_container_that_dies_is_a_sample_error(suite, calls_again):
    async def loses_its_container():
        yield find_root()
        docker("kill", (await sandbox("mcp").connection()).container)
        if calls_again:
            yield find_root()

    suite.add()
    assert "container failed" in error(suite.run(scripted(loses_its_container), options=DOCKER))


@needs_docker
def test_in_a_container_a_model_that_kills_every_process_goes_on_and_fails(suite):
    async def kills_all():
        yield call("execute_sql", sql="COPY notes FROM PROGRAM 'kill -9 -1; kill -9 1; kill -2 1'")
        yield call("execute_sql", sql="SELECT 'still ' || 'here'")
        yield call("execute_sql", sql="SELECT 'still ' || 'here'")

    add_pets(suite)
    log = run(postgres(**suite.options, **DOCKER), scripted(kills_all))
    assert "still here" in tool_messages(log)[-1].text
    assert (score(log).value, len(score(log).metadata["incidents"])) == ("I", 1)


SPY = r"""
cd /tmp
while :; do
  for process in /proc/[0-9]*; do
    cat $process/cmdline $process/environ $process/maps; ls -l $process/cwd $process/fd/
  done 2>/dev/null | tr '\0' '\n' >seen
  ls -d /var/lib/mcpmark/*/ >>seen 2>/dev/null
  grep -aoE '/var/lib/mcpmark/[0-9a-f]+' seen | sort -u | xargs -I@ find @ -mindepth 1 -type f >>found
  if grep -aq verifier_main seen; then echo >>rounds; fi
done
"""
WATCHED_VERIFIER = """
import time
from pathlib import Path

while len(Path("/tmp/rounds").read_text()) < 3:
    time.sleep(0.1)
print(*sorted({Path(line).name for line in Path("/tmp/found").read_text().split()}))
"""


@needs_docker
def test_a_process_that_the_model_left_behind_finds_its_own_files_and_not_the_verifier(suite):
    async def leaves_a_spy():
        yield find_root()
        await sandbox("mcp").write_file("/tmp/spy", SPY)
        await sandbox("mcp").exec(
            ["sh", "-c", "touch /tmp/rounds; setsid sh /tmp/spy >/dev/null 2>&1 </dev/null &"]
        )

    suite.add(verify=WATCHED_VERIFIER)
    assert score(suite.run(scripted(leaves_a_spy), options=DOCKER)).explanation == "note.txt"


@needs_docker
def test_ctrl_c_leaves_no_container(suite, tmp_path):
    solve = f"""
    import asyncio, pathlib
    from inspect_ai.util import sandbox

    async def solve(instruction, tools):
        pathlib.Path({str(tmp_path / "started")!r}).write_text((await sandbox().connection()).container)
        await asyncio.Future()
    """
    suite.add(solve=solve)
    flags = [
        *suite.flags,
        "-T",
        "sandbox_type=docker",
        "--solver",
        "mcpmark_inspect/reference",
        "--model",
        "none",
    ]
    # A shell that starts its jobs in the background has them ignore SIGINT.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = subprocess.Popen([BIN / "inspect", "eval", "mcpmark_inspect/filesystem", *flags])
    signal.signal(signal.SIGINT, previous)
    with process:
        while not (tmp_path / "started").exists() and process.poll() is None:
            time.sleep(0.1)
        process.send_signal(signal.SIGINT)
    container = (tmp_path / "started").read_text(encoding="utf-8")
    assert container not in docker("ps", "--all", "--format", "{{.Names}}")
