"""What a job runs on: its folders, its programs and its variables."""

import contextlib
import json
import os
import platform
import shlex
import socket
import sys
import uuid
from dataclasses import dataclass
from pathlib import Path

import psutil

from mcpmark_inspect.host.process import minimal_variables
from mcpmark_inspect.host.toolchain.node import NODE, find_npm, real_node
from mcpmark_inspect.services.github.workflows import jobfile, pinned
from mcpmark_inspect.services.github.workflows.requirements import ACT
from mcpmark_inspect.standins.github.actions.records import Run
from mcpmark_inspect.standins.github.call import WEB

_STEP = Path(__file__).with_name("step.py")
_NODE_ARCHITECTURES = {"x86_64": "x64", "aarch64": "arm64"}
_MARK = "RUNNER_TRACKING_ID"
# GitHub's runners have these. Anything else that is not found would be missing there too.
_RUNNERS_PROGRAMS = (
    *("gh", "docker", "sudo", "apt", "apt-get", "yarn", "python", "python3", "pip", "pip3", "jq", "yq", "bc"),
    *("curl", "wget", "zip", "unzip", "rsync", "make", "gcc", "go", "java", "ruby", "cargo", "pwsh", "lsof"),
    *("netstat", "ss", "nc", "ps", "pkill", "pgrep", "tree", "file", "shellcheck", "yamllint"),
)
# Last on a `run` step's PATH under each of those names, so it runs only in place of one that is lacking.
# Actions do not see it: setup-node tries yarn if it finds one, and does not need it.
_PLACEHOLDER = """#!/bin/sh
: > "$0.wanted"
echo "${0##*/}: command not found" >&2
exit 127
"""
# Before a job's first step, act starts Node only to ask for its path. This answers for it, and is then gone.
_NODE_PATH_ANSWER = """#!/bin/sh
rm -f "$0"
[ "$*" = '--no-warnings -e console.log(process.execPath)' ] || exec {node} "$@"
printf '%s\\n' {node}
"""


@dataclass(frozen=True)
class Programs:
    """Where act, Node, npm and the pinned actions are. Offline, there are only the first two."""

    act: Path
    node: Path
    node_version: str
    npm: Path | None
    actions: dict[str, Path]

    @classmethod
    def find(cls, *, is_offline: bool) -> "Programs":
        """Find them all, installing what is missing. It blocks."""
        found = NODE.require()
        node = real_node(found.path)
        npm, actions = (None, {}) if is_offline else (Path(str(find_npm(node))).resolve(), pinned.folders())
        return cls(ACT.require().path.resolve(), node, found.version, npm, actions)

    @property
    def readable(self) -> list[Path]:
        """What a job's jail must show for them to run."""
        libraries = self.node.parents[1] / "lib"  # A Node from conda has its shared libraries there.
        installed = [self.act, self.node, *filter(Path.is_dir, [libraries])]
        if self.npm:
            installed.append(next((one for one in self.npm.parents[:2] if one.name == "npm"), self.npm))
        return [*installed, *self.actions.values(), _STEP]


@dataclass(frozen=True)
class Addresses:
    """The loopback URLs that a job can reach."""

    api: str
    registry: str
    proxy: str


@dataclass(frozen=True)
class Machine:
    """One job's folders, programs and variables. Every method blocks."""

    programs: Programs
    home: Path
    artifacts: Path
    """Shared by the jobs of a run."""
    packages: Path
    """npm's cache, shared by the jobs of a sample."""
    mark: str

    @classmethod
    def new(cls, programs: Programs, folder: Path, artifacts: Path) -> "Machine":
        """Make a job's folders below the sample's `folder`."""
        mark = uuid.uuid4().hex
        machine = cls(programs, folder / mark[:12] / "home", artifacts, folder / "packages", mark)
        for each in machine.writable:
            each.mkdir(parents=True, exist_ok=True)
        return machine

    @property
    def writable(self) -> list[Path]:
        """The folders in which the job may write."""
        return [self.home, self.artifacts, self.packages]

    def set_up(self, run: Run, key: str, addresses: Addresses, token: str) -> dict[str, str]:
        """Write all that act reads, and give its variables."""
        home, programs, cause = self.home, self.programs, run.cause
        starter = [str(Path(sys.executable).resolve()), "-I", "-S", str(_STEP), str(home / "lacking")]
        job = jobfile.JobFile(
            run.workflow, key, run.latest.results, starter, programs.node_version, bool(programs.actions)
        )
        repository = cause.payload["repository"]
        # The event's links name the API as its sender reached it.
        senders_api = repository["url"].removesuffix(f"/repos/{repository['full_name']}")
        git_url = addresses.api.replace("://", f"://x-access-token:{token}@")
        logins = ("", f"x-access-token:{token}@", f"oauth2:{token}@", f"{token}@")
        spellings = "".join(f"insteadOf = {WEB.replace('://', f'://{login}')}/\n" for login in logins)
        files = {
            "job.yml": job.text(),
            "event.json": json.dumps(cause.payload).replace(f'"{senders_api}/', f'"{addresses.api}/api/v3/'),
            ".gitconfig": f'[url "{git_url}/"]\n{spellings}',
            # Not on the command line, where a job's `pkill -f node` would find them.
            ".actrc": "\n".join(self._options(run, job, addresses, token)),
        }
        for name, text in files.items():
            (home / name).write_text(text, encoding="utf-8", errors="replace")
        for name in ("empty", "tmp", "global/bin", "global/lib"):
            (home / name).mkdir(parents=True)
        self._install_placeholders()
        self._install_node_path_answer()
        return self._variables(addresses, self._install_node())

    def wanted_programs(self) -> list[str]:
        """The programs of GitHub's runners that the job tried to run, and that this machine lacks."""
        return [name for name in _RUNNERS_PROGRAMS if os.path.lexists(self.home / f"lacking/{name}.wanted")]

    def end_processes(self) -> None:
        """Kill what a job with no jail has left running. As on GitHub, a variable marks it."""
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if process.environ().get(_MARK) == self.mark:
                    process.kill()

    def _options(self, run: Run, job: jobfile.JobFile, addresses: Addresses, token: str) -> list[str]:
        cause = run.cause
        context = {
            "GITHUB_REPOSITORY": cause.payload["repository"]["full_name"],
            "GITHUB_REF": cause.ref,
            "SHA_REF": cause.sha,
            "GITHUB_RUN_ID": run.id,
            "GITHUB_RUN_NUMBER": run.number,
            "GITHUB_RUN_ATTEMPT": run.latest.number,
            "GITHUB_API_URL": f"{addresses.api}/api/v3",
            "GITHUB_GRAPHQL_URL": f"{addresses.api}/api/graphql",
            _MARK: self.mark,
        }
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        options = [
            "--json",
            "--workflows ../job.yml",
            "--eventpath ../event.json",
            f"--actor {run.attempts[0].actor}",
            f"--secret GITHUB_TOKEN={token}",
            f"--platform {jobfile.LABEL}=-self-hosted",
            "--container-daemon-socket -",
            "--no-skip-checkout",
            "--no-cache-server",
            f"--action-cache-path {self.home / 'work'}",
            f"--artifact-server-path {self.artifacts}",
            "--artifact-server-addr 127.0.0.1",
            f"--artifact-server-port {port}",
            *(f"--env {name}={value}" for name, value in context.items()),
            *(
                f"--local-repository {uses}={self.programs.actions[name]}"
                for uses, name in job.actions.items()
            ),
        ]
        # act reads one option from each line, and expands variables in it.
        return [" ".join(option.splitlines()).replace("$", "${DOLLAR}") for option in options]

    def _install_placeholders(self) -> None:
        script = self.home / "lacking/.placeholder"
        script.parent.mkdir()
        script.write_text(_PLACEHOLDER, encoding="ascii")
        script.chmod(0o755)
        for name in _RUNNERS_PROGRAMS:
            script.with_name(name).symlink_to(script.name)

    def _install_node_path_answer(self) -> None:
        script = self.home / "global/bin/node"
        script.write_bytes(os.fsencode(_NODE_PATH_ANSWER.format(node=shlex.quote(str(self.programs.node)))))
        script.chmod(0o755)

    def _install_node(self) -> Path:
        """Where setup-node finds it, and so downloads none."""
        programs, machine = self.programs, platform.machine()
        architecture = _NODE_ARCHITECTURES.get(machine, machine)
        version = self.home / "work/tool_cache/node" / programs.node_version
        folder = version / architecture / "bin"
        folder.mkdir(parents=True)
        (version / f"{architecture}.complete").touch()
        links = {"node": programs.node}
        if programs.npm:
            links |= {"npm": programs.npm, "npx": programs.npm.with_name("npx-cli.js")}
        for name, target in links.items():
            (folder / name).symlink_to(target)
        return folder

    def _variables(self, addresses: Addresses, node_folder: Path) -> dict[str, str]:
        variables = minimal_variables(self.home)
        proxies = dict.fromkeys(("http_proxy", "https_proxy"), addresses.proxy)
        proxies["no_proxy"] = "127.0.0.1,localhost,0.0.0.0,::1"
        return {
            **variables,
            **proxies,
            **{name.upper(): value for name, value in proxies.items()},
            "PATH": f"{self.home}/global/bin:{node_folder}:{variables['PATH']}",
            "TMPDIR": str(self.home / "tmp"),
            "DOLLAR": "$",
            "ACT_DISABLE_VERSION_CHECK": "1",
            "DOCKER_HOST": f"unix://{self.home}/no-docker",
            "GIT_CONFIG_NOSYSTEM": "1",
            "npm_config_registry": addresses.registry,
            "npm_config_replace_registry_host": "always",
            "npm_config_cache": str(self.packages),
            "npm_config_prefix": str(self.home / "global"),
            "npm_config_prefer_offline": "true",
            **dict.fromkeys(("npm_config_audit", "npm_config_fund", "npm_config_update_notifier"), "false"),
        }
