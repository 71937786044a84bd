"""What a sample may ask of GitHub: things about its own repository, which it knows by the task's name.

The user's tokens reach further than that. And the real name is unique, so that samples can run side by side.
"""

import json
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode

import graphql
from graphql import FieldNode, OperationDefinitionNode, OperationType, VariableNode

from mcpmark_inspect.services.github.official.suite import OWNER

_OPEN_READS = re.compile(r"/(user|rate_limit|users/[\w-]+)")
_SEARCHES = re.compile(r"/search/(issues|code|commits|repositories)")
_REPOSITORY = re.compile(r"/(?:repos/([^/]+)/([^/]+)|repositories/(\d+))(/.*)?")
_RAW = re.compile(r"/([^/]+)/([^/]+)(/.*)")
_WRITABLE = re.compile(
    r"/(contents|git|issues|pulls|labels|milestones|merges|branches|commits|statuses|releases"
    r"|actions/(runs|jobs|workflows))(/.*)?"
)
# Not hooks, keys or variables, which may be the organisation's.
_READ_ONLY = re.compile(
    r"/?|/(assignees|check-runs|check-suites|collaborators|comments|compare|contributors|forks|languages|license"
    r"|readme|tags|tarball|topics|zipball|actions/artifacts)(/.*)?"
)
_QUALIFIER = re.compile(r'(?<![^\s(])(repo|org|user|owner):"?([\w./-]+)"?')
_MUTATIONS = {
    "addPullRequestReview",
    "addPullRequestReviewThread",
    "closeIssue",
    "convertPullRequestToDraft",
    "deletePullRequestReview",
    "markPullRequestReadyForReview",
    "reopenIssue",
    "submitPullRequestReview",
}


class OutOfScope(Exception):
    """A request is for something other than the sample's repository."""


@dataclass(frozen=True)
class Scope:
    """Rewrites requests for the sample's repository to its real name, and rejects all others."""

    owner: str
    name: str
    real_name: str
    id: int

    @property
    def real_full_name(self) -> str:
        """The repository's OWNER/NAME on GitHub."""
        return f"{self.owner}/{self.real_name}"

    def rest_target(self, method: str, path: str, query: str) -> str:
        """The path and query to send on. Both come percent-encoded."""
        _refuse_climbing(path)
        if match := _REPOSITORY.fullmatch(path):
            is_ours = match[3] == str(self.id) if match[3] else self.is_ours(match[1], match[2])
            part = match[4] or ""
            is_open = _WRITABLE.fullmatch(part) or (method == "GET" and _READ_ONLY.fullmatch(part))
            if not (is_ours and is_open):
                raise OutOfScope
            path = f"/repos/{self.real_full_name}{part}"
        elif method == "GET" and _SEARCHES.fullmatch(path):
            pairs = dict(parse_qsl(query))
            query = urlencode(pairs | {"q": self._search(pairs.get("q", ""))})
        elif method != "GET" or not _OPEN_READS.fullmatch(path):
            raise OutOfScope
        return f"{path}?{query}" if query else path

    def raw_target(self, method: str, path: str) -> str:
        """The path of a raw file to send on."""
        _refuse_climbing(path)
        match = _RAW.fullmatch(path)
        if method != "GET" or not match or not self.is_ours(match[1], match[2]):
            raise OutOfScope
        return f"/{self.real_full_name}{match[3]}"

    def graphql_body(self, body: bytes) -> tuple[bytes, bool]:
        """The body to send on, and whether it writes."""
        try:
            request = json.loads(body)
            (operation,) = graphql.parse(request["query"]).definitions
            variables = dict(request.get("variables") or {})
        except (ValueError, KeyError, TypeError, graphql.GraphQLError):
            raise OutOfScope from None
        if not isinstance(operation, OperationDefinitionNode):
            raise OutOfScope
        writes = operation.operation is OperationType.MUTATION
        for field in operation.selection_set.selections:
            if not isinstance(field, FieldNode):
                raise OutOfScope
            if field.name.value == "repository":
                self._aim(field, variables)
            elif not (field.name.value in _MUTATIONS if writes else _is_plain_viewer(field)):
                raise OutOfScope
        return json.dumps(request | {"variables": variables}).encode(), writes

    def own_results(self, answer: bytes) -> bytes:
        """A search's answer without what an `OR` brought in from other repositories."""
        found = json.loads(answer)
        ours = re.compile(rf"/{re.escape(self.real_full_name)}(/|$)", re.IGNORECASE)
        items = [item for item in found["items"] if ours.search(item.get("html_url", ""))]
        if len(items) == len(found["items"]):
            return answer
        return json.dumps(found | {"items": items, "total_count": len(items)}).encode()

    def as_known(self, text: bytes) -> bytes:
        """Put the task's name for the repository in place of its real one."""
        return text.replace(self.real_name.encode(), self.name.encode())

    def is_ours(self, owner: object, name: object) -> bool:
        """Whether these name the sample's repository, by either of its names."""
        # The easy tasks' descriptions name the original's organisation.
        owners, names = {self.owner.lower(), OWNER}, {self.name.lower(), self.real_name.lower()}
        return str(owner).lower() in owners and str(name).lower() in names

    def _search(self, query: str) -> str:
        for kind, value in _QUALIFIER.findall(query):
            owner, _, name = value.partition("/")
            if not self.is_ours(owner, name if kind == "repo" else self.name):
                raise OutOfScope
        return f"repo:{self.real_full_name} {_QUALIFIER.sub('', query).strip()}".strip()

    def _aim(self, field: FieldNode, variables: dict[str, Any]) -> None:
        given = {
            argument.name.value: argument.value.name.value
            for argument in field.arguments or ()
            if isinstance(argument.value, VariableNode)
        }
        owner, name = given.get("owner", ""), given.get("name", "")
        if not (owner and name and self.is_ours(variables.get(owner), variables.get(name))):
            raise OutOfScope
        variables |= {owner: self.owner, name: self.real_name}


def _refuse_climbing(path: str) -> None:
    if ".." in unquote(path).split("/"):
        raise OutOfScope


def _is_plain_viewer(field: FieldNode) -> bool:
    inner = field.selection_set.selections if field.selection_set else ()
    return field.name.value == "viewer" and all(
        isinstance(node, FieldNode) and node.selection_set is None for node in inner
    )
