import hashlib
import json
import os
import subprocess
import sys
import time

import pytest
from click.testing import CliRunner

from mcpmark_inspect import SetupError, filesystem, noop, open_task
from mcpmark_inspect.cli.doctor import doctor
from mcpmark_inspect.host import cache
from mcpmark_inspect.host.cache import cached, file_sha256
from mcpmark_inspect.host.toolchain.node import NODE, Bundle
from mcpmark_inspect.host.toolchain.postgres import require_postgres
from mcpmark_inspect.host.toolchain.python import python_with
from mcpmark_inspect.services.registry import load_service
from tests.support.suite import SHORT_TASKS, command, score, zip_of


def program(folder, name, script):
    (folder / name).write_text(f"#!/bin/sh\n{script}\n", encoding="utf-8")
    (folder / name).chmod(0o755)
    return folder / name


def test_a_missing_node_stops_the_run_with_the_install_command(bare_path):
    program(bare_path, "node", "echo v18.19.0")
    with pytest.raises(
        SetupError, match=r"node 20 or newer was not found\. Install it with `brew install node`"
    ):
        filesystem()


def test_a_setting_comes_before_the_machine_and_is_never_passed_over(tmp_path, monkeypatch):
    monkeypatch.setenv("MCPMARK_NODE", str(program(tmp_path, "mine", "echo v24.1.0")))
    assert NODE.require().version == "24.1.0"
    monkeypatch.setenv("MCPMARK_NODE", "absent")
    with pytest.raises(SetupError, match="MCPMARK_NODE is 'absent'"):
        NODE.require()


def test_conda_forge_is_asked_once_when_the_machine_has_no_node(bare_path, own_cache, tmp_path):
    makes_node = 'mkdir -p "$4/bin"; printf "#!/bin/sh\\necho v22.3.0" >"$4/bin/node"; chmod +x "$4/bin/node"'
    program(bare_path, "micromamba", f'echo "$@" >>{tmp_path}/asked; {makes_node}')
    assert NODE.require() == NODE.require()
    assert NODE.require().path == own_cache / "programs/nodejs-22/bin/node"
    (asked,) = (tmp_path / "asked").read_text(encoding="utf-8").splitlines()
    assert asked.endswith("--override-channels --channel conda-forge nodejs=22")


def test_a_failed_install_shows_its_output_and_keeps_nothing(bare_path, tmp_path, monkeypatch):
    monkeypatch.setenv("MCPMARK_CACHE", str(tmp_path / "cache"))
    program(bare_path, "node", 'if [ "$1" = -p ]; then echo "$0"; else echo v22.0.0; fi')
    program(bare_path, "npm", "mkdir node_modules; echo registry unreachable; exit 1")
    with pytest.raises(SetupError, match=r"registry unreachable\n.*mcpmark-inspect prepare"):
        filesystem()
    assert [path.suffix for path in (tmp_path / "cache/servers").iterdir()] in ([], [".lock"])


def test_an_installer_that_only_warns_of_a_full_disk_has_failed(bare_path, tmp_path, monkeypatch):
    monkeypatch.setenv("MCPMARK_CACHE", str(tmp_path / "cache"))
    program(bare_path, "node", 'if [ "$1" = -p ]; then echo "$0"; else echo v22.0.0; fi')
    program(bare_path, "npm", "echo npm warn tar TAR_ENTRY_ERROR ENOSPC: no space left on device, write")
    with pytest.raises(SetupError, match=r"(?s)a disk is full.*ENOSPC.*MCPMARK_CACHE"):
        filesystem()
    assert [path.suffix for path in (tmp_path / "cache/servers").iterdir()] in ([], [".lock"])


KILLED_WHILE_INSTALLING = """
from mcpmark_inspect.host.cache import cached
from mcpmark_inspect.host.toolchain.installer import install

script = 'mkdir "$0"; sleep 0.2; kill -9 $PPID; for _ in $(seq 3000); do : >"$0/stale"; sleep 0.01; done'
cached("thing", lambda draft: install("it", ["sh", "-c", script, draft], mend=""))
"""


def test_a_killed_runs_installer_has_ended_before_the_next_run_starts_on_the_entry(own_cache):
    def make(draft):
        draft.mkdir()
        time.sleep(0.3)

    assert subprocess.run([sys.executable, "-c", KILLED_WHILE_INSTALLING], check=False).returncode == -9
    assert list(cached("thing", make).iterdir()) == []


def test_what_a_killed_run_left_half_made_is_made_again(own_cache):
    (own_cache / "thing.partial").mkdir()
    (own_cache / "thing.partial/stale").touch()
    assert list(cached("thing", lambda path: path.mkdir()).iterdir()) == []


def test_a_cache_that_cannot_be_written_names_its_setting(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("MCPMARK_CACHE", str(tmp_path / "file"))
    with pytest.raises(SetupError, match="set MCPMARK_CACHE"):
        filesystem()


def test_the_verifiers_python_has_their_requirements_and_none_of_the_users(tmp_path, own_cache):
    wheel = tmp_path / "needed-1.0-py3-none-any.whl"
    info = {"METADATA": "Metadata-Version: 2.1\nName: needed\nVersion: 1.0\n", "RECORD": ""}
    info["WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    wheel.write_bytes(zip_of({"needed.py": "", **{f"needed-1.0.dist-info/{k}": v for k, v in info.items()}}))
    python = python_with([str(wheel)])
    codes = [subprocess.call([python, "-c", f"import {name}"]) for name in ("needed", "inspect_ai")]
    assert codes == [0, 1]


def test_a_user_can_choose_the_verifiers_python(suite, monkeypatch):
    suite.add(verify="import pytest")
    monkeypatch.setenv("MCPMARK_VERIFIER_PYTHON", sys.executable)
    assert score(suite.run(solver=noop())).value == "C"


def test_doctor_is_content_on_a_prepared_machine():
    result = command("mcpmark-inspect", "doctor")
    assert (result.returncode, result.stdout.splitlines()[-1]) == (0, "Ready to run.")


@pytest.mark.parametrize(
    ("flags", "name", "mend"),
    [([], "node", "brew install node"), (["--sandbox-type", "docker"], "docker", "Install Docker Engine")],
)
def test_doctor_names_what_is_missing_and_its_mend(bare_path, flags, name, mend):
    result = command("mcpmark-inspect", "doctor", "--services", "filesystem,notion", "--json", *flags)
    (missing,) = [need for need in json.loads(result.stdout)["needs"] if need["blocking"]]
    assert (result.returncode, missing["name"]) == (1, name)
    assert mend in missing["mend"]


STARTED = """
import sys
from pathlib import Path
from mcpmark_inspect.host.toolchain.node import NODE, Bundle
from mcpmark_inspect.host.toolchain.postgres import require_postgres

sys.addaudithook(lambda event, details: event == "subprocess.Popen" and print(Path(details[0]).name))
print(NODE.require().version) if sys.argv[1] == "node" else require_postgres()
"""


def in_a_new_run(what):
    """The names of the programs that a search starts, and then Node's version."""
    return subprocess.check_output([sys.executable, "-c", STARTED, what], encoding="utf-8").split()


def test_on_a_warm_cache_finding_postgres_starts_no_program_but_doctor_does(own_cache, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("MCPMARK_CACHE", str((own_cache / "servers").resolve().parent))
        folder = require_postgres().bin
    monkeypatch.setenv("MCPMARK_POSTGRES", str(folder))
    while time.time() - (folder / "postgres").stat().st_ctime < 3:
        time.sleep(0.1)
    assert [in_a_new_run("postgres"), in_a_new_run("postgres")] == [["postgres", "pg_config"], []]
    CliRunner().invoke(doctor, ["--services", "filesystem"], catch_exceptions=False)
    assert in_a_new_run("postgres") == ["postgres", "pg_config"]


def test_a_version_managers_script_is_asked_in_each_run(bare_path, own_cache, monkeypatch):
    monkeypatch.setattr(cache, "_SETTLE_SECONDS", -1)
    program(bare_path, "node", "echo v$CHOSEN.0.0")
    monkeypatch.setenv("CHOSEN", "22")
    assert NODE.require().version == "22.0.0"
    monkeypatch.setenv("CHOSEN", "24")
    assert in_a_new_run("node") == ["node", "24.0.0"]


def test_a_program_that_is_installed_or_upgraded_later_is_noticed(bare_path, own_cache):
    assert NODE.find() is None
    program(bare_path, "node", "echo v18.0.0")
    assert NODE.find() is None
    program(bare_path, "node", "echo v22.10.0")
    assert NODE.find().version == "22.10.0"


def test_a_large_file_is_hashed_again_only_when_it_has_changed(own_cache, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_SETTLE_SECONDS", -1)
    digest, readings = hashlib.file_digest, []
    monkeypatch.setattr(hashlib, "file_digest", lambda *given: readings.append(1) or digest(*given))
    state = tmp_path / "state"
    for content in (b"a" * 2**21, b"b" * 2**21):
        (tmp_path / "new").write_bytes(content)
        os.utime(tmp_path / "new", (0, 0))
        (tmp_path / "new").replace(state)
        assert {file_sha256(state) for _ in range(3)} == {hashlib.sha256(content).hexdigest()}
    assert len(readings) == 2
    (record,) = (own_cache / "answers").iterdir()
    record.write_bytes(record.read_bytes()[:-9])
    assert file_sha256(state) == hashlib.sha256(content).hexdigest()


def test_a_needed_program_whose_install_failed_is_tried_again(bare_path, own_cache, tmp_path):
    program(bare_path, "micromamba", f"echo >>{tmp_path}/asked; exit 1")
    for _ in range(2):
        with pytest.raises(SetupError, match="Could not install nodejs"):
            NODE.require()
    assert (tmp_path / "asked").read_text(encoding="utf-8") == "\n\n"


@pytest.mark.anyio
@pytest.mark.parametrize("service", ["filesystem", "linear", "drive"])
async def test_a_bundle_is_the_same_server_as_its_script(service, monkeypatch):
    async def described():
        async with open_task(SHORT_TASKS[service]) as episode:
            return episode.session.info.server, episode.tools

    assert load_service(service).server_command()[1].endswith(".bundle.mjs")
    bundled = await described()
    # As in a cache that was filled before there were bundles.
    monkeypatch.setattr(Bundle, "path", lambda script: script.with_name("absent"))
    assert load_service(service).server_command()[1].endswith("index.js")
    assert await described() == bundled
