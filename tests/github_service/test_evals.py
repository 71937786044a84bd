"""The whole path, through Inspect and the server's own process. The task is the example of the docs."""

import asyncio
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from click.testing import CliRunner
from inspect_ai.util import sandbox

from mcpmark_inspect import SetupError, github
from mcpmark_inspect.authoring.world import build_world
from mcpmark_inspect.cli import main
from mcpmark_inspect.evals.provider import HostSandbox
from mcpmark_inspect.services import RecordedCall
from mcpmark_inspect.services.github.service import GitHub
from tests.github_service import kettle
from tests.support.manual import code_blocks
from tests.support.model import call, scripted
from tests.support.suite import error, metrics, run, score, servers, tool_messages

WORLD, VERIFY, SOLVE, _ = [block.code for block in code_blocks("docs/github-tasks.md")]
REPO = {"owner": "acme", "repo": "kettle"}
SERVER = "mcpmark_inspect.services.github.server"


@pytest.fixture
def options(suite):
    folder = suite.add("boil", VERIFY, solve=SOLVE, at="github/mine/kettle")
    (folder / "description.md").write_text("Mend `{{repository}}` as {{me}}.\n", encoding="utf-8")
    (folder.parent / "world.py").write_text(WORLD, encoding="utf-8")
    return {"suite": "mine", "source": str(suite.source)}


def environment():
    return sandbox().as_type(HostSandbox).session.environments[0]


def test_the_example_is_clean_in_an_audit(options):
    flags = ["--suite", "mine", "--source", options["source"], "--services", "github", "--seeds", "0"]
    result = CliRunner().invoke(main, ["audit", *flags, "--compare", "0", "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    (audit,) = json.loads(result.stdout)["audits"]
    assert (audit["calls"], audit["writes"]) == (6, 2)
    assert "a stray line in a written file fails" in [finding["check"] for finding in audit["findings"]]


def test_samples_at_once_share_neither_repository_nor_token(options, sample_folders):
    world = build_world(Path(options["source"], "tasks/github/mine/kettle"), 0)
    started, all_written, statuses, answers = [], asyncio.Barrier(2), [], []

    async def tries_its_neighbour():
        yield call("add_issue_comment", **REPO, issue_number=world.report, body=world.culprit)
        files = [{"path": "kettle.toml", "content": "limit = 100\n"}]
        answers.append((yield call("push_files", **REPO, branch="main", message="Mend", files=files)).text)
        number = len(started)
        started.append(environment().server().variables)
        await all_written.wait()
        async with httpx.AsyncClient(
            headers={"Authorization": f"token {started[number]['GITHUB_TOKEN']}"}
        ) as web:
            statuses.append((await web.get(f"{started[number - 1]['GITHUB_API_URL']}/user")).status_code)
        comments = yield call("get_issue_comments", **REPO, issue_number=world.report)
        statuses.append(len(json.loads(comments.text)))
        await all_written.wait()

    log = run(github(**options), scripted(tries_its_neighbour), epochs=2, max_samples=2)
    assert (metrics(log)["pass^2"], sorted(statuses)) == (1.0, [1, 1, 401, 401])
    assert len({json.loads(answer)["object"]["sha"] for answer in answers}) == 1
    logged = log.model_dump_json()
    assert "mcpmark-github 1" in logged
    assert "GitHub is a local stand-in, not the real service." in log.eval.metadata["departures"]
    assert not any(variables["GITHUB_TOKEN"] in logged for variables in started)
    assert sample_folders() == []


def test_through_a_users_own_server_a_gap_is_listed_and_damage_is_named(options):
    async def fumbles():
        yield call("star_repository", **REPO)
        yield call("delete_file", **REPO, branch="main", path="README.md", message="Oops")

    own = f"env GITHUB_API_URL={{url}} {shlex.quote(sys.executable)} -m {SERVER}"
    log = run(github(**options, server=own), scripted(fumbles))
    assert "does not support" in tool_messages(log)[0].error.message
    (gap,) = score(log).metadata["unsupported"]
    assert "/user/starred/acme/kettle" in gap
    assert score(log).value == "I"
    assert "branch main [README.md] changed" in score(log).explanation


def test_a_killed_server_is_a_sample_error(options):
    async def outlives_its_server():
        (server,) = [
            child for parent in servers(name="github.server.__main__") for child in parent.children()
        ]
        server.kill()
        yield call("get_me")

    assert "The MCP server died" in error(run(github(**options), scripted(outlives_its_server)))


def test_the_server_loads_neither_inspect_nor_the_stand_in_and_has_no_default_host():
    code = f"import sys, {SERVER}.app, {SERVER}.__main__ as m; print(*sys.modules); m.main()"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, env={}, check=False)
    assert "Set GITHUB_API_URL" in result.stderr
    assert not [
        name for name in result.stdout.split() if re.match(r"inspect_ai|pygit2|github|.*standins", name)
    ]


def test_a_world_packs_to_the_same_bytes_and_a_spoilt_state_is_refused(tmp_path):
    packed = GitHub().pack(kettle.build(0))
    assert packed == GitHub().pack(kettle.build(0)) != GitHub().pack(kettle.build(1))
    for content in (b"", b"[]", packed[:-50], packed.replace(b'"format": 1', b'"format": 2', 1)):
        (tmp_path / "state.zip").write_bytes(content)
        with pytest.raises(SetupError, match="neither a state archive nor a sound generated world"):
            GitHub().states.check(tmp_path / "state.zip", "kettle")


def test_a_replay_follows_what_it_made_and_not_what_it_read():
    read, made, other_read, other_made = (json.dumps({"sha": digit * 40}) for digit in "1234")
    recording = [RecordedCall("get_commit", REPO, read), RecordedCall("merge_pull_request", REPO, made)]
    retargeter = GitHub().replays.retargeter(recording, {"owner": "apex", "repo": "teapot", "now": "2025"})
    retargeter.learn(read, other_read)
    retargeter.learn(made, other_made)
    assert retargeter.translate(REPO | {"body": "1111111 2222222"}) == {
        "owner": "apex",
        "repo": "teapot",
        "body": "1111111 4444444",
    }
