"""One sample's browser, its proxy, and the place where it works."""

import json
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

import anyio.to_thread

from mcpmark_inspect.confinement import Confinement, Jail, confinement_of
from mcpmark_inspect.errors import HarnessFault
from mcpmark_inspect.services.base import Environment, Invocation
from mcpmark_inspect.services.launch import Launch
from mcpmark_inspect.services.playwright import server
from mcpmark_inspect.services.playwright.local_site import LocalSite
from mcpmark_inspect.services.playwright.place import Place
from mcpmark_inspect.services.playwright.proxy import proxying
from mcpmark_inspect.services.playwright.states import read_state
from mcpmark_inspect.services.playwright.web import Web
from mcpmark_inspect.services.playwright.webarena.container import ContainerSite
from mcpmark_inspect.services.playwright.webarena.running import RunningSite
from mcpmark_inspect.services.playwright.webarena.sites import site_of
from mcpmark_inspect.services.ports import require_listener
from mcpmark_inspect.toolchain.chromium import require_chromium

POWERFUL_TOOLS = ("browser_run_code", "browser_install")
"""The first runs the model's code in the server's process. The second downloads and unpacks a program."""
_MOST_FAULT_BYTES = 3000


def server_confinement(launch: Launch) -> Confinement:
    """What a user's own server needs of the machine is not known, so no jail is built for it."""
    confinement = confinement_of(launch)
    return Confinement.MISSING if launch.server and confinement is Confinement.JAIL else confinement


class PlaywrightEnvironment(Environment):
    place: Place

    def __init__(self, launch: Launch, folder: Path) -> None:
        super().__init__(launch, folder)
        self._resources = AsyncExitStack()
        self._config = folder / "server.json"
        self._faults = folder / "browser-faults"
        self._home: Path | None = None

    async def start(self) -> None:
        await anyio.to_thread.run_sync(self._prepare)
        if not self._confinement.allows_code:
            self.withheld_tools.update(POWERFUL_TOOLS)
        await self.place.open(self._resources)
        self.proxy = await self._resources.enter_async_context(proxying(self.place.route))
        self.secrets.append(self.proxy.secret)

    def server(self) -> Invocation:
        variables = {"MCPMARK_BROWSER_FAULTS": str(self._faults)}
        if isinstance(self.place, LocalSite):
            variables["MCPMARK_SITE_IS_LOCAL"] = "1"
        return Invocation(server.server_arguments(self._config), variables)

    def confine(self, command: list[str], home: Path) -> list[str]:
        self._home = home
        jailed = self._confinement is Confinement.JAIL
        options = server.launch_options(self._chromium, self.proxy, home, jailed=jailed)
        server.write_config(self._config, options, home, is_site_local=isinstance(self.place, LocalSite))
        if not jailed:
            return command
        jail = Jail(
            self.folder / "jail",
            readable=[*self._installations, self._config],
            writable=[home, self._faults],
            hidden=[Path(self.launch.root)],
            ports=[self.proxy.port],
        )
        self._resources.push_async_exit(jail)
        return jail.wrap(command, cwd=home)

    def verifier(self) -> Invocation:
        variables = self.place.verifier_variables()
        if self.launch.seed is not None:
            return Invocation(variables=variables)
        options = server.launch_options(self._chromium, self.proxy, self.folder, jailed=False)
        variables["MCPMARK_BROWSER_LAUNCH"] = json.dumps(options)
        return Invocation(variables=variables, shim=Path(__file__).with_name("shim.py"))

    def placeholders(self) -> dict[str, str]:
        return {"url": self.place.url, "config": str(self._config)}

    async def fingerprint(self) -> object | None:
        return await anyio.to_thread.run_sync(self.place.fingerprint)

    async def delete_something(self) -> str:
        return await anyio.to_thread.run_sync(self.place.delete_something)

    async def probe(self) -> None:
        await anyio.to_thread.run_sync(self.place.probe)
        if isinstance(self.place, LocalSite):
            await require_listener(self.place.port, "site")
        if self.place.missed_a_request:
            raise HarnessFault(f"For a time, the site at {self.place.url} could not be reached.")
        await require_listener(self.proxy.port, "proxy")
        await anyio.to_thread.run_sync(self._probe_browser)

    async def stop(self) -> None:
        try:
            if self._home is not None:
                await anyio.to_thread.run_sync(server.end_browsers, self._home)
        finally:
            await self._resources.aclose()

    def _prepare(self) -> None:
        self.place = self._place(read_state(Path(self.launch.state)))
        self._confinement = server_confinement(self.launch)
        chromium = require_chromium(server.SERVER)
        self._chromium = chromium.path.resolve()
        self.departures.append(f"The browser is {self._chromium.name} {chromium.version}.")
        if self._confinement is Confinement.JAIL:
            self._installations = server.installations(self._chromium)
        self._faults.touch()

    def _probe_browser(self) -> None:
        with self._faults.open("rb") as file:
            if faults := file.read(_MOST_FAULT_BYTES).decode(errors="replace").strip():
                raise HarnessFault(faults)

    def _place(self, state: dict[str, Any]) -> Place:
        if state["kind"] == "site":
            return LocalSite(state, self.private)
        if state["kind"] == "web":
            return Web()
        site = site_of(state["site"])
        if url := site.running_at():
            return RunningSite(site, url)
        return ContainerSite(site, self.departures)
