"""MCP's tool schemas, in Inspect's types."""

import json
from collections.abc import Mapping
from typing import Any

from inspect_ai.tool import ToolParam, ToolParams

from mcpmark_inspect.evals.schema_copies import Parameters

_DEFINITIONS = ("$defs", "definitions")


def tool_parameters(schema: Mapping[str, Any]) -> Parameters:
    """The server's schema, changed only as far as Inspect demands."""
    body = {key: value for key, value in schema.items() if key not in {"$schema", *_DEFINITIONS}}
    # Inspect's default would forbid undeclared arguments where the server does not.
    parameters = Parameters.model_validate({"additionalProperties": None} | _inlined(body, schema, ()))
    for name, parameter in parameters.properties.items():
        parameter.description = parameter.description or name
    return parameters


def loosened(parameters: ToolParams) -> ToolParams:
    """Parameters that Inspect's check lets any nested value through. What they drop is told in words."""
    properties = {}
    for name, parameter in parameters.properties.items():
        schema = parameter.model_dump(exclude_none=True, exclude={"description"})
        if parameter.type not in ("object", "array") and parameter.format != "json":
            properties[name] = parameter
            continue
        properties[name] = ToolParam(
            type=None if parameter.format == "json" else parameter.type,
            items=ToolParam() if parameter.type == "array" else None,
            description=f"{parameter.description} JSON Schema: {json.dumps(schema)}",
        )
    return Parameters(properties=properties, required=parameters.required, additionalProperties=True)


def _inlined(node: Any, root: Mapping[str, Any], open_references: tuple[str, ...]) -> Any:
    """Providers drop `$ref`. One that leads to itself, or nowhere, allows any value."""
    if isinstance(node, list):
        return [_inlined(item, root, open_references) for item in node]
    if not isinstance(node, dict):
        return node
    reference = node.get("$ref")
    if not isinstance(reference, str):
        return {key: _inlined(value, root, open_references) for key, value in node.items()}
    target: Any = root if reference.startswith("#/") and reference not in open_references else {}
    for step in reference.split("/")[1:]:
        step_key = step.replace("~1", "/").replace("~0", "~")
        target = target.get(step_key, {}) if isinstance(target, Mapping) else {}
    beside = {key: value for key, value in node.items() if key != "$ref"}
    return _inlined(
        {**target, **beside} if isinstance(target, Mapping) else beside, root, (*open_references, reference)
    )
