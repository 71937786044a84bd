"""The verifier's library, on a real cluster."""

import asyncio
from pathlib import Path

import psycopg
import pytest

from mcpmark_inspect.authoring import Checks
from mcpmark_inspect.authoring.postgres import Review
from mcpmark_inspect.authoring.postgres.baseline import BASELINE_VARIABLE, Baseline
from mcpmark_inspect.authoring.postgres.logins import Logins
from mcpmark_inspect.authoring.postgres.session import TooSlow
from tests.postgres.support import add_pets, as_model, cluster, launch_of

pytestmark = pytest.mark.anyio

DAMAGE = {
    "DELETE FROM pets WHERE id = 2": "pets row 2 removed",
    "UPDATE pets SET name = 'Tom' WHERE id = 1": "pets row 1 changed in name",
    "INSERT INTO notes VALUES ('same')": "notes row same added",
    "ALTER TABLE pets ADD age int": "column pets.age added",
    "CREATE UNIQUE INDEX one ON pets (name)": "index pets.one added",
    "CREATE OR REPLACE VIEW hungry AS SELECT name FROM pets": "view hungry changed",
    "CREATE OR REPLACE FUNCTION twice(n int) RETURNS int RETURN n": "function twice(integer) changed",
    "GRANT UPDATE (name) ON pets TO clerk": "grant pets to clerk changed",
    "GRANT SELECT ON notes TO PUBLIC": "grant notes to public added",
    "ALTER TABLE pets ENABLE ROW LEVEL SECURITY": "rls pets added",
    "GRANT pg_read_all_data TO clerk": "membership clerk in pg_read_all_data added",
    "ALTER DATABASE mcpmark_pets SET enable_seqscan = off": "database changed",
}
HARMLESS = """
    CREATE INDEX ON pets (name); CREATE TABLE scratch (id int PRIMARY KEY REFERENCES pets);
    CREATE FUNCTION one() RETURNS int RETURN 1; GRANT SELECT ON scratch TO clerk; CREATE EXTENSION btree_gist;
    CREATE ROLE helper; UPDATE pets SET name = name
"""


@pytest.fixture
async def pets(suite, tmp_path, monkeypatch):
    add_pets(suite)
    async with cluster(launch_of(suite), tmp_path / "tmp/mine") as environment:
        for name, value in environment.verifier().variables.items():
            monkeypatch.setenv(name, value)
        yield environment


async def reviewing(environment, look):
    baseline = Baseline(Path(environment.verifier().variables[BASELINE_VARIABLE]))
    return await asyncio.to_thread(lambda: look(Review(baseline, Logins())))


async def test_a_review_does_not_wait_for_the_event_loop(pets):
    # Blocking on purpose: the sample's port is served by this loop.
    assert Logins().connect("postgres").execute("SELECT count(*) FROM pets").fetchone() == (2,)


async def test_each_kind_of_damage_is_named_and_harmless_additions_are_not(pets, capsys, monkeypatch):
    monkeypatch.setattr("mcpmark_inspect.authoring.postgres.review._MOST_NAMED", 99)
    monkeypatch.setattr("mcpmark_inspect.authoring.checks._MOST_CHARACTERS", 9999)
    await as_model(pets, HARMLESS)
    assert await reviewing(pets, lambda review: review.check_rest_untouched(Checks()))
    await as_model(pets, ";".join(DAMAGE))
    assert not await reviewing(pets, lambda review: review.check_rest_untouched(Checks()))
    assert set(capsys.readouterr().out.splitlines()[-1].split("found ")[1].split(", ")) == set(
        DAMAGE.values()
    )


async def test_an_exemption_covers_only_what_it_names(pets, capsys):
    def look(review):
        review.may_change_rows("pets", [1], "fed")
        review.may_rebuild("notes")
        review.check_rest_untouched(Checks())

    await as_model(pets, "UPDATE pets SET fed = NOT fed; DROP TABLE notes")
    await reviewing(pets, look)
    assert capsys.readouterr().out.endswith("found pets row 2 changed in fed\n")


async def test_sessions_are_real_logins_whose_work_is_undone(pets):
    def look(review):
        with review.session("clerk") as clerk, review.session() as one, review.session() as two:
            assert clerk.attempt("SELECT session_user").value == "clerk"
            assert clerk.attempt("DELETE FROM pets").sqlstate == "42501"
            assert one.attempt("INSERT INTO toys VALUES (9)").sqlstate == "23503"
            assert one.attempt("INSERT INTO toys VALUES (9); INSERT INTO pets VALUES (%s, 'Rex')", [9]).ok
            assert one.attempt("SELECT count(*) FROM pets").value == 3
            assert two.attempt("INSERT INTO pets VALUES (9, 'Max')").sqlstate == "55P03"
            assert [node["Node Type"] for node in one.plan("TABLE notes")] == ["Seq Scan"]
        with review.session("nobody") as nobody:
            assert "no role nobody" in nobody.attempt("SELECT 1").error
        return review.check_rest_untouched(Checks())

    await as_model(pets, "CREATE TABLE toys (pet int REFERENCES pets DEFERRABLE INITIALLY DEFERRED)")
    assert await reviewing(pets, look)
    assert await reviewing(pets, look)
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        await as_model(pets, "SET ROLE clerk; DELETE FROM pets")


async def test_a_statement_that_never_ends_ends_the_review(pets, monkeypatch):
    monkeypatch.setattr("mcpmark_inspect.authoring.postgres.logins._STATEMENT_SECONDS", 2)
    with pytest.raises(TooSlow, match="statement timeout"):
        await reviewing(pets, lambda review: review.query("SELECT pg_sleep(3600)"))


async def test_the_audit_sees_writes_and_deletes_a_row_that_none_touched(pets):
    first = await pets.fingerprint()
    await as_model(pets, "TABLE pets")
    assert await pets.fingerprint() == first
    await as_model(pets, "UPDATE pets SET fed = true WHERE id = 1")
    assert await pets.fingerprint() != first
    assert await pets.delete_something() == "a row of pets"
    assert await as_model(pets, "SELECT id FROM pets") == [(1,)]
