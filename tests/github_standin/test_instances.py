"""Seeds, templates, and what an instance tells its owner."""

import re
import subprocess
import sys

import pytest

from mcpmark_inspect.standins.github import Commit, Issue, Pull, Release, Repository, Seed, SeedError
from mcpmark_inspect.standins.github.template import build_template, dump_seed, load_seed
from tests.github_standin import spec, world
from tests.github_standin.support import Api
from tests.github_standin.world import SHAS, by


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_shas_that_a_history_predicts_are_gits(api):
    assert set(api.git("rev-list", "--all").split()) == set(SHAS.values())
    api.git("fsck", "--strict")


def test_a_seed_builds_the_same_bytes_and_the_template_can_move(template, open_github, tmp_path):
    build_template(load_seed(dump_seed(world.seed())), tmp_path / "draft")
    moved = (tmp_path / "draft").rename(tmp_path / "moved")
    assert contents(moved) == contents(template)
    assert open_github(moved).read("acme/kiln", "clash", "run.sh") == b"echo hi\n"


def test_instances_share_nothing_and_repeat_each_other(template, open_github):
    stored, (one, other) = contents(template), (Api(open_github()), Api(open_github()))
    sha = one.put("~/pulls/4/merge")["sha"]
    assert other.refusal("GET", f"~/commits/{sha}").startswith("422")
    assert "src/vent.py" in one.github.files("acme/kiln", "main").keys() - other.github.files(
        "acme/kiln", "main"
    )
    other.get("~/pulls/4")
    other.put("~/pulls/4/merge")
    assert one.github.state() == other.github.state()
    assert contents(template) == stored
    one.github.state().repositories.clear()
    assert one.get("~")["name"] == "kiln"


def test_a_template_from_an_existing_repository(api, open_github, tmp_path):
    strip = Commit("strip", "Remove workflows", by("me", 9), ["main"], {".github": None})
    repo = Repository("org", "copy", commits=[strip], branches={"main": "strip"})
    repo.issues = [Issue(1, "Cool", "ben", pull=Pull("feature/cool", "main"))]
    build_template(
        Seed("me", [], [repo]), tmp_path / "t", histories={"org/copy": api.github.git_folder("acme/kiln")}
    )
    copy = Api(open_github(tmp_path / "t"))
    assert copy.get("/repos/org/copy/commits/main")["parents"][0]["sha"] == SHAS["tip"]
    assert copy.get("/repos/org/copy/actions/workflows")["total_count"] == 0
    assert copy.each("name", "/repos/org/copy/tags") == ["v0.10", "v0.9"]
    assert copy.get("/repos/org/copy/pulls/1")["mergeable"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda repo: repo.branches.update(x="nowhere"), "'nowhere' is no commit"),
        (lambda repo: repo.branches.update({"a b": "main"}), "not a name that git allows"),
        (lambda repo: repo.branches.pop("main"), "default branch, main, is not among"),
        (lambda repo: repo.commits[0].files.update({"../x": ""}), "malformed path"),
        (lambda repo: repo.issues.append(Issue(1, "Again", "me")), "issue 1 twice"),
        (lambda repo: repo.issues.append(Issue(9, "Late", "me", created_at="May")), "'May' is not an ISO"),
        (lambda repo: repo.issues.append(Issue(9, "Odd", "me", state="shut")), "issues.6.state"),
        (lambda repo: repo.issues[0].sub_issues.append(9), "sub-issue 9 does not exist"),
        (lambda repo: repo.issues[0].sub_issues.append(1), "its own ancestor"),
        (lambda repo: repo.milestones.clear(), "milestone 1, which does not exist"),
        (lambda repo: repo.releases.append(Release("v5")), "its tag must exist"),
        (lambda repo: repo.settings.update(squash=True), "squash is not one of the settings"),
    ],
)
def test_a_faulty_seed_is_refused_with_the_cause(tmp_path, spoil, message):
    seed = world.seed()
    spoil(seed.repositories[0])
    with pytest.raises(SeedError, match=message):
        build_template(seed, tmp_path / "template")


def test_another_format_is_refused():
    with pytest.raises(SeedError, match="format 2"):
        load_seed(dump_seed(Seed("me", format=2)))


def test_worlds_can_import_the_seed_without_any_library():
    code = "import sys, mcpmark_inspect.standins.github; print({'pygit2', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_listener_hears_of_writes_that_succeed_but_not_of_the_bots(open_github):
    heard = []
    api = Api(open_github(listener=heard.append))
    api.refusal("POST", "~/issues", title="t", labels=["bug"], milestone=9)
    api.post("~/issues", title="t", labels=["bug"])
    Api(api.github, "github-actions[bot]").post("~/issues/7/comments", body="Hello")
    sha = api.write("feature/cool", "x", "x")
    assert [(hook.name, hook.payload.get("action"), hook.actor) for hook in heard] == [
        ("issues", "opened", "me"),
        ("issues", "labeled", "me"),
        ("push", None, "me"),
        ("pull_request", "synchronize", "me"),
    ]
    assert (heard[2].payload["before"], heard[2].payload["head_commit"]["added"]) == (SHAS["vent"], ["x"])
    assert heard[3].payload["pull_request"]["head"]["sha"] == sha
    api.put("~/pulls/4/merge")
    closed = heard[4].payload
    assert (closed["action"], closed["pull_request"]["merged"], heard[-1].name) == ("closed", True, "push")


def test_with_no_runner_workflows_are_only_listed(api):
    api.write("main", ".github/workflows/broken.yaml", "name: [")
    names = [workflow["name"] for workflow in api.get("~/actions/workflows")["workflows"]]
    assert names == [".github/workflows/broken.yaml", "Checks"]
    assert api.get("~/actions/workflows/ci.yml/runs") == {"total_count": 0, "workflow_runs": []}
    assert api.refusal("GET", "~/actions/runs/1/jobs") == "404 Not Found"


def test_editing_a_repository(api):
    edited = api.patch("~", name="oven", default_branch="clash", description=None, private=False)
    assert [edited[key] for key in ("full_name", "description", "visibility")] == [
        "acme/oven",
        None,
        "public",
    ]
    assert api.get("/repos/acme/oven/commits/HEAD")["sha"] == SHAS["clash"]
    api.patch("/repos/acme/oven", name="kiln", archived=True)
    assert api.refusal("POST", "~/issues", title="t") == "403 Repository was archived so is read-only."
    api.post("/user/repos", name="notes", auto_init=True)
    assert api.github.read("me/notes", "main", "README.md") == b"# notes"
    assert api.each("full_name", "/user/repos") == ["acme/kiln", "me/notes"]
    assert api.each("contributions", "~/contributors") == [2, 1, 1]


def test_every_route_of_githubs_is_answered_or_reported(api, monkeypatch):
    """None may pass for something that does not exist, which would count against the model."""
    monkeypatch.setattr("mcpmark_inspect.standins.github.routes._run", lambda *_: None)
    monkeypatch.setattr("mcpmark_inspect.standins.github.instance.pickle.dumps", lambda _: None)
    denied = []
    for line, _, _ in spec.operations():
        method, path = re.sub(r"\{.*?\}", "1", line).split()
        reply = api.github.request(method, path)
        if reply and "does not support" not in reply.body["message"]:
            denied.append(line)
    assert denied == []


@pytest.mark.parametrize("path", ["/gists", "~/branches/main/protection", "/search/issues?q=project:1"])
def test_what_is_lacking_is_reported(api, path):
    assert api.refusal("GET", path).startswith("400 The local GitHub stand-in does not support")
    assert len(api.github.unsupported) == 1


@pytest.mark.parametrize("path", ["/nonsense", "~/nonsense", "~/issues/None/comments", "/repos/acme/gone"])
def test_what_github_lacks_too_is_not_found(api, path):
    assert (api.refusal("GET", path), api.github.unsupported) == ("404 Not Found", [])


def test_a_late_request_does_not_bring_the_folder_back(api, tmp_path):
    api.github.close()
    assert (
        api.github.request("GET", "/repos/acme/kiln/commits").status,
        list(tmp_path.glob("github-*")),
    ) == (503, [])
