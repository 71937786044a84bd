"""MCP servers from npm: installed once from a lock file, then started directly by Node."""

import functools
import json
import os
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mcpmark_inspect.core.errors import SetupError
from mcpmark_inspect.host.cache import cache_root, cached, file_sha256
from mcpmark_inspect.host.toolchain.installer import install
from mcpmark_inspect.host.toolchain.programs import Program, path_with

NODE = Program(
    name="node",
    setting="MCPMARK_NODE",
    least_major=20,
    conda_package="nodejs=22",
    how_to_install="`brew install node`, `apt-get install nodejs npm` (Debian 13) or `nvm install 22`",
)


# The CommonJS modules in a bundle load Node's own with `require`, which an ES module lacks.
_REQUIRE = "import { createRequire as _create } from 'node:module'; const require = _create(import.meta.url);"


@dataclass(frozen=True)
class Bundle:
    """One file made of a server's modules. Node spends up to half of a server's start on finding them."""

    external: tuple[str, ...] = ()
    """Packages that are left out, and loaded as usual."""

    @staticmethod
    def path(script: Path) -> Path:
        """Where a script's bundle is. That is beside it, as a server may read files by a relative path."""
        return script.with_suffix(".bundle.mjs")

    def make(self, script: Path) -> None:
        """Bundle a script with esbuild."""
        command = [*_ESBUILD.command(), str(script), f"--outfile={self.path(script)}", "--bundle"]
        command += ["--platform=node", "--format=esm", "--log-level=error", f"--banner:js={_REQUIRE}"]
        command += [f"--external:{name}" for name in self.external]
        mend = "Delete the cache's folder `servers`, and try again."
        install(f"the bundle of {script}", command, mend=mend, announce=False)


@dataclass(frozen=True)
class NodeServer:
    """An MCP server from npm, pinned by a lock file."""

    manifest: Path
    """A folder with `package.json` and `package-lock.json`."""
    package: str
    script: str
    bundle: Bundle | None = None
    """Made as the server is installed."""

    @property
    def version(self) -> str:
        """The version that the manifest pins."""
        return str(json.loads((self.manifest / "package.json").read_bytes())["dependencies"][self.package])

    def is_installed(self) -> bool:
        """Whether the cache has it."""
        return (cache_root() / self._cache_name).exists()

    def command(self) -> list[str]:
        """The command that starts the server. It is installed first if need be."""
        node = real_node(NODE.require().path)
        folder = cached(self._cache_name, lambda draft: self._install(node, draft))
        script = folder / "node_modules" / self.package / self.script
        if not script.is_file():
            raise SetupError(f"{script} is missing. Delete {folder}, and it will be installed again.")
        return [str(node), str(bundle if (bundle := Bundle.path(script)).is_file() else script)]

    @property
    def _cache_name(self) -> str:
        return f"servers/{self.manifest.name}-{file_sha256(self.manifest / 'package-lock.json')[:12]}"

    def _install(self, node: Path, folder: Path) -> None:
        npm = find_npm(node)
        if npm is None:
            raise SetupError(f"npm was not found beside {node} or on PATH. {NODE.mend}")
        folder.mkdir()
        for name in ("package.json", "package-lock.json"):
            shutil.copy(self.manifest / name, folder)
        install(
            f"{self.package} {self.version}",
            [
                npm,
                "ci",
                "--ignore-scripts",
                "--include=optional",
                "--no-audit",
                "--no-fund",
                "--loglevel=warn",
            ],
            cwd=folder,
            env={**os.environ, "PATH": path_with(node.parent)},
            mend="Check that npm reaches its registry. For offline use, run `mcpmark-inspect prepare` first.",
        )
        if self.bundle:
            self.bundle.make(folder / "node_modules" / self.package / self.script)


_ESBUILD = NodeServer(Path(__file__).with_name("esbuild"), "esbuild", "bin/esbuild")


def server_files(command: Sequence[str]) -> list[Path]:
    """What a jail must show for a `NodeServer` to run, be it a script or a program in its package."""
    program = Path(command[0])
    is_packaged = "node_modules" in program.parts
    inside = program if is_packaged else Path(command[1])
    modules = next(parent for parent in inside.parents if parent.name == "node_modules")
    return [modules] if is_packaged else [*program_files(program), modules]


def program_files(program: Path) -> list[Path]:
    """An interpreter, with the libraries that are installed beside it."""
    libraries = program.parent.parent / "lib"
    return [program, *([libraries] if libraries.is_dir() else [])]


def find_npm(node: Path) -> str | None:
    """Look for npm beside this Node, and then on `PATH`."""
    return shutil.which("npm", path=path_with(node.parent))


@functools.cache
def real_node(node: Path) -> Path:
    """Resolve a version manager's shim, which needs a home and variables that servers do not get."""
    try:
        result = subprocess.run([node, "-p", "process.execPath"], capture_output=True, timeout=60, check=True)
    except (OSError, subprocess.SubprocessError) as error:
        raise SetupError(f"{node} does not run: {error}. {NODE.mend}") from None
    return Path(os.fsdecode(result.stdout.strip()))
