"""Several seeds through the command line, and through a container's main process."""

import os
import subprocess
import sys
import time
from pathlib import Path

from mcpmark_inspect import reference
from mcpmark_inspect.evals import assembly
from mcpmark_inspect.sandbox.container import session as container
from tests.support.container import Wire
from tests.support.suite import command, metrics, only_log, score
from tests.test_seeds import seeded, short_ids

__all__ = ["seeded"]


def test_the_command_line_runs_and_scores_a_range(suite, seeded):
    flags = [
        *suite.flags,
        "-T",
        "seed=4-6,9",
        "-T",
        "difficulty=L1,L3",
        "--limit",
        "3-4",
        "--log-dir",
        "logs",
    ]
    solving = ["--solver", "mcpmark_inspect/reference", "--model", "none"]
    assert command("inspect", "eval", "mcpmark_inspect/filesystem", *flags, *solving).returncode == 0
    log = only_log()
    assert (short_ids(log.eval.dataset.sample_ids), log.eval.metadata["seed"]) == (
        ["a@5", "own@5"],
        [4, 5, 6, 9],
    )
    result = command("inspect", "score", log.location, "--overwrite", "--action", "overwrite")
    assert result.returncode == 0, result.stderr
    assert metrics(only_log())["pass@1"] == 1


MAIN = """
import asyncio, sys
from pathlib import Path
from mcpmark_inspect.sandbox.container.main import ContainerMain, Vault

asyncio.run(ContainerMain(Vault(Path(sys.argv[1]))).serve("socket"))
"""


def test_a_containers_main_process_is_sent_a_later_seed_and_its_overlay(
    suite, seeded, tmp_path, shared_cache, monkeypatch
):
    """With the real main process, but no container around it."""
    (vault := tmp_path / "vault").mkdir()
    monkeypatch.setattr(assembly, "image_for", lambda launches: "unused")
    monkeypatch.setattr(assembly, "_sandbox", lambda task, image: "local")
    monkeypatch.setattr(container, "sandbox", lambda name: Wire("socket"))
    monkeypatch.setattr(container, "VAULT", str(vault))
    variables = os.environ | {"MCPMARK_SHARED_CACHE": str(shared_cache)}
    with subprocess.Popen([sys.executable, "-c", MAIN, vault], env=variables) as main:
        try:
            while main.poll() is None and not Path("socket").exists():
                time.sleep(0.05)
            log = suite.run(
                solver=reference(), options={"seed": "0-9", "sandbox_type": "docker"}, sample_id="*/own@5"
            )
        finally:
            main.kill()
    assert score(log).value == "C"
    assert seeded()[2:] == ["5 False"]
