"""Preparing a run. All that can be missing is found, or reported, here: before the first token."""

import functools
from collections import defaultdict
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Any

from mcpmark_inspect.authoring.world import size_of
from mcpmark_inspect.catalog.departures import option_departures
from mcpmark_inspect.catalog.folders import TaskFolder, find_tasks, has_tasks, require_sized
from mcpmark_inspect.catalog.mended import impossible, mended_since, mended_warning
from mcpmark_inspect.catalog.missing import require_states
from mcpmark_inspect.catalog.own_server import own_server, server_name, server_provenance
from mcpmark_inspect.catalog.prompts import Prompts, filled, not_found, official_prompts
from mcpmark_inspect.catalog.states import Build, State, made_state, shared_build, stored_state, world_state
from mcpmark_inspect.catalog.tree import Tree, task_tree
from mcpmark_inspect.core.errors import SetupError
from mcpmark_inspect.core.instances import instance_id
from mcpmark_inspect.core.launch import TOOL_SECONDS, LaunchPlan
from mcpmark_inspect.core.options import Options
from mcpmark_inspect.core.progress import say
from mcpmark_inspect.core.resources import world_folder
from mcpmark_inspect.core.services import GROUPS, OFFICIAL
from mcpmark_inspect.core.settings import seconds_setting, size_setting
from mcpmark_inspect.host.cache import files_sha256, source_files
from mcpmark_inspect.host.leases import worlds_limit
from mcpmark_inspect.services import Launch, Service
from mcpmark_inspect.services.registry import chosen_services, load_service, python_for


@dataclass(frozen=True)
class PreparedTask:
    """A task that is ready to run."""

    folder: TaskFolder
    system_prompt: str
    template: str
    """The instruction, with its world's placeholders open."""
    instruction: str
    launches: list[Launch]
    """One for each of its services."""
    states: list[State]
    """One for each launch. The cache keeps them for as long as this object lives."""

    def with_seed(self, seed: int, size: int | None = None) -> "PreparedTask":
        """The same task with the states of another seed or size, which are built now. Raises `SetupError`."""
        if not self.folder.has_world:
            return self
        source, size = self.folder.world_source, size or self.launches[0].size
        build = shared_build()
        states = [world_state(load_service(one.service), source, seed, size, build) for one in self.launches]
        launches = [
            replace(one, seed=seed, size=size, state=str(state.path))
            for one, state in zip(self.launches, states, strict=True)
        ]
        instruction = _instruction(self.folder, self.template, states[0])
        return replace(self, instruction=instruction, launches=launches, states=states)


@dataclass(frozen=True)
class Plan:
    """A run that is ready to start."""

    tasks: list[PreparedTask]
    """With the run's first seed."""
    warnings: list[str]
    provenance: dict[str, Any]
    """What the log records about the run."""


def prepare(options: Options) -> Plan:
    """Find the chosen tasks, and fetch or build all that they need. Raises `SetupError`."""
    asked = chosen_services(options.services)
    backends = (["local"] if name in GROUPS else load_service(name).backends for name in asked)
    if not any(options.backend in offered for offered in backends):
        raise SetupError(
            f"There is no {options.backend} back end for {', '.join(asked)}. Leave `backend` out."
        )
    worlds_limit()
    tree = task_tree(options)
    folders = find_tasks(tree.root, asked, options.suite, options.tasks, options.difficulty)
    require_sized(folders, options.size)
    launches, states_of, left_out = _launches(folders, tree, options)
    states = {name: state for named in states_of.values() for name, state in named.items()}
    mended = mended_since(tree.root, list(launches))
    noticed = [tree.warning, *(state.warning for state in states.values()), *_left_out_lines(left_out)]
    noticed.append(mended_warning(mended))
    noticed += [
        f"The suite {options.suite} has no tasks for {name}."
        for name in options.services
        if name not in OFFICIAL and not has_tasks(tree.root, name, options.suite)
    ]
    if len(options.seed) > 1 and not all(folder.has_world for folder in launches):
        noticed.append("Tasks that have no world.py, such as the official ones, have no seeds and run once.")

    tasks, by_service = [], defaultdict(list)
    prompts_of = functools.cache(lambda family: official_prompts(tree.root, family))
    for folder, its_launches in launches.items():
        first, prompts = its_launches[0], prompts_of(folder.family) if options.is_official else Prompts()
        values = load_service(first.service).states.prompt_values(first)
        template = prompts.instruction(folder, values)
        its_states = list(states_of[folder].values())
        tasks.append(
            PreparedTask(
                folder,
                prompts.system,
                template,
                _instruction(folder, template, its_states[0]),
                its_launches,
                its_states,
            )
        )
        noticed += prompts.warnings
        if options.is_official and values and not prompts.opening_sentence(values):
            noticed.append(not_found(f"opening sentence for {folder.family} tasks"))
        for launch in its_launches:
            by_service[launch.service].append(launch)

    services = {name: load_service(name) for name in by_service}
    for name, service in services.items():
        if options.sandbox_type == "host" and by_service[name][0].server is None:
            service.server_command(by_service[name][0].server_name)
        service.check_run(by_service[name])
        noticed += service.run_departures(by_service[name])

    if options.sandbox_type == "host":
        for names in {folder.services for folder in launches if not folder.has_world}:
            python_for(names)

    warnings = list(dict.fromkeys(filter(None, noticed)))
    for warning in warnings:
        say(f"Warning: {warning}")
    departures = option_departures(options, tree.revision, list(services.values()), tasks[0].launches[0])
    provenance = _provenance(options, tree, tasks, services, states)
    left_out = {
        name: left_out[folder.id]
        for folder in folders
        if folder.id in left_out
        for name in sample_ids(folder, options).values()
    }
    provenance |= {"left_out": left_out, "mended_since": mended, "departures": departures + warnings}
    provenance["warnings"] = list(warnings)
    provenance["direct_access"] = tasks[0].launches[0].has_direct_access
    return Plan(tasks, warnings, provenance)


def sample_ids(folder: TaskFolder, options: Options) -> dict[int, str]:
    """The ids of a task's samples, by seed. A task with no world has one, under the first seed."""
    if len(options.seed) == 1 or not folder.has_world:
        return {options.seed[0]: folder.id}
    return {seed: instance_id(folder.id, seed) for seed in options.seed}


def _instruction(folder: TaskFolder, template: str, state: State) -> str:
    return filled(template, state.placeholders, folder.path) if folder.has_world else template


def _launches(
    folders: list[TaskFolder], tree: Tree, options: Options
) -> tuple[dict[TaskFolder, list[Launch]], dict[TaskFolder, dict[str, State]], dict[str, str]]:
    """The launches of the tasks that can run, their states by name, and why each other task is left out."""
    services = {name: load_service(name) for folder in folders for name in folder.services}
    server = own_server(options, services.values())
    plans = {
        folder: [_launch_plan(folder, services[name], tree, options, *server) for name in folder.services]
        for folder in folders
    }

    def why_left_out(folder: TaskFolder) -> str | None:
        reasons = (services[plan.service].left_out(plan) for plan in plans[folder])
        return impossible(folder) or next(filter(None, reasons), None)

    require_states(folders, services, options, why_left_out)
    # First, so that no state is fetched for a task that is left out.
    left_out = {folder.id: reason for folder in folders if (reason := why_left_out(folder))}
    launches, states, known = {}, {}, dict[str, State]()
    for folder in (folder for folder in folders if folder.id not in left_out):
        build = shared_build()
        its_states = dict(_state(folder, services[name], options, known, build) for name in folder.services)
        its_launches = [
            Launch(**vars(plan), state=str(state.path))
            for plan, state in zip(plans[folder], its_states.values(), strict=True)
        ]
        reasons = (services[launch.service].states.left_out(launch) for launch in its_launches)
        if reason := next(filter(None, reasons), None):
            left_out[folder.id] = reason
        else:
            launches[folder], states[folder] = its_launches, its_states
    if not launches:
        raise SetupError(f"Every chosen task is left out. {' '.join(_left_out_lines(left_out))}")
    return launches, states, left_out


def _launch_plan(
    folder: TaskFolder,
    service: Service,
    tree: Tree,
    options: Options,
    server: list[str] | None,
    server_variables: list[str],
) -> LaunchPlan:
    return LaunchPlan(
        service=service.name,
        category=folder.category,
        root=str(tree.root),
        task=str(folder.path.relative_to(tree.root)),
        suite=options.suite,
        seed=options.seed[0] if folder.has_world else None,
        size=size_of(folder.path, options.size),
        server=server,
        server_name=None if server else server_name(options, service),
        server_variables=server_variables,
        backend=options.backend if options.backend in service.backends else "local",
        sandbox_type=options.sandbox_type,
        jail=options.jail,
        results=options.results,
        memory_limit=size_setting("MCPMARK_MEMORY_LIMIT"),
        disk_limit=size_setting("MCPMARK_DISK_LIMIT"),
        tool_seconds=seconds_setting("MCPMARK_TOOL_TIMEOUT", TOOL_SECONDS),
        verifier_seconds=seconds_setting("MCPMARK_VERIFIER_TIMEOUT", service.verifier_seconds(folder.path)),
    )


def _left_out_lines(left_out: dict[str, str]) -> list[str]:
    return [
        f"Left out: {', '.join(task for task, why in left_out.items() if why == reason)}. {reason}"
        for reason in dict.fromkeys(left_out.values())
    ]


def state_name(folder: TaskFolder, service: str) -> str:
    """The name of a task's state for one service, in the log."""
    # Two services' folders may each have a category of this name.
    name = f"{service}/{folder.category}" + (f"@{folder.service}" if service != folder.service else "")
    return f"{name}/{folder.path.name}" if folder.world_source == folder.path else name


def _state(
    folder: TaskFolder, service: Service, options: Options, known: dict[str, State], build: Build
) -> tuple[str, State]:
    """A task's state for one service, with its name in the log. `known` keeps those that tasks share."""
    name = state_name(folder, service.name)
    if not folder.has_world and (content := service.states.of_task(folder.path)) is not None:
        return f"{name}/{folder.path.name}", made_state(service, content)
    if name not in known:
        known[name] = (
            world_state(service, folder.world_source, options.seed[0], options.size, build)
            if folder.has_world
            else stored_state(service, folder.category, options)
        )
    return name, known[name]


def _provenance(
    options: Options,
    tree: Tree,
    tasks: list[PreparedTask],
    services: dict[str, Service],
    states: dict[str, State],
) -> dict[str, Any]:
    folders = [task.folder for task in tasks]
    launches = {launch.service: launch for task in tasks for launch in task.launches}
    seed = list(options.seed) if len(options.seed) > 1 else options.seed[0]
    task_files = source_files(tree.root / "tasks" / "utils")
    for folder in folders:
        task_files += [*source_files(folder.path), *folder.path.parent.glob("*.py")]
        # A world that comes from this package shows in the states' checksums.
        if (world := world_folder(folder.path.parent)) and world.is_relative_to(tree.root):
            task_files += world.glob("*.py")
    return {
        "log_format": 1,
        "package_version": version("mcpmark-inspect"),
        "suite": options.suite,
        "services": list(dict.fromkeys(folder.service for folder in folders)),
        "revision": tree.revision,
        "source": str(options.source) if options.source else None,
        "seed": seed if any(folder.has_world for folder in folders) else None,
        "size": next((task.launches[0].size for task in tasks if task.folder.is_sized), None),
        "sized_tasks": [folder.id for folder in folders if folder.is_sized],
        "backend": options.backend,
        "sandbox_type": options.sandbox_type,
        "results": options.results,
        "archive_sha256": tree.archive_sha256,
        "tasks_sha256": files_sha256(tree.root, task_files),
        "states_sha256": {name: state.sha256 for name, state in states.items()},
        **server_provenance(options, launches),
    }
