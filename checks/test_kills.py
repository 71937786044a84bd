"""Each part of each service is killed in mid-sample, at each moment, and the errors are then redone."""

import asyncio
import contextlib
import re

import pytest
from inspect_ai.solver import solver

import mcpmark_inspect
from checks.mishaps import PARTS, Kill
from checks.troubled import assert_complete, eval_words, inspect, newest_log, opened, outcomes
from mcpmark_inspect import reference
from mcpmark_inspect.evals.solvers.scripted import Script
from tests.support.suite import SHORT_TASKS, metrics, run

MOMENTS = ("between-calls", "during-call", "before-verdict", "during-verifier")


def kills(part, cause, moments=MOMENTS):
    """Each mishap, with a pattern for what must become of its sample."""
    return [(f"{part} {moment}", cause) for moment in moments]


FROZEN = "(timed out|stalled).* did not come back"
SERVER = [*kills("server", "The MCP server died"), ("server frozen", FROZEN)]
# A verifier may be done before it is seen.
VERIFIER = [("verifier on-sight", "verifier was ended by signal 9|^C$")]
FORK_PARENT = [("fork-parent and-go-on", "^C$")]
MATRIX = {
    "filesystem": SERVER + VERIFIER + FORK_PARENT,
    "notion": SERVER + kills("stand-in", "Notion API no longer answers"),
    "github": SERVER + kills("stand-in", "GitHub API no longer answers") + FORK_PARENT,
    **{name: SERVER + kills("stand-in", "API no longer answers") for name in ("slack", "linear", "drive")},
    "postgres": [
        *SERVER,
        *kills("postmaster", "PostgreSQL died"),
        *kills("backend", "PostgreSQL died.*signal 9", MOMENTS[:3]),
        *kills("backend-politely", "ended by SIGTERM", MOMENTS[:3]),
        *kills("database-port", "PostgreSQL no longer answers"),
        ("backend on-sight", "PostgreSQL died|^C$"),
        ("backend-politely on-sight", "ended by SIGTERM|^C$"),
        ("database frozen", FROZEN),
        *FORK_PARENT,
    ],
    "playwright": [
        *SERVER,
        *kills("site", "site no longer answers"),
        *kills("proxy", "proxy no longer answers", MOMENTS[:1]),
        *kills("proxy-in-jail", "could not reach its proxy", MOMENTS[:1]),
        *kills("browser", "The browser died", (*MOMENTS, "during-script", "during-code")),
        # After the model's last call, a page is of no more use.
        *kills("renderer", "A page of the browser", (*MOMENTS[:2], "during-script", "during-code")),
        ("browser frozen", FROZEN),
        ("gpu and-go-on", "^C$|browser"),
        ("zygote and-go-on", "^C$|browser"),
    ],
}
MAIN_PARTS = {
    "filesystem": "server",
    "postgres": "postmaster",
    "notion": "stand-in",
    "github": "stand-in",
    "playwright": "browser",
}


@pytest.mark.parametrize("service", MATRIX)
def test_no_kill_is_a_zero_and_later_samples_go_on(service, sample_folders):
    cases = [("idleness", "^I$"), *MATRIX[service], ("nothing", "^C$")]
    printed = inspect(
        "eval", *eval_words(service, [mishap for mishap, _ in cases]), MCPMARK_TOOL_TIMEOUT="20"
    )
    first = newest_log()
    assert first.status == "error", printed
    wrong = {
        mishap: outcome
        for (mishap, pattern), outcome in zip(cases, outcomes(first), strict=True)
        if not re.search(pattern, outcome, re.DOTALL)
    }
    assert wrong == {}, "\n".join(map(str, wrong.items()))
    errors = sum(sample.error is not None for sample in first.samples)
    assert metrics(first)["coverage"] == pytest.approx(1 - errors / len(cases))
    assert metrics(first)["pass@1"] == pytest.approx(1 - 1 / (len(cases) - errors))
    assert sample_folders() == []


@pytest.mark.parametrize(("service", "part"), MAIN_PARTS.items())
def test_samples_that_run_alongside_go_on(service, part):
    both_open, killed = asyncio.Barrier(2), asyncio.Event()

    async def solve(state, generate):
        await both_open.wait()
        if state.epoch == 2:
            await killed.wait()
            return await reference()(state, generate)
        script = Script(state)
        try:
            await Kill(part, "before-verdict").play(script, script.tools.session, state.user_prompt.text)
            with contextlib.suppress(LookupError):
                await PARTS["fork-parent"](None).kill()
        finally:
            killed.set()
        return script.finish(None)

    task = getattr(mcpmark_inspect, service)(tasks=SHORT_TASKS[service])
    hit, bystander = run(task, solver=solver(lambda: solve)(), epochs=2, max_samples=2).samples
    assert ("HarnessFault" in hit.error.message, bystander.scores["verify"].value) == (True, "C")


@pytest.mark.parametrize(
    ("service", "again"), [("postgres", "eval-retry"), *((service, "eval-set") for service in MAIN_PARTS)]
)
def test_only_the_error_is_redone(service, again):
    words = eval_words(service, ["idleness", f"{MAIN_PARTS[service]} during-call", "nothing"])
    if again == "eval-retry":
        inspect("eval", *words)
        words = [newest_log().location]
    inspect(again, *words)
    assert_complete(newest_log(), samples=3, fails=1)
    assert opened() == 4
