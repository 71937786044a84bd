"""Watching many samples' memory costs little more than watching one's."""

import subprocess
from types import SimpleNamespace

import psutil
import pytest

from mcpmark_inspect.host.census import Census
from mcpmark_inspect.host.scratch import Scratch
from mcpmark_inspect.sandbox import usage
from mcpmark_inspect.services import Footprint

MIB = 2**20


def test_a_sample_has_the_processes_in_its_folders_and_their_descendants(tmp_path):
    (own := tmp_path / "sample").mkdir()
    (other := tmp_path / "sample-2").mkdir()
    command, pipes = (
        ["sh", "-c", "(cd /; echo; exec cat); :"],
        {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE},
    )
    with (
        subprocess.Popen(command, cwd=own, **pipes) as ours,
        subprocess.Popen(command, cwd=other, **pipes) as its,
    ):
        assert ours.stdout.readline() and its.stdout.readline()
        (census := Census()).take()
        parent = psutil.Process(ours.pid)
        assert set(census.private_memory([own], [])) == {parent, *parent.children()}
        assert len(census.private_memory([own], [its.pid])) == 4


@pytest.mark.anyio
async def test_other_samples_starts_do_not_make_each_sample_list_the_processes(monkeypatch):
    machine, listed, pids = SimpleNamespace(available=16_000 * MIB), [], psutil.pids
    monkeypatch.setattr(psutil, "virtual_memory", lambda: machine)
    monkeypatch.setattr(psutil, "pids", lambda: listed.append(machine.available) or pids())
    limits, scratch = Footprint(memory=1000 * MIB, disk=1000 * MIB), Scratch()
    watches = [usage.UsageWatch(scratch, limits, Footprint(), []) for _ in range(30)]
    for watch in watches:
        watch.start()
        await watch.stop()
    for _ in range(20):
        machine.available -= 50 * MIB
        assert not any(watch._memory_excess(machine.available) for watch in watches)
    scratch.close(keep=False)
    assert 1 <= len(listed) <= 4
