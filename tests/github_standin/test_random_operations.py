"""Seeded rounds of sound and spoiled requests, each round with one to every route.

No request may crash, a refused one may change nothing, and each REST answer must fit GitHub's description.
"""

import json
import random
from collections import defaultdict

import pytest

from mcpmark_inspect.services.github.workflows.triggers import start_runs
from mcpmark_inspect.standins.github import routes, smart_http
from mcpmark_inspect.standins.github.actions.records import Artifact, Job, Result
from mcpmark_inspect.standins.github.app import _response
from mcpmark_inspect.standins.github.call import Reply
from mcpmark_inspect.standins.github.errors import ApiError
from mcpmark_inspect.standins.github.instance import Request
from tests.github_standin import spec
from tests.github_standin.random_requests import WORKFLOW, Requests, graphql_fields
from tests.github_standin.support import Api

GIT = [(service, first) for service in ("git-upload-pack", "git-receive-pack") for first in (True, False)]
OPERATIONS = {
    **{f"{route.method} {route.pattern.pattern}": ("rest", route) for route in routes._ROUTES},
    **{f"/graphql {name}": ("graphql", root, name) for root, name in graphql_fields()},
    **{f"{service} {'refs' if first else 'pack'}": ("git", service, first) for service, first in GIT},
}


class Runner:
    """It runs nothing, and leaves some runs unfinished."""

    def __init__(self, actions, dice):
        self.actions, self.dice = actions, dice

    def start(self, run):
        now, ending = self.actions.now(), self.dice.choice(["success", "failure", None])
        job = Job(self.actions.new_id(), "check", "check", [], now, log=["Checked"])
        run.latest.jobs.append(job)
        run.artifacts.append(Artifact(self.actions.new_id(), "report", b"PK", now))
        if ending:
            run.latest.results["check"] = Result(ending)
            job.finish(ending, now)
            run.latest.finish(ending, now)

    def cancel(self, run):
        run.latest.finish("cancelled", self.actions.now())


class Trial:
    def __init__(self, open_github, seed, monkeypatch):
        self.dice, self.hooks, self.reached = random.Random(seed), [], set()
        self.outcomes = defaultdict(set)
        """By operation: whether it has been accepted, refused or both."""
        self.github = open_github(listener=self._hear)
        self.github.actions.runner = Runner(self.github.actions, self.dice)
        self.api, run = Api(self.github), routes._run
        monkeypatch.setattr(routes, "_run", lambda *given: self.reached.add(given[1]) or run(*given))
        self.api.write("main", ".github/workflows/check.yml", WORKFLOW)
        self.api.write("main", "docs/README.md", "Guides")
        for number in (4, 5):
            self.api.post(f"~/pulls/{number}/reviews", body="Hm")
        for child in self.api.each("id", "~/issues?state=all")[-2:]:
            self.api.post("~/issues/6/sub_issues", sub_issue_id=child)

    def _hear(self, hook):
        self.hooks.append(json.dumps(hook.payload))
        start_runs(self.github, hook)

    def _everything(self):
        runs = [(run.id, run.attempts, run.artifacts) for run in self.github.actions.runs]
        return self.github.fingerprint(), repr(runs), len(self.hooks)

    def play(self, rounds):
        for _ in range(rounds):
            for name in self.dice.sample(sorted(OPERATIONS), len(OPERATIONS)):
                self._try(name, *OPERATIONS[name])
        self.api.git("fsck", "--strict")
        for number in self.api.each("number", "~/pulls?state=all"):
            self.api.get(f"~/pulls/{number}")

    def _try(self, name, kind, *details):
        first, *others = self.github.state().repositories
        # The first repository must keep its name and stay open to writes, for the other operations.
        is_drastic = name in (f"{method} {routes._REPO}" for method in ("PATCH", "DELETE"))
        if is_drastic and not others:
            self.api.post("~/forks", organization=None)
            others = self.github.state().repositories[1:]
        repo = self.dice.choice(others) if is_drastic or (others and self.dice.random() < 0.1) else first
        made = getattr(Requests(self.dice, self.github, repo, name), kind)(*details)
        if kind == "git":
            request = Request(made[0], made[1], "me", made[2])
        elif kind == "graphql":
            request = Request("POST", "/graphql", "me", json.dumps(made).encode())
        else:
            request = Request(details[0].method, made[0], "me", json.dumps(made[1]).encode(), made[2])
        before = self._everything()
        try:
            reply = self._answer(request, kind)
            is_refused = reply.status >= 400 or (request.target == "/graphql" and "errors" in reply.body)
            assert reply.status < 500
            if is_refused or request.method == "GET":
                assert self._everything() == before
        except Exception as error:
            error.add_note(f"{request.method} {request.target[:500]} {request.body[:3000]}")
            raise
        self.outcomes[name].add("refused" if is_refused else "accepted")

    def _answer(self, request, kind):
        try:
            reply = smart_http.answer(self.github, request) if kind == "git" else self.github.answer(request)
        except ApiError as error:
            reply = Reply(error.status, error.body())
        _response(reply)
        if kind == "rest" and not request.accept.endswith(".object"):  # That has a description of its own.
            spec.check(request.method, request.target, reply.status, reply.body)
        return reply


def test_a_commit_in_an_unknown_encoding_starts_its_workflows(open_github, monkeypatch):
    trial = Trial(open_github, 0, monkeypatch)
    api, tip = trial.api, trial.api.tip("main")
    odd = api.git(
        "-c", "i18n.commitEncoding=nothing", "commit-tree", f"{tip}^{{tree}}", "-p", tip, "-m", "Odd"
    )
    api.post("~/git/refs", ref="refs/heads/odd", sha=odd.strip())
    api.post("~/pulls", title="Odd", head="odd", base="main")
    assert trial.github.actions.runs[-1].cause.head_branch == "odd"


@pytest.mark.parametrize("seed", [1, 2])
def test_no_request_crashes_and_a_refused_one_changes_nothing(open_github, seed, monkeypatch):
    trial = Trial(open_github, seed, monkeypatch)
    trial.play(rounds=4)
    assert trial.reached == set(routes._ROUTES)
    for outcome in ("accepted", "refused"):
        assert sum(outcome in found for found in trial.outcomes.values()) > len(OPERATIONS) / 2
