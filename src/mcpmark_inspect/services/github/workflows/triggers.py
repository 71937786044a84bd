"""Which workflows an event starts, and on which commit."""

import re
from collections.abc import Iterator

from mcpmark_inspect.services.github.workflows import filters
from mcpmark_inspect.standins.github import diffs
from mcpmark_inspect.standins.github.actions.definitions import Workflow, workflows_at
from mcpmark_inspect.standins.github.actions.records import Cause
from mcpmark_inspect.standins.github.call import Call, Webhook
from mcpmark_inspect.standins.github.errors import Json
from mcpmark_inspect.standins.github.instance import Instance, Request
from mcpmark_inspect.standins.github.present.commits import message_of

_SKIP = re.compile(r"\[(skip ci|ci skip|no ci|skip actions|actions skip)\]", re.IGNORECASE)
_SERVED = {"push", "pull_request", "pull_request_target", "issues", "issue_comment", "workflow_dispatch"}
# Nothing that happens within a sample would set these off on GitHub either.
_IDLE = {"schedule", "workflow_call", "merge_group"}

Started = Iterator[tuple[Workflow, Cause]]


def start_runs(github: Instance, hook: Webhook) -> None:
    """Queue the runs at once, so that the next request already sees them. It blocks."""
    find = {"push": _on_push, "pull_request": _on_pull_request}.get(hook.name, _on_issue)
    with github.transaction(Request("GET", "/", hook.actor)) as call:
        call.repository = call.store.find_repo(hook.payload["repository"]["full_name"])
        if call.repository is None or call.repo.fork_of is not None:  # A new fork has Actions off.
            return
        for workflow, cause in find(call, hook):
            github.actions.queue(call.repo.id, workflow, cause, hook.actor)
        if hook.name == "push" and hook.payload["head_commit"]:
            for workflow in workflows_at(call.git, hook.payload["head_commit"]["id"]):
                lacking = [f"the workflow event {name}" for name in workflow.events.keys() - _SERVED - _IDLE]
                github.unsupported.extend(sorted(set(lacking) - set(github.unsupported)))


def _on_push(call: Call, hook: Webhook) -> Started:
    payload = hook.payload
    head, ref = payload["head_commit"], payload["ref"]
    if not head or not ref.startswith(("refs/heads/", "refs/tags/")) or _SKIP.search(head["message"]):
        return
    sha, title = head["id"], head["message"].partition("\n")[0]
    cause = Cause(
        event="push",
        payload=payload,
        ref=ref,
        sha=sha,
        head_branch=ref.split("/", 2)[2],
        head_sha=sha,
        title=title,
    )

    def changed() -> list[str]:
        if payload["created"]:
            return _paths(diffs.changes_since_fork(call.git, call.commit_of("HEAD"), sha))
        return _paths(diffs.changes(call.git, payload["before"], sha))

    for workflow in workflows_at(call.git, sha):
        rules = workflow.events.get("push")
        # An invalid file shows as a failed run of each push.
        if workflow.problem or (
            rules is not None
            and filters.takes_ref(rules, ref)
            and (ref.startswith("refs/tags/") or filters.takes_paths(rules, changed))
        ):
            yield workflow, cause


def _on_pull_request(call: Call, hook: Webhook) -> Started:
    pull = hook.payload["pull_request"]
    head, base = pull["head"], f"refs/heads/{pull['base']['ref']}"
    places = {"pull_request_target": _default_branch(call)}
    # With a conflict there is no trial merge, and so no run.
    if pull["merge_commit_sha"] and not _SKIP.search(message_of(call.git.commit(head["sha"]))):
        ref = base if pull["merged"] else f"refs/pull/{pull['number']}/merge"
        places["pull_request"] = ref, pull["merge_commit_sha"]

    def changed() -> list[str]:
        return _paths(diffs.changes_since_fork(call.git, pull["base"]["sha"], head["sha"]))

    for event, (ref, sha) in places.items():
        cause = Cause(
            event=event,
            payload=hook.payload,
            ref=ref,
            sha=sha,
            head_branch=head["ref"],
            head_sha=head["sha"],
            title=pull["title"],
        )
        for workflow, rules in _listening(call, cause):
            if filters.takes_ref(rules, base) and filters.takes_paths(rules, changed):
                yield workflow, cause


def _on_issue(call: Call, hook: Webhook) -> Started:
    if not call.repo.branches:
        return
    ref, sha = _default_branch(call)
    cause = Cause(
        event=hook.name,
        payload=hook.payload,
        ref=ref,
        sha=sha,
        head_branch=call.repo.default_branch,
        head_sha=sha,
        title=hook.payload["issue"]["title"],
    )
    for workflow, _ in _listening(call, cause):
        yield workflow, cause


def _listening(call: Call, cause: Cause) -> Iterator[tuple[Workflow, Json]]:
    for workflow in workflows_at(call.git, cause.sha):
        rules = workflow.events.get(cause.event)
        if rules is not None and filters.takes_action(cause.event, rules, cause.payload["action"]):
            yield workflow, rules


def _default_branch(call: Call) -> tuple[str, str]:
    return f"refs/heads/{call.repo.default_branch}", call.commit_of("HEAD")


def _paths(changes: list[diffs.Change]) -> list[str]:
    return [path for change in changes for path in (change.path, change.source.delta.old_file.path)]
