"""The Google Drive service."""

from pathlib import Path

from mcpmark_inspect.authoring.drive import DriveWorld
from mcpmark_inspect.host.toolchain.node import Bundle, NodeServer
from mcpmark_inspect.services.drive.environment import DriveEnvironment
from mcpmark_inspect.services.parts import Replays
from mcpmark_inspect.services.tables.service import TableService

# fewer_apis.cjs keeps most of googleapis from loading, and the server must share its OAuth library.
_BUNDLE = Bundle(external=("googleapis", "google-auth-library"))


class _Replays(Replays):
    writes_stand_alone = True
    free_text = ("content", "text", "replaceText", "replyText", "commentText")


class GoogleDrive(TableService):
    """Drive, Docs and Sheets, through google-drive-mcp."""

    name = "drive"
    environment = DriveEnvironment
    world_type = DriveWorld
    replays = _Replays()
    server_package = NodeServer(
        Path(__file__).parent, "@piotr-agier/google-drive-mcp", "dist/index.js", _BUNDLE
    )
