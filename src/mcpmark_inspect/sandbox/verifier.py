"""Running a task's `verify.py`, and telling its verdict from its own failure."""

import json
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import anyio.to_thread

from mcpmark_inspect.authoring.ask.dialogue import DIALOGUE_VARIABLE, TALLY_VARIABLE
from mcpmark_inspect.authoring.checks import CHECKS_VARIABLE
from mcpmark_inspect.authoring.world import SEED_VARIABLE, SERVICES_VARIABLE, SIZE_VARIABLE, world_source
from mcpmark_inspect.core.errors import HarnessFault, VerifierIncident
from mcpmark_inspect.core.resources import DATA, import_paths
from mcpmark_inspect.core.results import Check, explanation
from mcpmark_inspect.core.transcript import Item, dialogue
from mcpmark_inspect.host.forking import Forkable, forked_command
from mcpmark_inspect.host.process import minimal_variables, read_ends, run_process, stream_file
from mcpmark_inspect.sandbox.session import Verdict
from mcpmark_inspect.services import Environment, Invocation, Launch
from mcpmark_inspect.services.registry import load_service, python_for

_MOST_OUTPUT = 100_000


async def run_verifier(
    environments: Sequence[Environment], transcript: Sequence[Item], folder: Path
) -> Verdict:
    """Judge a sample's environments. The verifier works in `folder`, which the model cannot write."""
    launches = [environment.launch for environment in environments]
    asked_by_model = [list(environment.unsupported) for environment in environments]
    invocations = [environment.verifier() for environment in environments]
    if any(load_service(launch.service).reads_transcript for launch in launches):
        await anyio.Path(messages := folder / "messages.json").write_bytes(
            json.dumps(list(transcript)).encode()
        )
        invocations.append(Invocation(variables={"MCP_MESSAGES": str(messages)}))
    said, tally = anyio.Path(folder, "dialogue.json"), anyio.Path(folder, "tally.json")
    if launches[0].has_user:
        await said.write_bytes(json.dumps(dialogue(transcript)).encode())
        await tally.write_bytes(b"null")
        invocations.append(Invocation(variables={DIALOGUE_VARIABLE: str(said), TALLY_VARIABLE: str(tally)}))
    try:
        verdict = await run_script(launches, invocations, folder)
    except HarnessFault:
        # A part that has died is the likelier cause.
        for environment in environments:
            await environment.probe()
        raise
    for environment, asked in zip(environments, asked_by_model, strict=True):
        if gaps := environment.unsupported[len(asked) :]:
            raise HarnessFault(f"The verifier needs what the stand-in lacks: {', '.join(gaps)}.")
    if launches[0].has_user:
        verdict = replace(verdict, questions=json.loads(await tally.read_bytes()))
        if verdict.questions is None:
            raise HarnessFault(
                "The questions were not judged. In the suite ask, verify.py must call run_verifier.\n"
                f"{verdict.output}"
            )
    return replace(verdict, unsupported=[request for asked in asked_by_model for request in asked])


async def run_script(launches: Sequence[Launch], invocations: Sequence[Invocation], folder: Path) -> Verdict:
    """Run `verify.py` in a new process, with the arguments, variables and shims of all the invocations."""
    launch, seconds = launches[0], max(one.verifier_seconds for one in launches)
    variables = minimal_variables(folder) | {SERVICES_VARIABLE: " ".join(one.service for one in launches)}
    for invocation in invocations:
        variables |= invocation.variables
    paths = [launch.root]
    if not launch.has_world:
        python = await anyio.to_thread.run_sync(python_for, [one.service for one in launches])
    else:
        python = Path(sys.executable)
        variables[SEED_VARIABLE] = str(launch.seed)
        if launch.size:
            variables[SIZE_VARIABLE] = str(launch.size)
        paths += import_paths()
    report, checks_file = folder / "report", folder / "checks"
    for file in (report, checks_file):
        await anyio.Path(file).write_bytes(b"")
    variables[CHECKS_VARIABLE] = str(checks_file)
    # Many official verifiers open files without naming an encoding.
    starter = [python, "-I", "-u", "-X", "utf8", Path(__file__).with_name("verifier_main.py")]
    # Not on the command line, which every process can read.
    shims = [str(invocation.shim) for invocation in invocations if invocation.shim]
    variables["MCPMARK_VERIFIER_PATHS"] = json.dumps(
        [str(report), shims, str(launch.task_folder / "verify.py"), paths]
    )
    forked = await anyio.to_thread.run_sync(forked_verifier, launch)
    command = [*(forked or starter), *(word for invocation in invocations for word in invocation.arguments)]
    async with stream_file(folder) as log:
        try:
            code = await run_process(
                list(map(str, command)),
                cwd=folder,
                variables=variables,
                seconds=seconds,
                stdout=log,
                stderr=log,
            )
        except TimeoutError:
            raise VerifierIncident(
                f"The verifier ran past {seconds:g} s (MCPMARK_VERIFIER_TIMEOUT).",
                f"It printed:\n{_explained(_checks(checks_file), read_ends(log, _MOST_OUTPUT))}",
            ) from None
        except OSError as error:
            raise HarnessFault(f"The verifier could not start: {error}") from None
        checks = _checks(checks_file)
        output = _explained(checks, read_ends(log, _MOST_OUTPUT))
    progress = report.read_text(encoding="utf-8")
    if code < 0:
        raise VerifierIncident(f"The verifier was ended by signal {-code}.", f"It printed:\n{output}")
    if progress == "gave up":
        raise VerifierIncident("The verifier gave up waiting for an answer.", f"It printed:\n{output}")
    if progress not in {"started", "raised"}:
        raise HarnessFault(f"The verifier could not start, import or judge:\n{output}")
    return Verdict(passed=code == 0, output=output, raised=progress == "raised", checks=checks)


def _checks(file: Path) -> list[Check]:
    # A verifier that was killed may have left half a line.
    return [json.loads(line) for line in file.read_bytes().split(b"\n")[:-1]]


def _explained(checks: Sequence[Check], printed: str) -> str:
    return f"{explanation(checks) if checks else ''}\n{printed}".strip()


def forked_verifier(launch: Launch) -> list[str] | None:
    """Have the fork parent load the task's world, and give the command for a fork, if any. It blocks."""
    # A user's world may not survive a fork, or be edited between runs. A container runs only one verifier.
    if Path(launch.root) != DATA or not launch.has_world or launch.sandbox_type != "host":
        return None
    program = Forkable(sys.executable, "mcpmark_inspect.sandbox.verifier_fork", paths=import_paths())
    return forked_command(program, [str(world_source(launch.task_folder)), launch.seed, launch.size])
