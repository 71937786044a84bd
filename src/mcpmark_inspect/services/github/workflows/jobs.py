"""Running one job through act."""

import asyncio
import contextlib
import os
import re
import shutil
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import anyio.to_thread
from starlette.types import ASGIApp

from mcpmark_inspect.confinement import Jail
from mcpmark_inspect.errors import HarnessFault
from mcpmark_inspect.process import watched
from mcpmark_inspect.services.github.workflows import network, permissions
from mcpmark_inspect.services.github.workflows.journal import Journal
from mcpmark_inspect.services.github.workflows.machine import Addresses, Machine, Programs
from mcpmark_inspect.services.github.workflows.requirements import token_writes_by_default
from mcpmark_inspect.standins.github.actions.records import Result, Run
from mcpmark_inspect.standins.github.instance import Instance
from mcpmark_inspect.standins.loopback import serving

_LONGEST_LINE = 2**22
_INVALID = re.compile(r"workflow is not valid|Error in if-expression|Expected format \{org\}")


@dataclass(frozen=True)
class Site:
    """What the jobs of one sample share."""

    github: Instance
    api: ASGIApp
    token: str
    folder: Path
    hidden: list[Path]
    is_jailed: bool
    programs: Programs
    registry: network.Registry


async def run_job(site: Site, run: Run, key: str, journal: Journal, artifacts: Path) -> Result:
    """Raises `HarnessFault` if act itself fails."""
    document, job = run.workflow.document, run.workflow.jobs[key]
    scopes = permissions.writable_scopes(document, job, by_default=token_writes_by_default())
    api = permissions.limited(site.api, site.github, scopes, journal.refused)
    machine = await anyio.to_thread.run_sync(Machine.new, site.programs, site.folder, artifacts)
    async with contextlib.AsyncExitStack() as stack:
        stack.push_async_callback(anyio.to_thread.run_sync, _remove, machine.home.parent)
        addresses = Addresses(
            await stack.enter_async_context(serving(api)),
            await stack.enter_async_context(serving(network.registry_app(site.registry, journal.gaps))),
            await stack.enter_async_context(network.dead_end(journal.gaps)),
        )
        variables = await anyio.to_thread.run_sync(machine.set_up, run, key, addresses, site.token)
        command, start = [str(site.programs.act), run.cause.event], machine.home / "empty"
        if site.is_jailed:
            jail = Jail(
                machine.home.with_name("jail"),
                readable=site.programs.readable,
                writable=machine.writable,
                hidden=site.hidden,
                ports=[urlsplit(url).port or 0 for url in vars(addresses).values()],
            )
            command = (await stack.enter_async_context(jail)).wrap(command, cwd=start)
        else:
            stack.push_async_callback(anyio.to_thread.run_sync, machine.end_processes)
        code = await _follow(command, start, variables, journal)
    said = " ".join(journal.complaints)
    if _INVALID.search(said):
        return journal.end("failure", f"Invalid workflow file: {said}")
    if journal.has_begun and not journal.is_midway:
        return journal.end("failure")
    # act also exits with 1 when a stub has failed.
    if not journal.has_begun and (code == 0 or re.fullmatch(r"Error: Job '.*' failed", said)):
        return journal.end("skipped")
    raise HarnessFault(f"act ended with code {code} in the job {key}: {said[:500]}")


async def _follow(command: list[str], start: Path, variables: dict[str, str], journal: Journal) -> int:
    process = await asyncio.create_subprocess_exec(
        *command,
        cwd=start,
        env=watched(variables),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
        limit=_LONGEST_LINE,
    )
    assert process.stdout is not None
    try:
        while not process.stdout.at_eof():
            with contextlib.suppress(ValueError):  # A line that is too long is dropped.
                journal.read(await process.stdout.readline())
            await asyncio.sleep(0)  # A job that floods its log must not hold up other samples.
        return await process.wait()
    finally:
        if process.returncode is None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            await process.communicate()


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
