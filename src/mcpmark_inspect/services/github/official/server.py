"""Finding and starting GitHub's own MCP server.

It drops the port of its host, and takes an empty host to mean github.com. So its host is a name that
cannot exist, fixed on its command line, and the sample's API is its HTTP proxy.
"""

import functools
import os
import re
import secrets
import shutil
import subprocess
import sys
from pathlib import Path

from mcpmark_inspect.cache import cache_root, cached
from mcpmark_inspect.errors import SetupError
from mcpmark_inspect.services.base import Invocation, Need
from mcpmark_inspect.settings import setting
from mcpmark_inspect.toolchain.docker import docker_succeeds
from mcpmark_inspect.toolchain.installer import install

_NAME, _VERSION = "github-mcp-server", "0.15.0"
SERVER_VERSION = f"{_NAME} {_VERSION}"
IMAGE = f"ghcr.io/github/{_NAME}:v{_VERSION}"
HOST = "http://github.invalid"

_SETTING = "MCPMARK_GITHUB_SERVER"
_CACHED = f"servers/{_NAME}-{_VERSION}"
_ARGUMENTS = ("stdio", "--gh-host", HOST)
_VARIABLES = ("GITHUB_PERSONAL_ACCESS_TOKEN", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "no_proxy")
_MEND = (
    f"Start Docker, or set {_SETTING} to the binary of its release v{_VERSION}, "
    "or use this package's own server with `-T server=builtin`."
)


def server_command() -> list[str]:
    if _runs_linux_programs():
        return [str(_linux_binary()), *_ARGUMENTS]
    if binary := _binary():
        return [binary, *_ARGUMENTS]
    _require_image()
    passed_on = [word for name in _VARIABLES for word in ("--env", name)]
    return ["docker", "run", "--interactive", "--rm", *passed_on, IMAGE, *_ARGUMENTS]


def image_programs() -> dict[str, Path]:
    """For this package's container, where `server_command` then finds it on the `PATH`."""
    return {_NAME: _linux_binary()}


def _linux_binary() -> Path:
    """The user's own if this machine is Linux, or else the one in the image."""
    if _runs_linux_programs() and (binary := _binary()):
        return Path(binary)
    _require_image()
    return cached(_CACHED, _copy_from_image)


def server_invocation(url: str, token: str, backend: str) -> Invocation:
    """`url` is that of the sample's API, on loopback."""
    in_container = not _runs_linux_programs() and _binary() is None
    proxy = url.replace("127.0.0.1", "host.docker.internal") if in_container else url
    variables = {"GITHUB_PERSONAL_ACCESS_TOKEN": token, "GITHUB_HOST": HOST, "HTTP_PROXY": proxy}
    variables |= {"NO_PROXY": "", "no_proxy": ""}
    # The stand-in opens no tunnel, so this shuts off HTTPS. Live, the server downloads job logs that way.
    if backend == "local":
        variables["HTTPS_PROXY"] = proxy
    return Invocation(variables=variables | (_docker_settings() if in_container else {}))


def needs() -> list[Need]:
    try:
        binary = _binary()
    except SetupError as error:
        return [Need(_NAME, "wrongly set", error.message, blocking=True)]
    if binary:
        return [Need(_NAME, f"{_VERSION} at {binary}")]
    if docker_succeeds("info"):
        return [Need(_NAME, f"through Docker, from {IMAGE}")]
    return [Need(_NAME, "no binary and no Docker", f"Only the official suites use it. {_MEND}")]


def _runs_linux_programs() -> bool:
    return sys.platform == "linux"


def _binary() -> str | None:
    if chosen := setting(_SETTING):
        path = shutil.which(Path(chosen).expanduser().absolute()) or shutil.which(chosen)
        version = path and _version(str(path))
        if version != _VERSION:
            found = f"version {version}" if version else f"no program that gives its version as {_NAME} does"
            raise SetupError(
                f"{_SETTING} is {chosen!r}, which is {found}. It must be {SERVER_VERSION}. "
                "Correct it, unset it, or use `-T server=builtin`."
            )
        return str(path)
    candidates = filter(None, map(shutil.which, (str(cache_root() / _CACHED), _NAME)))
    return next((path for path in candidates if _version(path) == _VERSION), None)


@functools.cache
def _version(path: str) -> str | None:
    try:
        result = subprocess.run(
            [path, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=60, check=True, env={}
        )
    except (OSError, subprocess.SubprocessError):
        return None
    match = re.search(r"^Version: v?(\S+)", result.stdout.decode(errors="replace"), re.MULTILINE)
    return match[1] if match else None


def _require_image() -> None:
    if not docker_succeeds("info"):
        raise SetupError(f"GitHub's MCP server needs its binary or Docker, and neither was found. {_MEND}")
    if not docker_succeeds("image", "inspect", IMAGE):
        install(IMAGE, ["docker", "pull", IMAGE], mend=_MEND)


def _copy_from_image(destination: Path) -> None:
    """The binary is static. Outside a container it reaches loopback, whatever kind of engine there is."""
    container = f"mcpmark-{secrets.token_hex(6)}"
    try:
        copied = docker_succeeds("create", "--name", container, IMAGE) and docker_succeeds(
            "cp", f"{container}:/server/{_NAME}", str(destination)
        )
    finally:
        docker_succeeds("rm", container)
    if not copied or (_runs_linux_programs() and _version.__wrapped__(str(destination)) != _VERSION):
        raise SetupError(f"No {SERVER_VERSION} that runs here could be copied out of {IMAGE}. {_MEND}")


def _docker_settings() -> dict[str, str]:
    """What the client needs to find the user's engine, as a server gets a home of its own."""
    chosen = {name: value for name, value in os.environ.items() if name.startswith("DOCKER_")}
    return {"DOCKER_CONFIG": str(Path.home() / ".docker")} | chosen
