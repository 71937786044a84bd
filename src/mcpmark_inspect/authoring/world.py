"""A task's initial state, built from a seed by its category's `world.py` and its own `overlay.py`."""

import ast
import contextlib
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mcpmark_inspect.authoring.ask import Request
from mcpmark_inspect.authoring.dice import Dice
from mcpmark_inspect.authoring.modules import import_from_category
from mcpmark_inspect.core.resources import ASK_SUITE
from mcpmark_inspect.core.sizes import DEFAULT_SIZE

SEED_VARIABLE = "MCPMARK_SEED"
SIZE_VARIABLE = "MCPMARK_SIZE"
SERVICES_VARIABLE = "MCPMARK_SERVICES"

# A world need not be safe for threads, and several evals may run at once.
_BUILDING = threading.RLock()


@dataclass(kw_only=True)
class World:
    """What `build(seed)` returns. Subclass it to keep the facts that verifiers need."""

    placeholders: dict[str, str] = field(default_factory=dict)
    """Values for `{{name}}` in the category's descriptions."""
    plot: Any = field(default=None, init=False)
    """What the task's `overlay` returned."""

    def part(self, service: str) -> Any:
        """The world of one service. Only `Worlds` has more than one."""
        return self

    def warm_up(self) -> None:
        """Do what each verifier of this world would do before it looks at a sample. Forks then skip it."""

    @contextlib.contextmanager
    def reopened(self) -> Iterator[None]:
        """Let an overlay change the world, and then renew whatever is derived from it."""
        yield


def world_source(task: Path) -> Path:
    """The folder that stands for a task's world: its own if it has an overlay, or else its category's."""
    return task if (task / "overlay.py").is_file() else task.parent


def category_of(source: Path) -> Path:
    """The category's folder of a `world_source`."""
    return source if (source / "world.py").is_file() else source.parent


def is_sized(source: Path) -> bool:
    """Whether a folder's `overlay.py` defines `overlay(world, dice, size)`. The file is read, not run."""
    try:
        statements = ast.parse((source / "overlay.py").read_bytes()).body
    except (FileNotFoundError, SyntaxError):
        # Building the world reports a mistake in the file.
        return False
    return any(
        isinstance(one, ast.FunctionDef)
        and one.name == "overlay"
        and any(argument.arg == "size" for argument in (*one.args.args, *one.args.kwonlyargs))
        for one in statements
    )


def size_of(source: Path, asked: int | None) -> int | None:
    """The size at which a world is built, which is `None` unless its task is sized."""
    return (asked or DEFAULT_SIZE) if is_sized(source) else None


def build_world(source: Path, seed: int, size: int | None = None) -> World:
    """Run a category's `world.py` for a seed, and then, if `source` is a task, its `overlay.py`.

    Only a sized task's overlay gets `size`, for which `None` stands for the default.
    """
    with _BUILDING:
        world = _overlaid(source, seed, size)
    if category_of(source).parent.name == ASK_SUITE:
        if not isinstance(world.plot, Request):
            raise TypeError(
                f"in the suite ask, overlay must return a Request, not {type(world.plot).__name__}"
            )
        world.plot.settle(Dice(seed, f"user/{source.name}"))
    return world


def _overlaid(source: Path, seed: int, size: int | None) -> World:
    category = category_of(source)
    world = import_from_category(category, "world").build(seed)
    if not isinstance(world, World):
        raise TypeError(f"build(seed) must return a World, not {type(world).__name__}")
    if source != category:
        overlay = import_from_category(category, f"{source.name}.overlay").overlay
        sized = {"size": size} if (size := size_of(source, size)) else {}
        with world.reopened():
            world.plot = overlay(world, Dice(seed, f"overlay/{source.name}"), **sized)
    return world
