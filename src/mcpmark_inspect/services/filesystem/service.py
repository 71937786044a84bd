"""The Filesystem service's server, states and recordings."""

import json
import re
import tempfile
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from types import MappingProxyType

from mcpmark_inspect.authoring import World
from mcpmark_inspect.authoring.filesystem import FileWorld
from mcpmark_inspect.core.errors import SetupError
from mcpmark_inspect.core.recording import RecordedCall, Replacer, Retargeter
from mcpmark_inspect.host import archives
from mcpmark_inspect.host.toolchain.node import Bundle, NodeServer
from mcpmark_inspect.services.base import Need, PackagedService, require_world
from mcpmark_inspect.services.filesystem.environment import FilesystemEnvironment
from mcpmark_inspect.services.needs import node_server_needs
from mcpmark_inspect.services.parts import Containers, Replays, States

_SERVER = NodeServer(
    Path(__file__).parent, "@modelcontextprotocol/server-filesystem", "dist/index.js", Bundle()
)

_ALLOWED_FOLDER = re.compile(r"Allowed directories:\n(/.+)")
_ORIGINAL_FOLDER = re.compile(r"/[^\"\\\s]*/\.mcpmark_backups/backup_\w+")

# As third parties report them.
_OFFICIAL_CHECKSUMS = {
    "desktop": "fd9efa7f596e94c3ab12bb574f6190c208a094d9f2d66a3f2c1f236e1eba75bd",
    "desktop_template": "a25a080440ba46aa88f8fe0dfae01d3bb47ba3c76d533046b184e09d7c334082",
    "file_context": "d133c03da0ea824a41dbae4ae9af38cf3c4086a0145174aad0ea5666249bbcd8",
    "file_property": "99d5449cef45bfcda6e5260f6ef4cd356bdbae59818d37ffa840054cdee19ec4",
    "folder_structure": "231f9d42040216bb64d4148154b89040f00ac830271dc8f338ac2df719424137",
    "legal_document": "225e469124d2159a2ba5b77b2d39805ac2cce8099870a7482fb37a630dd74c09",
    "papers": "927da33d642186fbf23eb551bb52171cc0b8902813c238de1a41fb258e7bf28d",
    "student_database": "b070246c99332f817a65fd4ad50b6a60db3ad635718915afae7a12d463358633",
    "threestudio": "87a664c1eca18b8052081943d70e0547561aff35ef60af18aafb9a39db4e5063",
    "votenet": "0a3e60344f5021ceff03b220465df61a5c6a6fe8630c10eee809ec905be7d275",
}


class _States(States):
    checksums = MappingProxyType(_OFFICIAL_CHECKSUMS)

    def check(self, state: Path, category: str) -> None:
        with tempfile.TemporaryDirectory() as folder:
            trial = Path(folder, category)
            archives.unpack(state, trial, top=category)
            if not any(trial.iterdir()):
                raise SetupError(f"{state} is empty. Replace it with a zip of the folder {category}.")


class _Replays(Replays):
    def retargeter(self, recording: Sequence[RecordedCall], placeholders: Mapping[str, str]) -> Retargeter:
        old_root = _recorded_root(recording)
        return Replacer({old_root: placeholders["root"]} if old_root else {})


class Filesystem(PackagedService):
    """Tasks on a folder of files, through @modelcontextprotocol/server-filesystem."""

    name = "filesystem"
    environment = FilesystemEnvironment
    state_suffix = ".zip"
    server_package = _SERVER
    states = _States()
    replays = _Replays()
    containers = Containers("nodejs", "npm")

    def departures(self, backend: str) -> list[str]:
        return ["The filesystem server's time zone is fixed at UTC+8, where the original uses the machine's."]

    def needs(self) -> list[Need]:
        return node_server_needs(_SERVER)

    def pack(self, world: World) -> bytes:
        tree = require_world(world, FileWorld, "filesystem").tree
        files = tree.files
        newest = max((file.modified for file in files.values()), default=datetime(2025, 1, 1))
        folders = [(f"{path}/", b"", newest) for path in (".", *sorted(tree.folders))]
        return archives.pack(
            folders + [(path, files[path].content, files[path].modified) for path in sorted(files)]
        )


def _recorded_root(recording: Sequence[RecordedCall]) -> str | None:
    for call in recording:
        if call.tool == "list_allowed_directories" and (allowed := _ALLOWED_FOLDER.search(call.result)):
            return allowed[1]
    # Some models learn the folder from an "Access denied" error instead.
    original = _ORIGINAL_FOLDER.search(json.dumps([call.arguments for call in recording], ensure_ascii=False))
    return original[0] if original else None
