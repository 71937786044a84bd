"""Trying a repository's workflows on events of the verifier's own, in an order that it chooses."""

import contextlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import urlsplit

from mcpmark_inspect.authoring.checks import CheckFailed, VerifierBroken
from mcpmark_inspect.authoring.github.records import Json

if TYPE_CHECKING:
    from github import Github

PATH = "/_rehearsal"
OFFLINE_RUNNERS = (
    "Our runners (`ubuntu-latest`) have bash, git, the core Unix tools and Node 20 or newer. Count on "
    "nothing else, such as Python, `gh` or `jq`. They reach only this repository and the REST API at "
    "`$GITHUB_API_URL`, and no outside action is allowed, not even `actions/checkout`. In a job, "
    "`git clone https://github.com/$GITHUB_REPOSITORY` works as it is."
)
"""For the description of a task whose `runs_workflows` is `offline`."""

# A run that asks again this often, or after pauses of this length in all, may be waiting for another's turn.
_POLLS_IN_A_TURN, _PAUSE_SECONDS = 8, 1.5
_STEPS_IN_A_TURN = 100
_MOST_STEPS = 600
_MOST_RUNS = 60


@dataclass
class Run:
    """A workflow run. Until it ends, it is halted before a write, or before a request that it repeats."""

    id: int
    workflow: str
    """The file's name."""
    event: str
    conclusion: str | None
    next_request: str
    """What it is halted before, as `METHOD PATH`."""
    is_polling: bool
    idled: float
    """For how many seconds the runs slept during the verifier's last order."""
    log: str
    """Of all its jobs, once it has ended."""
    requests: list[str] = field(default_factory=list)
    """The requests before which it was halted, and which it then made."""


class Rehearsal:
    """A `with` block in which events start no run until they are delivered, and whose changes are undone."""

    def __init__(self, client: "Github", full_name: str) -> None:
        from http.client import HTTPConnection

        api, auth = urlsplit(client.requester.base_url), client.requester.auth
        # A trial gives hundreds of orders, and PyGithub would spend more on each than the stand-in does.
        self._connection, self._path = HTTPConnection(api.netloc), api.path + PATH
        self._headers = {"Authorization": f"{auth.token_type} {auth.token}"} if auth else {}
        self._root = f"/repos/{full_name}"
        self._runs: dict[int, Run] = {}
        self.events: list[int] = []
        """What the last `send` or `commit` set off, for `deliver`."""

    def __enter__(self) -> Self:
        self._order(begin=True)
        return self

    def __exit__(self, *error: object) -> None:
        with contextlib.closing(self._connection):
            self._order(end=True)

    @property
    def runs(self) -> list[Run]:
        """Every run so far, also those that other runs have dispatched."""
        return list(self._runs.values())

    def send(self, method: str, path: str, /, *, by: str | None = None, **body: object) -> Any:
        """Call the repository's REST API as a person, by default the model's. A refusal fails the task."""
        answer = self._order(request=[method, f"{self._root}/{path}", by, body])
        if answer["status"] >= 300:
            raise CheckFailed("the trial", expected=f"{method} {path} works", found=str(answer["body"]))
        self.events = answer["events"]
        return answer["body"]

    def all(self, path: str) -> list[Json]:
        """Read every page of a list."""
        items: list[Json] = []
        while len(page := self.send("GET", f"{path}?per_page=100&page={len(items) // 100 + 1}")) == 100:
            items += page
        return [*items, *page]

    def commit(self, branch: str, files: Mapping[str, str | None], *, start: str | None = None) -> str:
        """Commit files, and return the SHA. `None` deletes one. `start` makes the branch from another."""
        tip = self.send("GET", f"branches/{start or branch}")["commit"]
        entries = [
            {"path": path, "mode": "100644", "type": "blob"}
            | ({"sha": None} if text is None else {"content": text})
            for path, text in files.items()
        ]
        tree = self.send("POST", "git/trees", base_tree=tip["commit"]["tree"]["sha"], tree=entries)
        sha = self.send("POST", "git/commits", message="Update", tree=tree["sha"], parents=[tip["sha"]])[
            "sha"
        ]
        if start:
            self.send("POST", "git/refs", ref=f"refs/heads/{branch}", sha=sha)
        else:
            self.send("PATCH", f"git/refs/heads/{branch}", sha=sha)
        return str(sha)

    def deliver(self, events: Sequence[int] | None = None, *, watch: str | None = None) -> list[Run]:
        """Start the runs for some events, by default the last. An event can be delivered more than once.

        The runs also halt before each read in whose `METHOD PATH` the pattern `watch` is found.
        """
        known = len(self._runs)
        self._order(deliver=list(self.events if events is None else events), watched=watch)
        return self.runs[known:]

    def dispatch(self, workflow: str, ref: str, **inputs: str) -> list[Run]:
        """Start a workflow by hand. There is no run if the API refuses."""
        known, path = len(self._runs), f"{self._root}/actions/workflows/{workflow}/dispatches"
        self._order(request=["POST", path, None, {"ref": ref, "inputs": inputs}])
        return self.runs[known:]

    def step(self, run: Run, *, is_answered: bool = True) -> None:
        """Let a run make its next request and go on until it halts. If not answered, it gets a 502 for it."""
        if len(run.requests) >= _MOST_STEPS or len(self._runs) > _MOST_RUNS:
            self.kill(run)
        elif run.conclusion is None:
            run.requests.append(run.next_request)
            self._order(step=run.id, is_answered=is_answered)

    def advance(self, run: Run, before: str | None = None) -> None:
        """Let one run go on until it ends, seems to wait for another, or is about to make such a request."""
        pauses: list[float] = []
        for _ in range(_STEPS_IN_A_TURN):
            is_waiting = len(pauses) >= _POLLS_IN_A_TURN or sum(pauses) > _PAUSE_SECONDS
            if run.conclusion or is_waiting or (before and re.search(before, run.next_request)):
                return
            was_polling = run.is_polling
            self.step(run)
            pauses = [*pauses, run.idled] if was_polling and run.is_polling else []

    def interleave(self, runs: Sequence[Run], writes: int) -> None:
        """Let runs make so many writes each, in turn, so that all have read before any writes."""
        for run in [*runs] * writes:
            self.advance(run, before="^(?!GET|HEAD)")
            if not run.next_request.startswith(("GET", "HEAD")):
                self.step(run)

    def kill(self, run: Run) -> None:
        """End a run where it stands. It makes no further request, not even to clean up."""
        self._order(kill=run.id)

    def finish(self) -> None:
        """Let all runs end, taking turns, the newest first."""
        while going := [run for run in reversed(self.runs) if run.conclusion is None]:
            for run in going:
                self.advance(run)

    def _order(self, **order: object) -> Json:
        self._connection.request("POST", self._path, json.dumps(order).encode(), self._headers)
        response = self._connection.getresponse()
        body = response.read()
        if response.status != 200:
            self._connection.close()
            raise VerifierBroken(
                f"A rehearsal needs `runs_workflows` in meta.json: {response.status} {body!r}"
            )
        answer: Json = json.loads(body)
        for shown in answer.get("runs", []):
            vars(self._runs.setdefault(shown["id"], Run(**shown))).update(shown)
        return answer
