"""The Linear service's server and states."""

from pathlib import Path

from mcpmark_inspect.authoring.linear import LinearWorld
from mcpmark_inspect.host.toolchain.node import Bundle, NodeServer
from mcpmark_inspect.services.linear.environment import LinearEnvironment
from mcpmark_inspect.services.parts import Replays
from mcpmark_inspect.services.tables.service import TableService


class _Replays(Replays):
    free_text = ("body", "content", "description", "title")


class Linear(TableService):
    """Tasks in a stand-in for Linear, through @tacticlaunch/mcp-linear."""

    name = "linear"
    environment = LinearEnvironment
    server_package = NodeServer(Path(__file__).parent, "@tacticlaunch/mcp-linear", "dist/index.js", Bundle())
    world_type = LinearWorld
    replays = _Replays()
