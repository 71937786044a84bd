"""Workflows that need no network, and a verifier's rehearsal of them."""

import json
from dataclasses import replace

import anyio.to_thread
import pytest

from mcpmark_inspect.authoring.checks import VerifierBroken
from mcpmark_inspect.authoring.github import Rehearsal, reader
from mcpmark_inspect.core.errors import HarnessFault, VerifierIncident
from mcpmark_inspect.host.confinement import policy
from mcpmark_inspect.services.github.workflows import requirements, runner
from mcpmark_inspect.services.registry import load_service
from tests.github_workflows.support import job, workflow

SERVICE = load_service("github")
COMMENTS_TWICE = """node --input-type=module -e '
const headers = {authorization: "token ${{ github.token }}"}, url = "${{ github.event.issue.comments_url }}";
for (const body of ["one", "two"])
  console.log((await fetch(url, {method: "POST", headers, body: JSON.stringify({body})})).status)'
"""


@pytest.fixture
def launch(launch):
    (launch.task_folder / "meta.json").write_text(json.dumps({"runs_workflows": "offline"}))
    return launch


def rehearsal(sample, token):
    return Rehearsal(reader.connect(f"{sample.environment.url}/api/v3", token), "mcpmark-eval/harmony")


@pytest.mark.anyio
async def test_an_action_or_a_host_is_the_models_slip_and_nothing_is_downloaded(sample, mirror):
    await sample.push_jobs(
        action=job({"uses": "actions/checkout@v4"}), host=job("git clone https://a.invalid/b")
    )
    assert (await sample.finished())["conclusion"] == "failure"
    assert any("no outside action" in line for line in await sample.log("action"))
    await sample.environment.probe()
    assert (sample.environment.unsupported, mirror.requests) == ([], [])


@pytest.mark.anyio
async def test_a_step_finds_node_itself_and_not_the_answer_that_act_got(sample):
    await sample.push_jobs(
        node=job('test "$(readlink "$(command -v node)")" = "$(node -p process.execPath)"')
    )
    assert (await sample.finished())["conclusion"] == "success"


@pytest.fixture
def one_slot(monkeypatch):
    """A job that is held then has all the slots, and must not keep another run from starting."""
    monkeypatch.setattr(runner, "_MOST_JOBS_AT_ONCE", 1)


@pytest.mark.anyio
async def test_a_rehearsal_orders_the_runs_writes_and_leaves_no_trace(one_slot, sample):
    text = workflow("issues", one=job(COMMENTS_TWICE, permissions={"issues": "write"}))
    await sample.push({".github/workflows/ci.yml": text})
    before = await sample.environment.fingerprint()
    models_token = sample.environment.server().variables["GITHUB_TOKEN"]

    def rehearse():
        with pytest.raises(VerifierBroken), rehearsal(sample, models_token):
            pass
        with rehearsal(sample, sample.environment.stand_in.trusted_token) as stage:
            number = stage.send("POST", "issues", title="Hidden")["number"]
            assert stage.runs == []
            killed, other = stage.deliver() + stage.deliver()
            stage.step(other, is_answered=False)
            stage.step(killed)
            stage.kill(killed)
            stage.finish()
            return [one["body"] for one in stage.all(f"issues/{number}/comments")], other.log.split()[-2:]

    assert await anyio.to_thread.run_sync(rehearse) == (["one", "one", "two"], ["502", "201"])
    assert await sample.environment.fingerprint() == before
    assert sample.get("/actions/runs")["total_count"] == 0


@pytest.mark.anyio
async def test_running_out_of_time_is_ours_once_a_rehearsal_has_begun(sample):
    environment, incident = sample.environment, VerifierIncident("The verifier ran past 600 s.")
    await environment.recover(incident)
    await environment.probe()

    def rehearse():
        with rehearsal(sample, environment.stand_in.trusted_token) as stage:
            stage.send("POST", "issues", title="Hidden")

    await anyio.to_thread.run_sync(rehearse)
    await environment.recover(incident)
    with pytest.raises(HarnessFault, match="this machine was still working"):
        await environment.probe()


def test_it_needs_a_jail_or_a_container_whose_image_has_act(launch, act, monkeypatch):
    monkeypatch.setattr(policy, "jail_problem", lambda: "The jail needs Linux.")
    assert "sandbox_type=docker" in SERVICE.left_out(launch)
    contained, containers = replace(launch, sandbox_type="docker", server_name="builtin"), SERVICE.containers
    assert (SERVICE.left_out(contained), containers.programs(contained)) == (None, {"act": act})
    with_act = containers.variant(contained)

    monkeypatch.setenv(requirements.ACT.setting, "no-such-act")
    assert "MCPMARK_ACT" in SERVICE.left_out(contained)
    assert (containers.programs(contained), containers.variant(contained) != with_act) == ({}, True)
