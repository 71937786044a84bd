"""Every command and program in the README and the guides, taken from the pages and run in a clone.

They run in a virtual environment that the README's own `pip install` fills, so they need the package
registries. It is new, unless MCPMARK_TEST_CACHE keeps it. The model is a loopback API that follows the task's
`solve.py`. `NARROWED` has every change to what the pages say, and `NOT_RUN` what is left out.
If MCPMARK_TEST_PACKAGE is a wheel's absolute path or a git URL, the pages install that in place of the clone.

The guide to MCPMark Verified takes its downloads from MCPMARK_TEST_SOURCE and MCPMARK_TEST_OFFICIAL, as
tests/test_official_checkout.py does, and is skipped without them.
"""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import venv
from pathlib import Path

import httpx
import pytest
from inspect_ai.log import read_eval_log

import mcpmark_inspect
from checks.agents import Solving, as_function, clis_cache, is_listening
from checks.verifiers_example import ChatApi, vf_variables
from tests.support.leftovers import Job
from tests.support.manual import PROJECT, code_blocks, write_examples
from tests.support.model_api import ModelApi
from tests.support.suite import BIN, SHORT_TASKS, command, metrics, only_log, score
from tests.support.web import Loopback, closed_port

SOURCE, MATERIAL = os.environ.get("MCPMARK_TEST_SOURCE"), os.environ.get("MCPMARK_TEST_OFFICIAL")
PACKAGE = shlex.quote(os.environ.get("MCPMARK_TEST_PACKAGE", "."))
NOTION, FILESYSTEM = SHORT_TASKS["notion"], SHORT_TASKS["filesystem"]
OFFICIAL_TASKS = "file_property/size_classification,chinook/customer_data_migration"

NOT_RUN = {"mcpmark-inspect snapshot": "It needs a Notion account that holds MCPMark's templates."}

# By page, each pattern with its replacement. Evals run one or two tasks, and Make uses the checkout's .venv.
NARROWED = {
    "README.md": {
        r"(?<=^pip install )\.$": PACKAGE,
        r"^inspect eval .*": rf"\g<0> -T tasks={NOTION}",
        r"^inspect view": r"\g<0> --port $VIEW_PORT",
        r"^make demo": rf"INSPECT_EVAL_LIMIT=1 \g<0> --assume-old .venv/ready BIN={BIN}",
        r"^make test": rf"PYTEST_ADDOPTS=tests/test_manual.py \g<0> --assume-old .venv/ready "
        f"--assume-old browser BIN={BIN} WORKERS=0",
    },
    "docs/guides/score-a-model.md": {r"^inspect eval-set .*": rf"\g<0> -T tasks={FILESYSTEM} --limit 1"},
    "docs/guides/reproduce-verified.md": {
        r"^mcpmark-inspect prepare .*": rf"\g<0> --tasks {OFFICIAL_TASKS} --source {SOURCE} "
        f"--states {MATERIAL}/states",
        r"^inspect eval-set .*": rf"\g<0> -T tasks={OFFICIAL_TASKS} -T source={SOURCE} "
        f"-T states={MATERIAL}/states",
    },
    "docs/guides/evaluate-an-agent.md": {
        r"^inspect eval .*": rf"\g<0> -T tasks={NOTION}",
        r"notion\(\)": f"notion(tasks={NOTION!r})",
    },
    "docs/guides/compare-servers.md": {"--epochs 4": f"-T tasks={FILESYSTEM}"},
    "docs/guides/write-a-task.md": {},
    "docs/guides/train.md": {
        r"(?<=pip install )\.": PACKAGE,
        "-n 20": "-n 1",
        r"https://api\.openai\.com/v1": "$OPENAI_BASE_URL",
    },
}


def steps(page):
    """The page's commands and programs in order, each as the words that start it."""
    unused = set(NARROWED[page])
    for block in code_blocks(page):
        if block.path:
            continue
        is_python = block.language == "python"
        assert is_python or block.language == "sh"
        for step in [block.code] if is_python else block.code.replace("\\\n", "").splitlines():
            text = step
            for pattern, replacement in NARROWED[page].items():
                text, count = re.subn(pattern, replacement, text)
                if count:
                    unused.discard(pattern)
            if step not in NOT_RUN:
                yield ["python" if is_python else "sh", "-c", text]
    assert not unused


def run_step(words, variables):
    """Run a step, and give what it printed. One that serves gets Ctrl-C once it answers."""
    output, port = Path("output.txt"), closed_port()
    print("$", words[-1], flush=True)
    is_viewer, is_server = (words[-1].startswith(one) for one in ("inspect view", "mcpmark-inspect serve"))
    if is_viewer or is_server:
        words = [*words[:-1], f"exec {words[-1]}"]
    variables = variables | {"VIEW_PORT": str(port)}
    with output.open("wb") as file, Job(words, env=variables, stdout=file, stderr=subprocess.STDOUT) as job:
        if is_viewer:
            job.wait_until(lambda: is_listening(port))
            assert (
                ".eval" in httpx.get(f"http://127.0.0.1:{port}/api/logs", trust_env=False, timeout=120).text
            )
        if is_server:
            job.wait_until(lambda: b"Press Ctrl-C" in output.read_bytes())
        if is_viewer or is_server:
            job.send(signal.SIGINT)
        status = job.process.wait()
    print(printed := output.read_text(encoding="utf-8"))
    # `serve` exits 1 for its verdict on the untouched state.
    assert is_viewer or status == is_server
    return printed


@pytest.fixture(scope="module")
def programs(shared_cache):
    """The `bin` folder of the environment. The first test installs the package there."""
    venv.create(shared_cache / "test-manual", with_pip=True, symlinks=True)
    return shared_cache / "test-manual/bin"


@pytest.fixture
def follow(programs):
    """Copies the checkout, and gives a function that does what a page says and returns all it printed."""
    listing = ["git", "-C", PROJECT, "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, encoding="utf-8").split("\0"):
        if (PROJECT / name).is_file():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(PROJECT / name, name)

    def follow(page, api, **more):
        write_examples(Path(), [page])
        variables = os.environ | {
            "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
            "OPENAI_BASE_URL": f"{api.url}/v1",
            "ANTHROPIC_BASE_URL": api.url,
            "OPENAI_API_KEY": "scripted",
            "ANTHROPIC_API_KEY": "scripted",
            "INSPECT_DISPLAY": "plain",
            "COLUMNS": "200",
            "PIP_COMPILE": "false",
        }
        return "".join(run_step(words, variables | more) for words in steps(page))

    return follow


def solving(task):
    """A model's API that makes the calls of the solution of this task's one sample."""
    (sample,) = task.dataset
    script = Solving(sample, as_function)
    script.api = ModelApi(script)
    return script.api


def giving_up():
    """A model's API that makes one call, as with none its fixed token counts would read as lost tools."""

    def script(results):
        offered = {tool["name"] for tool in api.requests[-1]["body"].get("tools", ())}
        looks = offered & {"list_allowed_directories", "list_schemas"}
        return (looks.pop(), "{}") if looks and not results else "Done."

    api = ModelApi(script)
    return api


def results(folder, *names):
    """These metrics of each log in the folder, oldest first."""
    logs = [read_eval_log(str(file), header_only=True) for file in sorted(Path(folder).glob("*.eval"))]
    return [tuple(metrics(log)[name] for name in ("pass@1", "coverage", *names)) for log in logs]


def test_no_page_is_left_out_and_each_excuse_is_needed():
    guides = {page.relative_to(PROJECT).as_posix() for page in PROJECT.glob("docs/guides/*.md")}
    assert NARROWED.keys() == {"README.md", *guides}
    lines = {line for page in NARROWED for block in code_blocks(page) for line in block.code.splitlines()}
    assert NOT_RUN.keys() <= lines


def test_the_readme(follow):
    with solving(mcpmark_inspect.notion(tasks=NOTION)) as api:
        printed = follow("README.md", api)
    assert results("logs") == [(1, 1)] * 3
    assert "gpt-5" in Path("report.html").read_text(encoding="utf-8")
    assert "1 passed" in printed


def test_scoring_a_model(follow):
    task = mcpmark_inspect.filesystem(tasks=FILESYSTEM)
    with solving(task) as api, giving_up() as idle:
        printed = follow("docs/guides/score-a-model.md", api, ANTHROPIC_BASE_URL=idle.url)
    assert sorted(results("logs/models", "progress")) == [(0, 1, 0), (1, 1, 1)]
    assert "Ready to run." in printed and "noise" in printed


@pytest.mark.skipif(not (SOURCE and MATERIAL), reason="opt-in: see the top of this file")
def test_reproducing_verified(follow):
    with giving_up() as api:
        # The script answers the newest request, and the two services' tools differ.
        printed = follow("docs/guides/reproduce-verified.md", api, INSPECT_EVAL_MAX_CONNECTIONS="1")
    assert results("logs/verified", "pass@4", "postgres/pass^4") == [(0, 1, 0, 0)]
    assert "2 standard tasks are ready" in printed
    assert api.requests[-1]["body"]["reasoning"]["effort"] == "high"


def test_evaluating_an_agent(follow):
    with solving(mcpmark_inspect.notion(tasks=NOTION)) as api:
        # inspect_swe finds npm's Claude Code where it keeps its own downloads.
        more = {"XDG_CACHE_HOME": str(clis_cache()), "PIP_NO_CACHE_DIR": "true"}
        printed = follow("docs/guides/evaluate-an-agent.md", api, **more)
    assert results("logs/agents") == [(1, 1)] * 2
    assert "noise" in printed


def test_comparing_servers(follow):
    def script(results):
        if any(tool["name"] == "list_files" for tool in api.requests[-1]["body"].get("tools", ())):
            return "Done." if results else ("list_files", "{}")
        return solution(results)

    with solving(mcpmark_inspect.filesystem(tasks=FILESYSTEM)) as api:
        solution, api.script = api.script, script
        printed = follow("docs/guides/compare-servers.md", api)
    assert (results("logs/trial"), results("logs/servers")) == ([(0, 1)], [(0, 1), (1, 1)])
    assert re.search(r"filesystem\s+\(mine\).*filesystem\s+\(baseline\)", printed, re.DOTALL)
    assert Path("servers.html").is_file()
    assert {len(one["body"]["tools"]) for one in api.requests if one["body"].get("tools")} == {4, 14}
    assert any("README.md" in json.dumps(request["body"]["input"][-1]) for request in api.requests)


def test_writing_a_task(follow):
    write_examples(Path("copy"), ["docs/guides/write-a-task.md"])
    with solving(mcpmark_inspect.filesystem(source="copy", suite="mine")) as api:
        printed = follow("docs/guides/write-a-task.md", api)
    assert "Verdict: fail" in printed and "4 of 4 audits are clean" in printed
    assert score(only_log()).value == "C"


def test_training(follow, tmp_path_factory):
    programs = Path("verifiers-env/bin").resolve()
    with Loopback(ChatApi) as api:
        printed = follow("docs/guides/train.md", api, **vf_variables(programs, tmp_path_factory))
    assert "Allowed directories" in printed and "False 0.0\n" in printed
    (file,) = Path("outputs").glob("*/traces.jsonl")
    (trace,) = json.loads(file.read_bytes())["traces"]
    assert trace["rewards"]["progress"]["score"] == 0
    assert "write_file" in [tool["function"]["name"] for tool in api.requests[0]["tools"]]


@pytest.mark.parametrize(
    "write", [write_examples, lambda source: shutil.copytree(PROJECT / "tests/released/0.1.0/source", source)]
)
def test_the_example_tasks_of_today_and_of_the_last_release_are_clean(tmp_path, write):
    write(source := tmp_path / "examples")
    result = command("mcpmark-inspect", "audit", "--source", source, "--suite", "mine", "--seeds", "0")
    assert "8 of 8 audits are clean" in result.stdout, result.stdout + result.stderr
