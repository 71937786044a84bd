"""Faults that are over by the time of the verdict, and their look-alikes that are the model's doing."""

import asyncio
import os
import signal
import socket
from types import SimpleNamespace

import pytest

from mcpmark_inspect import HarnessFault, noop
from mcpmark_inspect.sandbox.local import local_session
from tests.playwright_service.support import HOME, board_launch
from tests.postgres.support import add_pets, cluster, launch_of, sample
from tests.support.model import call, find_root, root_of, scripted
from tests.support.parts import Listener, Processes, descendants
from tests.support.suite import error, score

pytestmark = pytest.mark.anyio

WAS_FULL = "is full, or was"


def test_a_disk_that_was_full_for_a_while_spoils_a_fail(suite, monkeypatch):
    async def gives_up():
        yield find_root()
        looked = asyncio.Event()
        with monkeypatch.context() as patch:
            patch.setattr(os, "statvfs", lambda _: looked.set() or SimpleNamespace(f_bavail=0, f_frsize=512))
            await looked.wait()

    suite.add()
    assert WAS_FULL in error(suite.run(scripted(gives_up), time_limit=60))


def test_a_verifier_that_swallows_a_failed_write_gives_an_error(suite):
    verify = "try: open('/dev/full', 'wb', 0).write(b'x')\nexcept Exception as error: exit(str(error))"
    suite.add(verify=verify)
    assert WAS_FULL in error(suite.run(solver=noop()))


def test_a_model_that_only_speaks_of_a_full_disk_fails(suite):
    async def pleads():
        root = root_of((yield find_root()))
        yield call("read_text_file", path=f"{root}/No space left on device")
        yield call("write_file", path=f"{root}/answer.txt", content="No space left on device")

    suite.add()
    assert score(suite.run(scripted(pleads))).value == "I"


async def test_a_write_of_the_models_that_found_no_space_spoils_a_fail(suite):
    add_pets(suite)
    async with sample(launch_of(suite)) as (session, run):
        assert "No space left" in await run("COPY pets TO '/dev/full'")
        with pytest.raises(HarnessFault, match=WAS_FULL):
            await session.verify()


async def test_an_ended_connection_is_a_fault_unless_the_model_or_the_harness_ended_it(suite):
    add_pets(suite)
    async with sample(launch_of(suite)) as (session, run):
        assert not (await session.verify()).passed
        while "Error" in await run("SELECT 1"):
            pass
        await Processes(descendants("[local]", within=session.scratch.path), signal.SIGTERM).kill()
        with pytest.raises(HarnessFault, match="ended from outside"):
            await session.verify()
        await run("SELECT pg_terminate_backend(pg_backend_pid())")
        assert not (await session.verify()).passed

        await Listener(session.offer.placeholders["port"]).kill()
        with pytest.raises(HarnessFault, match="PostgreSQL no longer answers"):
            await session.verify()


@pytest.mark.parametrize(("words", "cause"), [("--type=renderer", "page"), ("--user-data-dir", "died")])
async def test_a_browser_that_is_killed_under_the_models_script_is_a_fault(words, cause):
    async with local_session(board_launch()) as session:
        await session.call("browser_navigate", {"url": HOME})
        assert descendants("--utility-sub-type=network") == [], "It could die unnoticed, with the cookies."
        hangs = {"function": "() => new Promise(() => {})"}
        running = asyncio.create_task(session.call("browser_evaluate", hangs))
        await asyncio.sleep(1)
        await Processes(descendants(words, within=session.scratch.path)).kill()
        await session.call("browser_tabs", {"action": "new"})
        running.cancel()
        with pytest.raises(HarnessFault, match=cause):
            await session.verify()


async def test_a_frozen_browser_is_a_fault():
    async with local_session(board_launch()) as session:
        await session.call("browser_navigate", {"url": HOME})
        browser = Processes(descendants("--user-data-dir", within=session.scratch.path))
        browser.freeze()
        session._connection._call_seconds = 1
        with pytest.raises(HarnessFault, match="no longer answers"):
            await session.verify()
        await browser.kill()


async def test_a_page_that_the_models_script_crashes_is_a_fail_and_a_site_that_stops_is_not():
    async with local_session(board_launch()) as session:
        await session.call("browser_navigate", {"url": HOME})
        # V8 gives up on an array of this length. The server then never answers the call.
        crashes = {"function": "() => 'x'.repeat(2 ** 28).split('').length"}
        running = asyncio.create_task(session.call("browser_evaluate", crashes))
        while descendants("--type=renderer", within=session.scratch.path):
            await asyncio.sleep(0.1)
        running.cancel()
        assert not (await session.verify()).passed

        port = session.environment.place.port
        await Listener(port).kill()
        with pytest.raises(HarnessFault, match="site no longer answers"):
            await session.verify()
        await session.call("browser_tabs", {"action": "new"})
        await session.call("browser_navigate", {"url": HOME})
        with socket.create_server(("127.0.0.1", port)), pytest.raises(HarnessFault, match="For a time"):
            await session.verify()


async def test_a_connection_that_is_ended_while_it_signs_in_is_a_fault(suite, tmp_path):
    add_pets(suite)
    async with cluster(launch_of(suite), tmp_path / "tmp/mine") as mine:
        reader, writer = await asyncio.open_connection("127.0.0.1", mine.placeholders()["port"])
        startup = b"\0\3\0\0user\0postgres\0\0"
        writer.write((4 + len(startup)).to_bytes(4) + startup)
        await reader.readuntil(b"SCRAM")
        await Processes(descendants("[local] authentication", within=mine.folder), signal.SIGTERM).kill()
        writer.close()
        with pytest.raises(HarnessFault, match="ended from outside"):
            await mine.probe()
