"""A service from another package, and the outcomes that need its locks and its stand-in."""

import json

import pytest

import mcpmark_inspect
from mcpmark_inspect import SetupError, noop
from mcpmark_inspect.catalog.plan import prepare
from mcpmark_inspect.core.options import parse_options
from tests.support.ledger import LedgerEnvironment
from tests.support.model import call, scripted
from tests.support.suite import NEEDS_ANSWER, error, metrics, run, score, tool_messages


@pytest.fixture
def ledger(suite, tmp_path, monkeypatch):
    """Returns a function that runs one ledger task with a model that makes the given calls."""
    package = tmp_path / "site/ledger-1.0.dist-info"
    package.mkdir(parents=True)
    (package / "METADATA").write_text("Name: ledger\nVersion: 1.0\n", encoding="utf-8")
    entry = "[mcpmark_inspect.services]\nledger = tests.support.ledger:Ledger\n"
    (package / "entry_points.txt").write_text(entry, encoding="utf-8")
    monkeypatch.syspath_prepend(package.parent)
    (suite.states / "ledger").mkdir()
    (suite.states / "ledger/books.txt").write_bytes(b"sound")

    def run_ledger(*replies, verify=NEEDS_ANSWER, seen=None):
        async def script():
            for reply in replies:
                yield reply() if callable(reply) else reply

        suite.add(verify=verify, at="ledger/mine/books")
        return run(mcpmark_inspect.mcpmark(services="ledger", **suite.options), scripted(script, seen))

    return run_ledger


def test_two_services_share_a_log_with_metrics_for_each(suite, ledger):
    suite.add("easy", "pass", at="ledger/mine/books")
    suite.add("broken", "import absent", at="ledger/mine/books")
    suite.add()
    log = run(mcpmark_inspect.mcpmark(services="filesystem,ledger", **suite.options), solver=noop(), epochs=2)
    assert log.eval.task == "mcpmark_mine"
    assert {sample.sandbox.type for sample in log.samples} == {"mcpmark_filesystem", "mcpmark_ledger"}
    expected = {
        "pass@1": 0.5,
        "coverage": 2 / 3,
        "filesystem/pass@1": 0.0,
        "filesystem/coverage": 1.0,
        "ledger/pass^2": 1.0,
        "ledger/coverage": 0.5,
    }
    assert {name: metrics(log)[name] for name in expected} == expected


def test_one_server_cannot_stand_for_two_services(suite, ledger):
    suite.add()
    suite.add(at="ledger/mine/books")
    with pytest.raises(SetupError, match="Set `services`"):
        mcpmark_inspect.mcpmark(services="filesystem,ledger", server="node x.js", **suite.options)


def test_a_command_without_services_covers_that_of_another_package(suite, ledger):
    suite.add()
    suite.add(at="ledger/mine/books")
    assert prepare(parse_options(**suite.options)).provenance["services"] == ["ledger", "filesystem"]


def test_arguments_reach_the_server_as_written(ledger):
    arguments = {
        "entry": {"amount": "12", "note": None},
        "undeclared": [1.5, None],
        "kwargs": {},
        "self": True,
    }
    seen = []
    log = ledger(call("echo", **arguments), seen=seen)
    assert json.loads(tool_messages(log)[0].text) == arguments
    assert score(log).metadata["malformed_calls"] == 0
    tools = seen[0][1]
    assert len(tools) == 10
    assert tools[0].parameters.properties["entry"].properties["amount"].type == "integer"
    assert tools[0].parameters.additionalProperties is None


def test_a_result_with_only_structured_content_arrives(ledger):
    assert tool_messages(ledger(call("structured")))[0].text == '{"total": 7}'


def test_a_protocol_error_from_a_living_server_is_a_tool_error(ledger):
    log = ledger(call("refuse"), call("write"))
    assert tool_messages(log)[0].error.message == "The ledger is closed for the night."
    assert score(log).value == "C"


def test_a_model_that_drops_its_whole_state_fails(ledger):
    assert score(ledger(call("write"), call("wreck"))).value == "I"


def test_a_lock_that_the_model_holds_is_ended_before_verifying(ledger, monkeypatch):
    monkeypatch.setenv("MCPMARK_VERIFIER_TIMEOUT", "20")
    locks = "import fcntl, os\nfcntl.flock(os.open(os.environ['FILESYSTEM_TEST_DIR'], 0), fcntl.LOCK_EX)\n"
    assert score(ledger(call("lock"), verify=locks + NEEDS_ANSWER)).value == "I"


def test_what_the_model_asks_of_a_stand_in_in_vain_is_listed(ledger):
    log = ledger(call("ask_stand_in"), call("write"))
    assert tool_messages(log)[0].error.message == "The stand-in does not support GET /budgets."
    assert (score(log).value, score(log).metadata["unsupported"]) == ("C", ["GET /budgets"])


def test_a_verifier_that_meets_a_gap_in_a_stand_in_is_a_sample_error(ledger):
    verify = """
        import socket, sys
        api = socket.socket(socket.AF_UNIX)
        api.connect(sys.argv[1])
        api.send(b"GET /audits")
        sys.exit(api.recv(100).decode())
    """
    assert "the stand-in lacks: GET /audits" in error(ledger(call("write"), verify=verify))


def test_a_service_that_died_is_found_after_a_failing_verdict(ledger):
    def after_the_stand_in_dies():
        LedgerEnvironment.latest.stand_in.close()
        return call("echo")

    assert "stand-in died" in error(ledger(after_the_stand_in_dies))


def test_a_failed_set_up_is_a_sample_error_and_leaves_nothing(suite, ledger, sample_folders):
    (suite.states / "ledger/books.txt").write_bytes(b"unloadable")
    assert "could not be set up: the ledger could not be restored" in error(ledger())
    assert sample_folders() == []
    assert not LedgerEnvironment.latest.sockets.exists()
