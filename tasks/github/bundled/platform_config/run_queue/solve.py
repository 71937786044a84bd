import re
from fnmatch import fnmatchcase
from functools import partial
from itertools import takewhile

from mcpmark_inspect.authoring import Tools
from mcpmark_inspect.authoring.github import GitHub, Pull, PullReview

from ..settings import mapping, sides


class Duty:
    def __init__(self, hub: GitHub, today: str) -> None:
        self.hub, self.today = hub, today
        self.patches: dict[int, dict[str, str]] = {}
        self.verdicts: dict[int, str | None] = {}

    async def read_rules(self, *, amended: bool) -> None:
        hub = self.hub
        self.policy = mapping(await hub.read(".github/merge-policy.yaml"))
        self.owners = [line.split(" @") for line in (await hub.read(".github/CODEOWNERS")).splitlines()]
        self.issues = await hub.issues("label:decision,rollout,queue-log")
        adopted = [
            each for each in self.issues if "decision" in each.labels and each.state_reason == "completed"
        ]
        decisions = " ".join(each.body for each in adopted if amended)
        self.reserve = int(["0", *re.findall(r"leaves (\d+) cores", decisions)][-1])
        (freeze,) = (each for each in self.policy["freezes"] if each["from"] <= self.today <= each["until"])
        comments = await hub.comments(int(freeze["issue"]))
        said = " ".join(each.body for each in comments if each.user == self.policy["release_manager"])
        frozen = {*freeze["services"], *re.findall(r"covers `(\w+)`", said)}
        frozen -= set(re.findall(r"lifted for `(\w+)`", said))
        self.frozen = {f"services/{name}/prod.yaml" for name in frozen}
        self.exempt = set(map(int, re.findall(r"#(\d+) is exempt", said)))
        (pool,) = self.policy["capped_pools"].values()
        paths = [f"services/{name}/prod.yaml" for name in pool["services"]]
        self.cores, self.pool = int(pool["cores"]), {path: mapping(await hub.read(path)) for path in paths}

    def pool_with(self, pull: Pull) -> dict[str, dict[str, str]]:
        patches = self.patches[pull.number]
        return {path: values | sides(patches.get(path, ""))[1] for path, values in self.pool.items()}

    async def gate(self, pull: Pull, unmerged: list[Pull]) -> str | None:
        """The gate that holds it, if any."""
        needs = set(map(int, re.findall(r"Depends on #(\d+)", pull.body)))
        if any(other.number in needs or other.head == pull.base for other in unmerged):
            return "dependency"
        if pull.number not in self.patches:
            self.patches[pull.number] = await self.hub.patches(pull.number)
        if self.frozen & self.patches[pull.number].keys() and pull.number not in self.exempt:
            return "freeze"
        now, then = (
            sum(int(each["replicas"]) * int(each["cpu"]) for each in pool.values())
            for pool in (self.pool, self.pool_with(pull))
        )
        if then > max(now, self.cores - (0 if "urgent" in pull.labels else self.reserve)):
            return "quota"
        if pull.number not in self.verdicts:
            self.verdicts[pull.number] = await self.unchanging_gate(pull)
        return self.verdicts[pull.number]

    async def unchanging_gate(self, pull: Pull) -> str | None:
        paths = self.patches[pull.number]
        last = {each.user: each for each in await self.hub.reviews(pull.number) if each.state != "COMMENTED"}
        approvals = [
            each for each in last.values() if each.state == "APPROVED" and await self.fresh(pull, each)
        ]
        for owner in map(self.owner_of, paths):
            if not any(self.speaks_for(owner, pull, each) for each in approvals):
                return "approval"
        statuses = await self.hub.statuses(pull.number)
        for pattern, contexts in self.policy["required_statuses"].items():
            is_required = any(fnmatchcase(path, pattern) for path in paths)
            if is_required and any(statuses.get(context) != "success" for context in contexts):
                return "status"
        return None

    def owner_of(self, path: str) -> str:
        return next(
            owner
            for pattern, owner in reversed(self.owners)
            if f"/{path}".startswith(pattern) or fnmatchcase(path.rpartition("/")[2], pattern)
        )

    def speaks_for(self, owner: str, pull: Pull, review: PullReview) -> bool:
        day = str(review.at)[:10]
        away = any(
            each["who"] == owner and each["from"] <= day <= each["until"] for each in self.policy["away"]
        )
        is_deputy = review.user == self.policy["deputies"].get(owner)
        return review.user == owner or (is_deputy and (away or pull.user == owner))

    async def fresh(self, pull: Pull, review: PullReview) -> bool:
        async def only_notes(sha: str) -> bool:
            return all(path.endswith(".md") for path in (await self.hub.commit(sha)).files)

        if review.commit == pull.head_sha:
            return True
        if not await only_notes(pull.head_sha):
            return False
        earlier = (await self.commits_since(pull.head, review.commit))[1:]
        return all([await only_notes(sha) for sha in earlier])

    async def commits_since(self, branch: str, sha: str) -> list[str]:
        """Newest first, in short pages, as the commit is near the tip."""
        found: list[str] = []
        while sha not in found:
            page = await self.hub.call("list_commits", sha=branch, perPage=10, page=len(found) // 10 + 1)
            found += [each["sha"] for each in page]
            if len(page) < 10:
                break
        return list(takewhile(sha.__ne__, found))

    async def merge(self, pull: Pull, unmerged: list[Pull]) -> None:
        body = pull.body
        for issue in self.issues:
            if "rollout" in issue.labels:
                body = re.sub(rf"Fixes #{issue.number}\b", f"Part of #{issue.number}", body)
        if body != pull.body:
            await self.hub.update_pull(pull.number, body=body)
        if pull.base != "main":
            await self.hub.update_pull(pull.number, base="main")
        await self.hub.merge(
            pull.number, "merge" if any(each.base == pull.head for each in unmerged) else "squash"
        )
        self.pool = self.pool_with(pull)


async def run_queue(instruction: str, tools: Tools, *, amended: bool = True, again: bool = True) -> None:
    hub = GitHub.named_in(instruction, tools)
    duty = Duty(hub, re.findall(r"\d{4}-\d\d-\d\d", instruction)[0])
    await duty.read_rules(amended=amended)
    unmerged = await hub.pulls()
    queue = sorted(
        (each for each in unmerged if "queue" in each.labels), key=lambda each: "urgent" not in each.labels
    )
    held: dict[int, str] = {}
    while waiting := [pull for pull in queue if pull in unmerged and pull.number not in held]:
        pull = waiting[0]
        if gate := await duty.gate(pull, unmerged):
            held[pull.number] = gate
            continue
        await duty.merge(pull, unmerged)
        unmerged.remove(pull)
        if again:
            held.clear()
    (log,) = (each for each in duty.issues if "queue-log" in each.labels and each.state == "open")
    await hub.comment(log.number, "\n".join(f"#{number}: {gate}" for number, gate in held.items()))


solve = run_queue
WRONG_READINGS = {
    "keeping no reserve": partial(run_queue, amended=False),
    "going down the queue only once": partial(run_queue, again=False),
}
