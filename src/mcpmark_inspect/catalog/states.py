"""Each task's initial state: built from a `world.py` or the task's own files, or taken from `states`."""

import functools
import hashlib
import json
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from mcpmark_inspect.authoring.world import World, build_world, category_of, size_of, world_source
from mcpmark_inspect.core.errors import SetupError
from mcpmark_inspect.core.options import OFFICIAL_STORAGE, Options
from mcpmark_inspect.core.resources import DATA, OUR_SUITES, PACKAGE, shared_files, world_folder
from mcpmark_inspect.host.cache import cached, file_sha256, files_sha256, source_files
from mcpmark_inspect.host.leases import Lease, existing_lease, leased
from mcpmark_inspect.services import Launch, Service
from mcpmark_inspect.services.registry import load_service

Build = Callable[[Path, int, int | None], World]


@dataclass(frozen=True)
class State:
    """A state file in the cache or in the user's folder."""

    path: Path
    sha256: str
    placeholders: dict[str, str] = field(default_factory=dict)
    warning: str | None = None
    lease: Lease | None = field(default=None, compare=False)
    """Keeps a world's file in the cache for as long as this object lives."""


class WorldStates:
    """One run's worlds. Tasks that share a world get it from one build, for as long as the cache has it."""

    def __init__(self) -> None:
        self._built: dict[tuple[str, Path, int, int | None], tuple[str, dict[str, str]]] = {}

    def of_launches(self, launches: Sequence[Launch]) -> list[State]:
        """A sample's states. Each is built unless its launch names one that is still there."""
        build = shared_build()
        return [self._of_launch(launch, build) for launch in launches]

    def _of_launch(self, launch: Launch, build: Build) -> State:
        service = load_service(launch.service)
        if launch.state and (state := _kept_state(service, Path(launch.state).name[:64], {})):
            return state
        assert launch.seed is not None
        source = world_source(launch.task_folder)
        key = service.name, source, launch.seed, launch.size
        state = _kept_state(service, *self._built[key]) if key in self._built else None
        state = state or world_state(service, source, launch.seed, launch.size, build)
        self._built[key] = state.sha256, state.placeholders
        return state


def shared_build() -> Build:
    """A `build_world` through which the services of one task share one world."""
    return functools.cache(build_world)


def world_state(
    service: Service, source: Path, seed: int, size: int | None = None, build: Build | None = None
) -> State:
    """Build a category's or an overlaid task's world for a seed. A bundled one is built once."""
    category, size = category_of(source), size_of(source, size)
    build = build or build_world
    # There is no telling what a user's world reads.
    if category.parents[2] != DATA / "tasks" or category.parent.name not in OUR_SUITES:
        return _built_state(service, source, seed, size, build)

    def describe(draft: Path) -> None:
        built.append(state := _built_state(service, source, seed, size, build))
        draft.write_text(json.dumps([state.sha256, state.placeholders]), encoding="ascii")

    built: list[State] = []
    sources = f"{_package_sha256()[:16]}-{files_sha256(category.parents[1], _world_code(source))[:16]}"
    name = source.relative_to(category.parent).as_posix() + (f"-size{size}" if size else "")
    record = leased(f"built/{service.name}/{name}-{seed}-{sources}.json", describe)
    if built:
        return built[0]
    return _kept_state(service, *json.loads(record.path.read_bytes())) or _built_state(
        service, source, seed, size, build
    )


def _kept_state(service: Service, checksum: str, placeholders: dict[str, str]) -> State | None:
    """A world's state, if the cache still has it."""
    lease = existing_lease(_state_name(service, checksum))
    return State(lease.path, checksum, placeholders, lease=lease) if lease else None


def _world_code(source: Path) -> list[Path]:
    """The code and texts that a world can read: its category's and its world's, without other tasks'."""
    category = category_of(source)
    folders = dict.fromkeys([category, world_folder(category) or category])
    paths = [path for folder in folders for path in shared_files(folder, source)]
    return [file for path in paths for file in (path, *path.rglob("*")) if file.suffix in (".py", ".txt")]


@functools.cache
def _package_sha256() -> str:
    """Of the code that builds and packs worlds."""
    folders = [PACKAGE / name for name in ("authoring", "core", "host", "services", "standins")]
    return files_sha256(PACKAGE, [file for folder in folders for file in source_files(folder)])


def _built_state(service: Service, source: Path, seed: int, size: int | None, build: Build) -> State:
    try:
        world = build(source, seed, size)
        content = service.pack(world.part(service.name))
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        built = (
            source / "world.py" if source == category_of(source) else f"{source / 'overlay.py'} or its world"
        )
        instance = f"seed {seed}" + (f" at size {size}" if size else "")
        raise SetupError(
            f"{built} failed for {instance}: {type(error).__name__}: {error} "
            f"({Path(place.filename).name}, line {place.lineno}). Correct it, and try again."
        ) from error
    checksum = hashlib.sha256(content).hexdigest()
    lease = leased(_state_name(service, checksum), lambda draft: draft.write_bytes(content))
    return State(lease.path, checksum, world.placeholders, lease=lease)


def made_state(service: Service, content: bytes) -> State:
    """Store in the cache a state that is made of a task's own files."""
    checksum = hashlib.sha256(content).hexdigest()
    path = cached(_state_name(service, checksum), lambda draft: draft.write_bytes(content))
    return State(path, checksum)


def _state_name(service: Service, checksum: str) -> str:
    return f"worlds/{checksum}{service.state_suffix}"


def stored_name(service: Service, category: str) -> str:
    """Name a category's state file, below `states`."""
    return f"{service.name}/{service.states.stored_name(category)}{service.state_suffix}"


def stored_state(service: Service, category: str, options: Options) -> State:
    """Find or download a category's state, and check it."""
    from mcpmark_inspect.host.download import checksum_warning, download

    name = stored_name(service, category)
    if options.states == OFFICIAL_STORAGE and (path := service.states.default(category, options.backend)):
        origin = str(path)
    elif isinstance(options.states, Path):
        path = options.states / name
        origin = str(path)
    else:
        origin = f"{options.states}/{quote(name)}"

        def fetch(draft: Path) -> None:
            download(origin, draft, f"the state {name}")
            try:
                _check(service, draft, category)
            except SetupError as error:
                raise SetupError(
                    f"{origin} did not give a state. {error} Try again, or give `states`."
                ) from None

        path = cached(f"states/{hashlib.sha256(options.states.encode()).hexdigest()[:12]}/{name}", fetch)
    checksum = _check(service, path, category)
    known = service.states.checksums.get(category) if options.is_official else None
    return State(path, checksum, warning=checksum_warning(origin, checksum, known))


def _check(service: Service, path: Path, category: str) -> str:
    def check(mark: Path) -> None:
        service.states.check(path, category)
        mark.touch()

    try:
        checksum = file_sha256(path)
    except OSError as error:
        raise SetupError(f"Cannot read {path}: {error.strerror}.") from None
    cached(f"checked/{service.name}/{category}-{checksum}", check)
    return checksum
