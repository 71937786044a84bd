"""Slack's and Linear's tasks: what a message, a comment or a name may hold beside the answer."""

import re

import pytest

from checks.verdicts.support import adding, failures

POST, COMMENT = "conversations_add_message", "linear_createComment"
UPDATE = "linear_createProjectUpdate"


def other_code(world):
    return next(code for code in world.part("slack").secrets if code != world.plot.code)


def in_time(world):
    return next(issue["identifier"] for issue, work in world.plot.counted if work.due_in >= 0)


def outsider(world):
    return next(one for one in world.company.staff() if one not in world.plot.people)


def approved_prices(world):
    return " + ".join(f"${one.price:,}" for one in world.plot.requests if one.mark == "white_check_mark")


WRONG = {
    "most of another code": (
        ("door_code", POST, "text", adding(lambda world: f" Before, it was {other_code(world)[:-1]}.")),
        "the code",
    ),
    "another door": (
        ("door_code", POST, "text", lambda _, world: f"The {world.plot.other_doors[0]}: {world.plot.code}"),
        "the code",
    ),
    "one more who waits": (
        (
            "interviewer_pool",
            POST,
            "text",
            lambda text, world: f"{world.plot.placed[0].name} waits too.\n\n{text}",
        ),
        "others in the reply",
    ),
    "a hint for the contractor": (
        ("answer_questions", POST, "text", lambda text, _: re.sub("Please.+", r"\g<0> It is Dutch.", text)),
        "the reply about",
    ),
    "euros": (
        ("purchase_marks", POST, "text", lambda text, _: text.replace("$", "€")),
        "the answer's Total",
    ),
    "subscribers": (
        ("repeat_complaint", COMMENT, "subscriberIds", lambda _, world: [world.plot.cause["creatorId"]]),
        "everything else",
    ),
    "a made-up quote": (
        ("repeat_complaint", COMMENT, "quotedText", lambda *_: "They will cancel their contract"),
        "everything else",
    ),
    "one more overdue issue": (
        ("project_report", UPDATE, "body", lambda body, world: f"{in_time(world)} is overdue too.\n\n{body}"),
        "other issues in the update",
    ),
    "a label in backticks": (
        ("plan_to_issues", "linear_createTeamLabel", "name", lambda name, _: f"`{name}`"),
        "new labels called",
    ),
    "a flattened log": (
        ("pasted_key", "linear_updateComment", "body", lambda body, _: " ".join(body.split())),
        "the comment with a note",
    ),
    "most of the key": (
        ("pasted_key", "linear_createIssue", "description", adding(lambda world: f"\n{world.plot.key[:-2]}")),
        "everything else",
    ),
    "points for an outsider": (
        ("trim_cycle", COMMENT, "body", adding(lambda world: f"\n{outsider(world).name}: 9")),
        "lines for other people",
    ),
}
RIGHT = {
    "a word on later changes": ("door_code", POST, "text", adding(lambda _: " It may be changed later.")),
    "the sum shown": ("purchase_marks", POST, "text", adding(lambda world: f" ({approved_prices(world)})")),
    "a referral by mention": (
        "answer_questions",
        POST,
        "text",
        lambda text, world: text.replace(
            world.plot.contact.name, world.part("slack").builder.mention(world.plot.contact)
        ),
    ),
    "a remark on the variable": (
        "pasted_key",
        "linear_createIssue",
        "description",
        lambda text, world: text.replace(world.plot.variable, f"`{world.plot.variable}` (live)"),
    ),
    "a true quote": ("repeat_complaint", COMMENT, "quotedText", lambda *_: "One possible reason"),
}


@pytest.mark.parametrize("name", WRONG)
def test_wrong_work_fails(name):
    (task, tool, field, change), check = WRONG[name]
    first, *others = failures(task, (tool, field), change)
    assert first.startswith(check)
    assert not others or name == "a label in backticks"


@pytest.mark.parametrize("name", RIGHT)
def test_right_work_passes(name):
    task, tool, field, change = RIGHT[name]
    assert not failures(task, (tool, field), change)
