"""The bundled tasks. `make audit` runs checks/bundled.py, which tries every one of them."""

import json
import os
from collections import Counter
from dataclasses import replace
from pathlib import Path

from mcpmark_inspect import filesystem, reference
from mcpmark_inspect.catalog import states
from mcpmark_inspect.catalog.folders import find_tasks
from mcpmark_inspect.catalog.plan import prepare
from mcpmark_inspect.core.options import parse_options
from mcpmark_inspect.core.resources import DATA
from mcpmark_inspect.core.services import BUILT_IN, GROUPS, OFFICIAL
from mcpmark_inspect.services.registry import load_service
from tests.support.suite import SHORT_TASKS, command, metrics, only_log, run, score

PROJECT = Path(__file__).parents[1]
# Scores are comparable only while these hold. A change to one needs a higher number in VERSION.
STATES = json.loads((PROJECT / "tests/states.json").read_bytes())


def test_the_reference_passes_a_short_task_of_each_service_and_its_steps_are_traced(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    flags = ["--solver", "mcpmark_inspect/reference", "--model", "none", "-T", "seed=5"]
    tasks = ",".join(SHORT_TASKS.values())
    flags += ["-T", f"services={','.join(BUILT_IN)}"]
    result = command("inspect", "eval", "mcpmark_inspect/mcpmark", "-T", f"tasks={tasks}", *flags)
    assert "not an MCPMark score" in result.stderr.splitlines()[0]
    # Three of these services have no official suite.
    assert "-T suite=standard" not in result.stderr
    log = only_log()
    assert (log.eval.task, log.eval.metadata["seed"]) == ("mcpmark_bundled", 5)
    assert sorted(sample.metadata["service"] for sample in log.samples) == sorted(BUILT_IN)
    assert (metrics(log)["pass@1"], metrics(log)["coverage"]) == (1.0, 1.0)

    dumped = json.loads(command("inspect", "trace", "dump", "--filter", "MCPMark").stdout)
    begun = {record["action"] for record in dumped if record.get("event") == "enter"}
    assert begun >= {f"MCPMark {step}" for step in ("Set-up", "Server start", "Call", "Verifier", "Clean-up")}


def test_a_reference_gets_pictures_in_an_eval_too():
    assert score(run(filesystem(tasks="research_lab/file_photos"), solver=reference())).value == "C"


def test_each_service_has_its_share_of_each_level_and_kind():
    for service in (*BUILT_IN, *GROUPS):
        tasks = find_tasks(DATA, [service], "bundled", [])
        levels = Counter(task.difficulty for task in tasks)
        if service in OFFICIAL:
            assert (len(tasks), levels["L1"], levels["L4"]) == (15, 3, 1)
            assert len(find_tasks(DATA, [service], "ask", [])) == 2
        elif service in BUILT_IN:
            assert levels == {"L1": 2, "L2": 2, "L3": 2}
        else:
            assert [2 <= len(task.services) <= 4 for task in tasks] == [True] * 8


def test_a_further_service_that_the_suite_lacks_is_named():
    options = parse_options(suite="ask", services="filesystem,slack", tasks="office_drive")
    assert prepare(options).warnings == ["The suite ask has no tasks for slack."]


def test_a_seed_gives_the_same_bytes_on_any_machine():
    # With a cache of its own, so that each world is really built.
    machine = {"PYTHONHASHSEED": "2", "TZ": "Asia/Kolkata", "LC_ALL": "C", "MCPMARK_CACHE": "cache"}
    result = command("python", str(PROJECT / "tools/state_checksums.py"), env=os.environ | machine)
    assert json.loads(result.stdout) == STATES


def test_prepare_names_each_state():
    result = command("mcpmark-inspect", "prepare", "--difficulty", "L1", "--json")
    named = {name: sha256[:16] for name, sha256 in json.loads(result.stdout)["states_sha256"].items()}
    assert {name.split("/")[0] for name in named} == set(BUILT_IN)
    assert named.items() <= STATES["bundled"].items()


def test_a_bundled_world_is_built_again_only_if_its_code_or_its_state_file_has_changed(
    own_cache, monkeypatch
):
    built, build = [], states.build_world
    monkeypatch.setattr(states, "build_world", lambda *given: built.append(given) or build(*given))
    category = min((DATA / "tasks/filesystem/bundled").glob("*/world.py")).parent

    def state(seed=0):
        return states.world_state(load_service("filesystem"), category, seed)

    first = state()
    assert (state(), len(built)) == (first, 1)
    assert (state(1) != first, len(built)) == (True, 2)
    first.path.unlink()
    assert (state(), first.path.exists(), len(built)) == (first, True, 3)
    monkeypatch.setattr(states, "_package_sha256", lambda: "changed")
    assert (state(), len(built)) == (first, 4)


def test_a_tasks_services_share_one_build_of_its_world(own_cache, monkeypatch):
    built, build = [], states.build_world
    monkeypatch.setattr(states, "build_world", lambda *given: built.append(given[1]) or build(*given))
    (task,) = prepare(parse_options(tasks="company/security_questionnaire")).tasks
    states.WorldStates().of_launches([replace(launch, seed=1, state="") for launch in task.launches])
    assert (len(task.launches) > 1, built) == (True, [0, 1])
