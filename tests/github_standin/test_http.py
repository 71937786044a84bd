"""Real clients over a real socket: httpx, PyGithub and git."""

import contextlib
import gzip
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import httpx
import pytest
from anyio.from_thread import start_blocking_portal
from github import Auth, Github, GithubException, UnknownObjectException

from mcpmark_inspect.standins.github.app import create_app
from mcpmark_inspect.standins.loopback import serving
from tests.github_standin import spec
from tests.github_standin.support import BOT_TOKEN, REPO, TOKEN, git
from tests.github_standin.world import SHAS


@pytest.fixture
def faults():
    found = []
    yield found
    assert found == []


@pytest.fixture
def url(api, faults):
    app = create_app(api.github, on_crash=faults.append)

    async def checked(scope, receive, send):
        head = {}

        async def check(message):
            if message["type"] == "http.response.start":
                head.update(message["headers"], status=message["status"])
            elif b"/json" in head.get(b"content-type", b""):
                path = scope["raw_path"].decode().removeprefix("http://github.test")
                try:
                    spec.check(scope["method"], path, head["status"], json.loads(message["body"]))
                except AssertionError as error:
                    faults.append(error)
            await send(message)

        await app(scope, receive, check)

    with start_blocking_portal() as portal, portal.wrap_async_context_manager(serving(checked)) as address:
        yield address


@pytest.fixture
def http(url):
    with httpx.Client(
        base_url=url, headers={"Authorization": f"Bearer {TOKEN}"}, trust_env=False, verify=False
    ) as client:
        yield client


def pygithub(url):
    pauses = {"seconds_between_requests": 0, "seconds_between_writes": 0}
    return Github(base_url=url, auth=Auth.Token(TOKEN), per_page=2, retry=None, **pauses)


def remote(url, name, token=TOKEN):
    return f"{url.replace('//', f'//x-access-token:{token}@')}/{name}.git"


@pytest.mark.parametrize("prefix", ["", "/api/v3"])
def test_pygithub_pages_and_loads_lazily(url, prefix):
    with pygithub(url + prefix) as client:
        repo = client.get_repo("ACME/kiln")
        commits = repo.get_commits()
        assert (commits.totalCount, len(list(commits)), commits.reversed[0].sha) == (5, 5, SHAS["first"])
        assert [file.filename for file in commits[0].files] == ["src/kiln.py"]
        assert commits[0].author.name == "Ada"
        assert [pull.mergeable for pull in repo.get_pulls()] == [False, True]
        assert repo.get_contents("docs")[0].decoded_content == b"Load the kiln.\n"
        assert [issue.number for issue in client.search_issues("is:issue")] == [6, 2, 1]
        assert len(list(repo.compare("v0.9", "main").commits)) == 4
        ref = repo.create_git_ref("refs/heads/a/b", SHAS["first"])
        ref.edit(SHAS["tip"])
        assert repo.get_git_ref("heads/a/b").object.sha == SHAS["tip"]
        issue = repo.create_issue("Door", labels=["good one"])
        issue.create_comment("Sticks").edit("Jams")
        repo.get_label("good one").edit("fine", "00ff00")
        assert ([c.body for c in issue.get_comments()], [x.name for x in issue.get_labels()]) == (
            ["Jams"],
            ["fine"],
        )
        assert repo.get_issue(4).as_pull_request().merge(merge_method="squash").merged
        assert client.requester.requestJsonAndCheck("GET", "/rate_limit")[1]["rate"]["remaining"] > 0
        with pytest.raises(UnknownObjectException):
            repo.get_issue(99).title  # noqa: B018 (the request may be lazy)


def test_a_repository_is_created_pushed_to_and_deleted(api, url, tmp_path):
    git(tmp_path, "clone", "--bare", remote(url, "acme/kiln"), "copy.git")
    with pygithub(url) as client:
        organization = client.get_organization("acme")
        repo = organization.create_repo("kiln copy", private=True)
        assert (repo.full_name, repo.private, repo.get_labels().totalCount) == ("acme/kiln-copy", True, 9)
        assert api.refusal("GET", "/repos/acme/kiln-copy/commits") == "409 Git Repository is empty."
        with pytest.raises(GithubException, match="name already exists"):
            organization.create_repo("KILN")
        git(tmp_path / "copy.git", "push", "--mirror", remote(url, repo.full_name))
        original, copy = api.github.state().repositories
        assert (copy.branches, copy.tags, copy.default_branch) == (original.branches, original.tags, "main")
        assert repo.create_pull("main", "feature/cool", title="Again").changed_files == 2
        repo.delete()
        assert [found.name for found in organization.get_repos()] == ["kiln"]


def test_a_push_acts_like_any_other_write(api, url, tmp_path):
    work = tmp_path / "kiln"
    git(tmp_path, "clone", remote(url, "acme/kiln"))
    git(work, "merge", "origin/feature/cool", "-m", "Land it, and close #6")
    assert "hidden ref" in git(work, "push", "origin", "main:refs/pull/4/head", check=False)
    assert "deletion of the current" in git(work, "push", "origin", ":main", check=False)
    git(work, "push", "origin", "main", ":clash")
    assert (api.get("~/pulls/4")["merged"], api.get("~/issues")) == (True, [])
    assert api.each("name", "~/branches") == ["feature/cool", "main"]
    assert "Authentication failed" in git(work, "fetch", remote(url, "acme/kiln", "wrong"), check=False)


def test_tokens(http):
    for header, message in [
        ("", "Requires authentication"),
        ("Bearer x", "Bad credentials"),
        ("Basic é", "Bad cre"),
    ]:
        answer = http.get("/user", headers={"Authorization": header.encode()})
        assert (answer.status_code, answer.json()["message"][: len(message)]) == (401, message)
    made = http.post(
        f"{REPO}/issues/1/comments", json={"body": "x"}, headers={"Authorization": f"token {BOT_TOKEN}"}
    )
    assert (made.json()["user"]["login"], made.json()["user"]["type"]) == ("github-actions[bot]", "Bot")


def test_link_headers_and_bad_bodies(http, url):
    links = http.get(f"/api/v3{REPO}/commits?per_page=1&page=2").links
    assert {rel: link["url"].rpartition("=")[2] for rel, link in links.items()} == {
        "prev": "1",
        "next": "3",
        "last": "5",
        "first": "1",
    }
    assert links["next"]["url"] == f"{url}/api/v3{REPO}/commits?per_page=1&page=3"
    assert http.get(f"{REPO}/commits?page=2").json() == []
    for content in (
        b"{",
        b"\xff",
        b"[" * 100_000,
        b'{"title":' * 500 + b"1" + b"}" * 500,
        b'{"title": NaN}',
        b"[]",
    ):
        assert http.post(f"{REPO}/issues", content=content).status_code == 400
    assert http.post("/acme/kiln.git/git-receive-pack", content=b"nonsense").status_code == 400


def test_a_body_past_a_limit_is_refused_unread(api, http, url):
    before = api.github.fingerprint()
    for path, limit in [(f"{REPO}/issues", 50 * 2**20), ("/acme/kiln.git/git-receive-pack", 2**30)]:
        with contextlib.closing(HTTPConnection(url.removeprefix("http://"), timeout=30)) as connection:
            headers = {"Authorization": f"Bearer {TOKEN}", "Content-Length": limit + 1}
            connection.request("POST", path, headers=headers)
            assert f"The limit is {limit:,} bytes" in connection.getresponse().read().decode()
    assert http.post(f"{REPO}/issues", content=(bytes(2**20) for _ in range(51))).status_code == 413
    zipped = gzip.compress(bytes(10 * 2**20 + 1), 1)
    assert http.post("/acme/kiln.git/git-upload-pack", content=zipped).status_code == 413
    deep = "{viewer" + "{a" * 1500 + "}" * 1501
    assert "nested too deeply" in http.post("/graphql", json={"query": deep}).text
    assert api.github.fingerprint() == before


def test_a_push_of_a_malformed_object_is_refused(api, url, tmp_path):
    work = tmp_path / "kiln"
    git(tmp_path, "clone", remote(url, "acme/kiln"))
    (work / "tree").write_bytes(b"100644 ..\0" + bytes.fromhex(git(work, "rev-parse", "HEAD:README.md")))
    tree = git(work, "hash-object", "-w", "-t", "tree", "--literally", "tree").strip()
    commit = git(work, "commit-tree", tree, "-p", "HEAD", "-m", "Odd").strip()
    assert "hasDotdot" in git(work, "push", "origin", f"{commit}:main", check=False)
    assert api.tip("main") == SHAS["tip"]


def test_it_can_be_reached_as_a_proxy(url):
    with httpx.Client(
        proxy=url, headers={"Authorization": f"Bearer {TOKEN}"}, trust_env=False, verify=False
    ) as client:
        assert (
            client.get(f"http://github.test/api/v3{REPO}").json()["url"] == f"http://github.test/api/v3{REPO}"
        )


def test_writes_at_once_do_not_collide(api, http):
    def write(number):
        return http.put(f"{REPO}/contents/many/{number}", json={"message": "m", "content": ""}).status_code

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(write, range(16))) == {201}
    assert len(api.get("~/contents/many")) == 16


def test_a_slow_request_does_not_hold_the_event_loop(api, http, monkeypatch):
    entered, released, answer = threading.Event(), threading.Event(), api.github.answer

    def slow(request):
        entered.set()
        assert released.wait(60)
        return answer(request)

    monkeypatch.setattr(api.github, "answer", slow)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(http.get, "/user", timeout=60)
        assert entered.wait(60)
        assert http.get("/user", headers={"Authorization": ""}, timeout=30).status_code == 401
        released.set()
        assert waiting.result().status_code == 200


def test_a_bug_is_a_500_that_is_reported_and_writes_nothing(api, http, faults, monkeypatch):
    monkeypatch.setattr("mcpmark_inspect.standins.github.present.issues.issue", lambda *_: 1 / 0)
    before = api.github.fingerprint()
    assert http.post(f"{REPO}/issues", json={"title": "t"}).status_code == 500
    assert (type(faults.pop()), api.github.fingerprint()) == (ZeroDivisionError, before)
