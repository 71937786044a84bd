"""Tool schemas that are cheap to copy.

Each turn, Inspect copies every schema for its log, and copies that copy for the provider to change.
"""

from typing import Any, Self

from inspect_ai.tool import ToolParams

_LEAVES = {str, int, float, bool, type(None)}


class Parameters(ToolParams):
    """A tool's schema with a quick deep copy. `copy.deepcopy` would take a third of a sample's time."""

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        copied: Self = _copied(self)
        return copied


class OfferedParameters(Parameters):
    """A schema for `Model.generate`. Inspect only logs its first copy, so all turns share one.

    The copies of a sample's turns would otherwise be most of what the garbage collector goes over.
    """

    _logged: Parameters

    @classmethod
    def of(cls, parameters: Parameters) -> Self:
        """Wrap a schema, which must not be changed afterwards."""
        offered = cls.model_construct(parameters.model_fields_set, **dict(parameters))
        offered._logged = parameters
        return offered

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Any:
        return self._logged


def _copied(node: Any) -> Any:
    """A schema is a tree, and all its leaves are immutable."""
    kind = type(node)
    if kind is dict:
        return {key: _copied(value) for key, value in node.items()}
    if kind is list:
        return [_copied(item) for item in node]
    if kind in _LEAVES:
        return node
    copied = node.__copy__()
    for members in (vars(copied), copied.model_extra):
        for name, value in members.items():
            if value is not None and type(value) not in _LEAVES:
                members[name] = _copied(value)
    return copied
