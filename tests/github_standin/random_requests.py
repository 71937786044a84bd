"""Seeded requests for the REST routes, GraphQL and git: sound ones, and ones with a part spoiled."""

import gzip
import hashlib
import re
import struct
import zlib
from urllib.parse import quote, urlencode

import graphql

from mcpmark_inspect.standins.github.graph.execution import SCHEMA
from mcpmark_inspect.standins.github.present.accounts import node_id
from tests.github_standin.support import encode
from tests.github_standin.world import day

WORKFLOW = """
on: {push: {branches: [main]}, issues: {}, pull_request: {}, workflow_dispatch: {inputs: {heat: {}}}}
jobs: {check: {runs-on: ubuntu-latest, steps: [{run: "true"}]}}
"""
NO_SHA = "0" * 40
JUNK = [
    *(None, True, 0, -1, 2**70, 1.5, [], {}, [None], [[]], [{}], {"name": 1}),
    *("", " ", "/", ".", "..", "a\0b", "é☃", "\ud800", "a\nb", "<x>", "x" * 300),
    *("a/" * 200 + "a", "a/" * 2000 + "a", "9" * 5000),
    *("HEAD", "main^9", "main~", "@{", "%", "*", '"', "(", "²"),
    *(NO_SHA, ".git", "git~1", "refs/", "a:b:c", "\\"),
    *("0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00", "1969-01-01"),
]
SEARCHES = ["is:pr", "is:issue", "-label:bug", "OR", "created:>2025", "size:1..*", "in:path", "sort:updated"]
SEARCHES += ["kiln", "kiln", "ada", "hash:a"]
QUALIFIERS = ["closed", "comments", "author", "repo", "path", "committer-date", "stars", "no", "is", "sort"]
MEDIA = [""] * 3 + [f"application/vnd.github.{kind}" for kind in ("raw", "diff", "patch", "sha", "object")]
USUAL = {"name", "head", "base", "title", "body", "message", "content", "ref", "tree", "path", "sha"}


class Requests:
    """For one request. Its sound values are those of one repository, one issue and one run."""

    def __init__(self, dice, github, repo, path=""):
        self.dice, self.any, self.repo = dice, dice.choice, repo
        self.odds = dice.choice([0, 0, 0, 0.03, 0.3])
        table = (
            self._tracker(path) | self._git(github, path) | self._actions(github, path) | self._words(path)
        )
        self.sound = {name: options for names, options in table.items() for name in names.split() if options}

    def _tracker(self, path):
        repo, issues = self.repo, self.repo.issues
        fitting = [issue for issue in issues if issue.pull or "/pulls" not in path]
        if "/sub_issue" in path:
            fitting += [issue for issue in issues if issue.sub_issues] * 9
        chosen = [self.any(fitting)] if fitting else []
        reviews = [review for issue in chosen if issue.pull for review in issue.pull.reviews]
        records = {
            "/repositories": [repo],
            "/releases": repo.releases,
            "/reviews": reviews,
            "/pulls": [comment for review in reviews for comment in review.comments],
            "/events": [event for issue in issues for event in issue.events],
            "": [comment for issue in issues for comment in issue.comments],
        }
        children = [issue.id for issue in issues if any(issue.number in each.sub_issues for each in issues)]
        return {
            "number": [each.number for each in (repo.milestones if "/milestones" in path else chosen)],
            "issue": [issue.number for issue in issues],
            "key in_reply_to": [each.id for each in next(records[part] for part in records if part in path)],
            "sub_issue_id after_id before_id": [issue.id for issue in issues] + children * 9,
            "issueId duplicateIssueId": [node_id("I", issue.id) for issue in issues],
            "pullRequestId": [node_id("PR", issue.pull.id) for issue in issues if issue.pull],
            "pullRequestReviewId": [
                node_id("PRR", review.id)
                for issue in issues
                if issue.pull
                for review in issue.pull.reviews[-1:]
            ],
            "commit_id commitOID expected_head_sha": [issue.pull.head_sha for issue in chosen if issue.pull],
            "tag": [release.tag for release in repo.releases] or ["v1"],
        }

    def _git(self, github, path):
        repo, branches = self.repo, [*self.repo.branches, "new", "new/er"]
        files = github.files(repo.full_name, "HEAD") if repo.branches else {}
        file = self.any([*files, "src", "fresh", ".github/workflows/new.yml"])
        commits = list(repo.branches.values())
        names = {
            "/labels": [*(label.name for label in repo.labels), "new"],
            "/workflows": ["check.yml", "check.yml", "ci.yml"],
            "refs/": [f"heads/{name}" for name in branches],
            "/ref/": [f"heads/{name}" for name in branches],
            "/raw/": [repo.name],
            "/graphql": [repo.name],
            "": [*branches, f"n{self.dice.randrange(99)}"],
        }
        shas = {
            "/blobs": list(files.values()),
            "/contents": [files.get(file)],
            "/tags": list(repo.tags.values()),
        }
        shas["/pulls"] = [None, None, *commits]
        tree = (
            repo.branches and github.request("GET", f"/repos/{repo.full_name}/git/commits/{commits[0]}").body
        )
        return {
            "name new_name": next(names[part] for part in names if part in path),
            "head base branch default_branch target_commitish": branches,
            "ref": [*branches, *(f"refs/heads/{name}" for name in branches), *["main"] * 3],
            "sha": next((shas[part] for part in shas if part in path), commits),
            "object base_tree": commits,
            "parents": [[sha] for sha in commits],
            "ends": [f"main...{name}" for name in branches],
            "path": ["src/kiln.py" if "/pulls" in path or "/graphql" in path else file],
            "folder": ["src", "docs"],
            "rest": [f"main/{file}"],
            "tree": [tree["tree"]["sha"]]
            if tree and "/commits" in path
            else [[{"path": file, "mode": "100644", "content": "x"}], [{"path": file, "sha": None}]],
        }

    def _actions(self, github, path):
        runs = github.actions.of(self.repo.id)
        return {
            "run_id": [run.id for run in runs],
            "job_id": [job.id for run in runs for job in run.latest.jobs],
            "artifact_id": [artifact.id for run in runs for artifact in run.artifacts],
        } | ({"number": [1, 2]} if "/attempts" in path else {})

    def _words(self, path):
        people = ["me", "ada", "ben", "acme"]
        return {
            "login assignee organization slug": people,
            "owner": [self.repo.owner],
            "assignees reviewers labels names userLogins": [[name] for name in people],
            "title body message commit_title commit_message description context homepage target_url": [
                *("Text", "Fixes #1", "closes #5", f"Text {self.dice.randrange(99)}")
            ],
            "content": [encode("one\n"), encode("two\n"), encode(WORKFLOW)],
            "tag_name": ["v0.9", "v1", "v2", "v3"],
            "state": ["success"] if "/statuses" in path else ["open", "open", "closed"],
            "state_reason": ["completed", "not_planned"],
            "event": ["APPROVE", "COMMENT", "COMMENT", "REQUEST_CHANGES"],
            "merge_method": ["merge", "squash", "rebase"],
            "line": [10, 20],
            "position start_line milestone page per_page first": [1, 1, 9, 19],
            "side start_side": ["LEFT", "RIGHT"],
            "comments": [[{"path": "src/kiln.py", "line": line, "body": "Hm"}] for line in (10, 20)],
            "author committer tagger": [{"name": "N", "email": "n@example.test", "date": day(9)}],
            "since until due_on": [day(5)],
            "sort": ["updated", "comments"],
            "direction order": ["asc", "desc"],
            "type": ["commit"],
            "color": ["00ff00"],
            "encoding": ["base64", "utf-8"],
            "inputs": [{"heat": "high"}],
            "lock_reason": ["spam"],
            "subject_type": ["file", "line"],
            "draft force replace_parent prerelease delete_branch_on_merge auto_init private recursive": [
                True,
                False,
            ],
            "archived default_branch_only generate_release_notes maintainer_can_modify": [True, False],
        }

    def value(self, name):
        value = self.any(self.sound.get(name, [1]))
        return self.spoiled(value) if self.dice.random() < self.odds else value

    def spoiled(self, value):
        chance = self.dice.random()
        if isinstance(value, dict) and value and chance < 0.9:
            key = self.any(sorted(value))
            return {**value, key: self.spoiled(value[key])}
        if isinstance(value, list) and value and chance < 0.7:
            return [self.spoiled(value[0])]
        if isinstance(value, str) and chance < 0.3:
            return self.any([value[:-1], value.upper(), f"{value}{self.any(JUNK)}"])
        return self.any(self.any(list(self.sound.values()))) if chance < 0.45 else self.any(JUNK)

    def rest(self, route):
        """The target, body and media type."""

        def parameter(found):
            name = found[1]
            return (
                self.repo.full_name
                if name == "repository"
                else quote(str(self.value(name)), errors="replace")
            )

        path = re.sub(r"\(\?P<(\w+)>.*?\)", parameter, route.pattern.pattern)
        path = re.sub(r"\(\?:([\w/-]+)\)\?", lambda found: self.any(["", found[1]]), path)
        if route.method != "GET":
            share = self.any([0.1, 0.5])
            usual = {*USUAL, *route_needs(route)}
            body = {
                name: self.value(name)
                for name in self.sound
                if self.dice.random() < share + 0.8 * (name in usual)
            }
            return path, self.any(JUNK) if self.dice.random() < self.odds / 3 else body, ""
        query = {
            name: self.value(name) for name in self.dice.sample(sorted(self.sound), self.any([0, 4, 20]))
        }
        odd = [f"{self.any(QUALIFIERS)}:{self.any(JUNK)}", str(self.any(JUNK))]
        query["q"] = " ".join(self.any(odd if self.dice.random() < 2 * self.odds else SEARCHES) for _ in "ab")
        return f"{path}?{urlencode(query, errors='replace')}", None, self.any(MEDIA)

    def graphql(self, root, name):
        """A body that asks for one field of the root `Query` or `Mutation`, and for some of what it gives."""
        declared, variables = [], {}

        def ask(name, field, depth):
            given = []
            for key, value in self._inputs(field.args).items():
                variables[variable := f"v{len(variables)}"] = value
                declared.append(f"${variable}: {field.args[key].type}")
                given.append(f"{key}: ${variable}")
            inner = getattr(graphql.get_named_type(field.type), "fields", {})
            chosen = self.dice.sample(sorted(inner), min(len(inner), 3)) if depth else []
            parts = " ".join(["__typename", *(ask(key, inner[key], depth - 1) for key in chosen)])
            return name + (f"({', '.join(given)})" if given else "") + (f" {{{parts}}}" if inner else "")

        selection = ask(name, root.fields[name], 4)
        query = f"{root.name.lower()} {'(' + ', '.join(declared) + ')' if declared else ''} {{{selection}}}"
        body = {"query": query, "variables": variables, "operationName": None}
        return self.spoiled(body) if self.dice.random() < self.odds else body

    def _inputs(self, fields):
        def made(name, kind):
            kind = graphql.get_nullable_type(kind)
            if graphql.is_input_object_type(kind):
                return self._inputs(kind.fields)
            if name in self.sound and not graphql.is_enum_type(graphql.get_named_type(kind)):
                return "me" if name == "author" else self.value(name)
            if graphql.is_list_type(kind):
                return [made(name, kind.of_type)]
            options = list(kind.values) if graphql.is_enum_type(kind) else [None]
            return self.any(JUNK if self.dice.random() < self.odds else options)

        return {
            name: made(name, field.type)
            for name, field in fields.items()
            if graphql.is_non_null_type(field.type)
            or self.dice.random() < (0.9 if name in ("first", "pullRequestReviewId") else 0.4)
        }

    def git(self, service, advertises):
        """The method, target and body."""
        start = f"/{self.repo.full_name}.git"
        if advertises:
            return "GET", f"{start}/info/refs?service={service if self.odds < 0.3 else 'other'}", b""
        tip = self.any([*self.repo.branches.values()] or [NO_SHA])
        body = (
            self._push(tip)
            if service == "git-receive-pack"
            else _lines(f"want {tip}\n".encode()) + b"0009done\n"
        )
        body = self.any([body, gzip.compress(body)])
        if self.dice.random() < 2 * self.odds:
            body = body[: self.dice.randrange(len(body))]
        return "POST", f"{start}/{service}", body

    def _push(self, parent):
        def part(sound, *odd):
            return self.any(odd) if self.dice.random() < 0.15 else sound

        blob = _object(b"blob", part(WORKFLOW.encode(), b"\xff\0"))
        entry = part(b"100644 a", b"100644 \xff", b"120000 a", b"160000 a", b"40000 a", b"100644 ..")
        tree = _object(b"tree", b"%b\0%b" % (entry, bytes.fromhex(blob[0])))
        who = part(
            b"A <a@b.test> 1741000000 +0000", b"\xff <\xff> 1 +0000", b"A <a> 99999999999999 +9900", b"A"
        )
        head = f"tree {tree[0]}\n{f'parent {parent}' + chr(10) if parent != NO_SHA else ''}".encode()
        encoding = part(b"", b"encoding latin-1\n", b"encoding nothing\n")
        text = b"%bauthor %b\ncommitter %b\n%b\n%b" % (
            head,
            who,
            who,
            encoding,
            part(b"Fixes #1", b"\xe9", b""),
        )
        commit = _object(b"commit", text)
        name = self.any([*self.repo.branches, "pushed"])
        ref = part(
            f"refs/heads/{name}".encode(), b"refs/heads/\xff", b"refs/tags/t", b"refs/x/y", b"refs/heads/HEAD"
        )
        old, new = (
            self.repo.branches.get(ref.decode("latin-1").removeprefix("refs/heads/"), NO_SHA),
            part(commit[0], NO_SHA, tree[0], blob[0], "1" * 40),
        )
        pack = b"PACK" + struct.pack(">II", 2, 3) + blob[1] + tree[1] + commit[1]
        return (
            _lines(b"%b %b\0report-status" % (f"{old} {new}".encode(), ref))
            + pack
            + hashlib.sha1(pack).digest()
        )


def route_needs(route):
    """The fields, beyond the usual ones, without which a route refuses nearly all."""
    needs = {
        "/tags": "tag object type",
        "/releases": "tag_name",
        "/statuses": "state",
        "/sub_issue": "sub_issue_id",
        "/priority": "after_id",
        "/events": "event",
        "/topics": "names",
        "/comments": "line commit_id",
        "/labels": "labels",
        "reviewers": "reviewers",
    }
    return " ".join(names for part, names in needs.items() if part in route.pattern.pattern).split()


def graphql_fields():
    return [(root, name) for root in (SCHEMA.query_type, SCHEMA.mutation_type) for name in root.fields]


def _lines(line):
    return b"%04x%b0000" % (len(line) + 4, line)


def _object(kind, content):
    """Its SHA, and its form in a pack."""
    size, number = len(content), {b"commit": 1, b"tree": 2, b"blob": 3}[kind]
    sha = hashlib.sha1(b"%b %d\0%b" % (kind, size, content)).hexdigest()
    return sha, bytes([0x80 | number << 4 | size & 15, size >> 4]) + zlib.compress(content)
