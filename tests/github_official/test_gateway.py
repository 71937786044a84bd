"""What a live sample's server and verifier can reach, and what they see of GitHub's failures."""

import json
import math

import anyio.from_thread
import httpx
import pytest

from mcpmark_inspect.services.github import live
from mcpmark_inspect.services.github.live import gateway, pool
from mcpmark_inspect.services.github.live.account import Account
from mcpmark_inspect.standins.loopback import serving
from tests.github_official.hub import FIRST, ORG, Fault, primary_limit, secondary_limit
from tests.github_official.material import launch_of

REPO = f"/api/v3/repos/{ORG}/harmony"
TITLE = "query($o:String!$n:String!){repository(owner:$o,name:$n){issue(number:1){title}}}"


@pytest.fixture
def sample(hub, state):
    with (
        anyio.from_thread.start_blocking_portal() as portal,
        portal.wrap_async_context_manager(
            live.hosted_repository(launch_of(state, backend="live"), "own")
        ) as hosted,
        portal.wrap_async_context_manager(serving(hosted.app)) as url,
        httpx.Client(base_url=url, headers={"Authorization": "Bearer own"}, verify=False) as client,
    ):
        hub.requests.clear()
        client.outages = hosted.outages
        yield client


def graphql(sample, query, **variables):
    return sample.post("/api/graphql", json={"query": query, "variables": variables})


def test_the_copy_goes_by_its_plain_name(sample):
    assert sample.get(REPO).json()["full_name"] == f"{ORG}/harmony"
    assert sample.get("/api/v3/repos/mcpmark-eval/Harmony/issues/1").json()["title"] == "Tuner drifts"
    assert sample.get(f"/raw/{ORG}/harmony/main/tuner.txt").text == "440\n"
    assert "Tuner drifts" in graphql(sample, TITLE, o=ORG, n="harmony").text
    following = sample.get(f"{REPO}/issues?per_page=1").links["next"]["url"]
    assert following.startswith(str(sample.base_url))
    assert [issue["number"] for issue in sample.get(following).json()] == [1]
    for scope in ("", f"repo:{ORG}/harmony", "org:mcpmark-eval"):
        found = sample.get("/api/v3/search/issues", params={"q": f"{scope} is:issue tuner"}).json()
        assert [item["title"] for item in found["items"]] == ["Tuner drifts"]


def test_nothing_else_is_passed_on(sample, hub):
    answers = [
        sample.get(f"/api/v3/repos/{ORG}/other"),
        sample.get("/api/v3/repositories/1/issues"),
        sample.get(f"/raw/{ORG}/other/main/mine.txt"),
        sample.get(f"{REPO}/contents/%2E%2E/%2E%2E/other"),
        sample.get("/api/v3/search/code", params={"q": f"x repo:{ORG}/other"}),
        sample.get("/api/v3/notifications"),
        sample.post("/api/v3/user/repos", json={"name": "new"}),
        sample.post("/api/v3/gists", json={}),
        sample.post(f"{REPO}/forks", json={}),
        sample.patch(REPO, json={"private": False}),
        sample.delete(REPO),
        *(sample.get(f"{REPO}/{part}") for part in ("hooks", "%6Beys", "actions/organization-variables")),
        graphql(sample, TITLE, o=ORG, n="other"),
        graphql(sample, "{viewer{repositories(first:1){totalCount}}}"),
        graphql(sample, 'mutation{deleteIssue(input:{issueId:"x"}){clientMutationId}}'),
        graphql(sample, "{"),
    ]
    assert [answer.status_code for answer in answers] == [404] * len(answers)
    assert sample.get(REPO, headers={"Authorization": f"Bearer {FIRST}"}).status_code == 401
    assert (hub.requests, sample.outages) == ([], [])


def test_a_search_shows_nothing_of_other_repositories(sample, hub):
    foreign = {"total_count": 1, "items": [{"html_url": f"https://github.com/{ORG}/harmony/issues/1"}]}
    hub.faults.append(Fault("search", 200, foreign))
    assert sample.get("/api/v3/search/issues?q=a+OR+b").json() == {"total_count": 0, "items": []}


def test_limits_and_failed_reads_are_hidden_and_writes_stay_with_one_account(sample, hub):
    spent = {"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]}
    hub.faults += [secondary_limit("POST .*comments", 0.2), Fault("graphql", 200, spent, holds=0.2)]
    assert sample.post(f"{REPO}/issues/2/comments", json={"body": "Once"}).status_code == 201
    assert "Tuner drifts" in graphql(sample, TITLE, o=ORG, n="harmony").text
    assert len({token for token, _, _ in hub.requests}) == 1
    hub.faults += [Fault("GET", times=2), primary_limit("GET", 3000)]
    assert [comment["body"] for comment in sample.get(f"{REPO}/issues/2/comments").json()] == ["Once"]
    assert sample.get(f"{REPO}/issues/99").status_code == 404
    assert sample.outages == []


def test_what_cannot_be_waited_out_is_an_outage(sample, hub, monkeypatch):
    hub.faults.append(Fault("POST", after=True))
    assert sample.post(f"{REPO}/issues/2/comments", json={"body": "Once"}).status_code == 503
    assert len(sample.get(f"{REPO}/issues/2/comments").json()) == 1
    hub.faults += [Fault("labels", 401), Fault("search", 200, {}), Fault("branches", times=math.inf)]
    answers = [sample.get(f"{REPO}/labels"), sample.get("/api/v3/search/issues?q=a")]
    monkeypatch.setattr(gateway, "PATIENCE_SECONDS", 0.1)
    assert [answer.status_code for answer in (*answers, sample.get(f"{REPO}/branches"))] == [503] * 3
    causes = ["status 502", "refuses token", "garbled", "branches"]
    assert all(cause in outage for cause, outage in zip(causes, sample.outages, strict=True))


def test_a_token_writes_once_a_second_and_a_spent_search_budget_stops_only_searches(monkeypatch):
    monkeypatch.setattr(pool, "time", type("Clock", (), {"monotonic": lambda: 100.0, "time": lambda: 5000.0}))
    tokens = pool.TokenPool(["a", "b"])
    first, second = tokens.tokens
    assert [tokens.take(tokens.tokens, "core", writes=True) for _ in range(3)] == [first, second, 1.0]
    assert not tokens.note(
        first, "search", 200, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "5030"}, ""
    )
    assert [tokens.take([first], budget, writes=False) for budget in ("search", "core")] == [31.0, first]
    assert tokens.note(second, "core", 429, {"Retry-After": "0"}, "")
    assert tokens.take([second], "core", writes=False) == 60.0


def test_a_write_cannot_close_an_issue_of_another_repository(sample, hub):
    url = f"https://github.com/{ORG}/other/issues/12"
    texts = [f"Fixes {ORG}/other#12", f"Tidy\n\nCLOSED: {url}", f"**resolves** [it]({url})"]
    answers = [sample.patch(f"{REPO}/pulls/3", json={"body": text}) for text in texts]
    answers += [
        sample.put(f"{REPO}/contents/comments", json={"message": texts[0], "content": ""}),
        sample.put(f"{REPO}/pulls/3/merge", json={"commit_title": "Fix", "commit_message": url}),
    ]
    assert [answer.status_code for answer in answers] == [422] * 5
    assert f"{ORG}/other" in answers[0].json()["message"]
    assert (hub.requests, sample.outages) == ([], [])

    assert sample.post(f"{REPO}/issues/1/comments", json={"body": texts[0]}).json()["body"] == texts[0]
    own = f"Fixes #2, fixes {ORG}/harmony#1. See {url}"
    assert sample.patch(f"{REPO}/issues/1", json={"body": own}).json()["body"] == own
    _, line, body = hub.requests[-1]
    assert json.loads(body)["body"] == own.replace("harmony", line.split("/")[3]) != own


def test_only_its_own_issues_become_sub_issues(sample, hub):
    foreign = hub.github.request("GET", f"/repos/{ORG}/harmony/issues/1").body["id"]
    own = sample.get(f"{REPO}/issues/2").json()["id"]

    def add(child):
        return sample.post(f"{REPO}/issues/1/sub_issues", json={"sub_issue_id": child}).status_code

    assert (add(foreign), sample.outages) == (404, [])
    hub.faults.append(Fault("GET .*/issues$", 404))
    assert (add(own), hub.asked("POST")) == (503, [])
    hub.faults.append(Fault("GET .*/issues$", 200, [], {"link": '<http://hub.invalid>; rel="next"'}))
    hub.faults.append(Fault("GET .*/issues$", 200, [{"id": foreign + own}, {"id": own}]))
    assert [add(own), add(foreign)] == [201, 404]


def test_a_permission_that_the_token_lacks_is_an_outage(sample, hub):
    lacking = {"message": "Resource not accessible by personal access token"}
    hub.faults += [Fault("labels", 403, {"message": "Issue is locked"}), Fault("branches", 403, lacking)]
    hub.faults.append(Fault("graphql", 200, {"errors": [lacking | {"type": "FORBIDDEN"}]}))
    answers = [sample.get(f"{REPO}/{path}") for path in ("labels", "branches")]
    answers.append(graphql(sample, TITLE, o=ORG, n="harmony"))
    assert [answer.status_code for answer in answers] == [403, 503, 503]
    assert ["lacks a permission" in outage for outage in sample.outages] == [True, True]


def test_a_samples_write_goes_before_the_imports_that_wait(sample, monkeypatch):
    now = pool.time.monotonic()
    with monkeypatch.context() as patch:
        patch.setattr(pool, "time", type("Clock", (), {"monotonic": lambda: now}))
        patch.setattr(pool, "WRITE_GAP_SECONDS", 0.25)
        tokens = Account.from_settings().pool
        # The clock stands, so these slots never come free for one who does not book.
        assert [tokens.take([token], "core", writes=True) for token in tokens.tokens] == tokens.tokens
        assert sample.post(f"{REPO}/issues/2/comments", json={"body": "Now"}).status_code == 201
        waits = [tokens.take([token], "core", writes=True) for token in tokens.tokens]
        assert sorted(waits) == pytest.approx([0.25, 0.5])
