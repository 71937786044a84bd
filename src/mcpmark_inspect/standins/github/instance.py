"""One isolated GitHub."""

import contextlib
import functools
import hashlib
import json
import pickle
import secrets
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import parse_qsl

from . import endpoints  # noqa: F401 (declares the routes)
from .call import Call, Reply, Webhook
from .errors import ApiError, Malformed, Unsupported
from .fields import parse_json
from .model import ACTIONS_BOT, Seed
from .routes import dispatch
from .store import Store
from .template import dump_seed

_ORIGIN = "https://api.github.com"
_PREFIX = "/api/v3"


@dataclass(frozen=True)
class Request:
    """An HTTP request, after its token has been matched to a login."""

    method: str
    target: str
    """The path and query, still escaped."""
    login: str
    body: bytes = b""
    accept: str = ""
    origin: str = _ORIGIN
    is_trusted: bool = False
    """Whether it is known to have a form that GitHub accepts."""


def _restored(saved: bytes) -> Seed:
    state: Seed = pickle.loads(saved)  # inspect-evals-lint: ignore[host_code_execution] -- ours
    return state


class Instance:
    """A private copy of a template, which writes only in `folder`. Every method blocks, and is thread-safe.

    `clock` is read at most once a request, and only by one that needs the time.
    `listener` hears of each write that would start a workflow, once the write has succeeded.
    `trusted_token` acts as `token` does. A request with it that is refused for its form is `unsupported`.
    """

    def __init__(
        self,
        template: Path,
        folder: Path,
        *,
        token: str,
        actions_token: str | None = None,
        trusted_token: str | None = None,
        clock: Callable[[], datetime] | None = None,
        listener: Callable[[Webhook], None] | None = None,
    ) -> None:
        self.unsupported: list[str] = []
        self._store = Store(template, folder, clock or (lambda: datetime.now(UTC)))
        self.actions = self._store.actions
        viewer = self._store.state.viewer
        logins = {token: viewer, trusted_token: viewer, actions_token: ACTIONS_BOT}
        self._logins = {key: login for key, login in logins.items() if key}
        self.trusted_token = trusted_token
        self._listener = listener
        self._lock = threading.Lock()

    def login_of(self, offered: str) -> str | None:
        """The login that a token belongs to, or None."""
        for token, login in self._logins.items():
            if offered and secrets.compare_digest(offered.encode(), token.encode()):
                return login
        return None

    def request(self, method: str, target: str, body: object = None, *, accept: str = "") -> Reply:
        """Call the API as the viewer, with no HTTP."""
        data = b"" if body is None else json.dumps(body).encode()
        return self.answer(Request(method, target, self._store.state.viewer, data, accept))

    def answer(self, request: Request) -> Reply:
        """Handle one REST or GraphQL request. A refusal is returned as a reply."""
        try:
            with self.transaction(request) as call:
                call.data = parse_json(request.body) if request.method != "GET" else None
                return dispatch(call, request.method)
        except ApiError as error:
            if isinstance(error, Unsupported):
                self.unsupported.append(error.what)
            elif isinstance(error, Malformed) and request.is_trusted:
                said = " ".join(f"{error.message} {error.errors or ''}".split())
                self.unsupported.append(f"the form of {request.method} {request.target[:200]} ({said})")
            return Reply(error.status, error.body())

    @contextlib.contextmanager
    def transaction(self, request: Request) -> Iterator[Call]:
        """Lock the instance for a request. If the block raises, the records are put back."""
        path, _, query = request.target.partition("?")
        prefix = _PREFIX if f"{path}/".startswith(f"{_PREFIX}/") else ""
        with self._lock:
            store = self._store
            actor = store.user(request.login)
            call = Call(
                store=store,
                actor=actor,
                origin=request.origin,
                api=request.origin + prefix,
                path=path.removeprefix(prefix).rstrip("/"),
                query=dict(parse_qsl(query)),
                data=None,
                accept=request.accept,
                read_clock=functools.cache(store.now),
                # What the bot does starts nothing: GitHub's rule, against workflows that start each other.
                webhooks=[] if self._listener and actor.login != ACTIONS_BOT else None,
            )
            saved = None if request.method == "GET" else pickle.dumps(store.state)
            try:
                yield call
            except BaseException:
                if saved:
                    store.state = _restored(saved)
                raise
        if self._listener:
            for webhook in call.webhooks or []:
                self._listener(webhook)

    def state(self) -> Seed:
        """A copy of all records. It holds no commits: branches and tags give SHAs."""
        with self._lock:
            saved = pickle.dumps(self._store.state)
        return _restored(saved)

    def restore(self, state: Seed) -> None:
        """Put back the records that `state` gave."""
        with self._lock:
            self._store.state = state

    def fingerprint(self, *, with_runs: bool = True) -> str:
        """A hash that changes when a record or a ref does, or a run starts."""
        with self._lock:
            attempts = [(run.id, len(run.attempts)) for run in self.actions.runs if with_runs]
            return hashlib.sha256(dump_seed(self._store.state) + repr(attempts).encode()).hexdigest()

    def files(self, full_name: str, revision: str) -> dict[str, str]:
        """The SHA of each file at a revision, by path."""
        with self._reading(full_name) as call:
            return {path: str(blob.id) for path, blob in call.git.blobs(call.commit_of(revision)).items()}

    def read(self, full_name: str, revision: str, path: str) -> bytes:
        """The content of one file at a revision."""
        with self._reading(full_name) as call:
            return call.git.blobs(call.commit_of(revision))[path].data

    def git_folder(self, full_name: str) -> Path:
        """A bare repository to read, with the refs as they are now."""
        with self._reading(full_name) as call:
            return call.store.git_folder(call.repo)

    def close(self) -> None:
        """Release the git objects. Later requests for them get a 503."""
        with self._lock:
            self._store.close()

    @contextlib.contextmanager
    def _reading(self, full_name: str) -> Iterator[Call]:
        with self.transaction(Request("GET", "/", self._store.state.viewer)) as call:
            yield call.at(call.store.repo(full_name))
