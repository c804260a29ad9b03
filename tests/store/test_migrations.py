import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from crawler_project.store.identity import Identity
from crawler_project.store.migrations import FORMAT_VERSION, migrate
from crawler_project.store.store import Store

FORMAT_1 = Path(__file__).parents[1] / "job/format_1.sql"


@pytest.fixture
def old(tmp_path):
    with closing(sqlite3.connect(tmp_path / "job.sqlite")) as connection:
        connection.executescript(FORMAT_1.read_text())
        yield connection


def test_a_reader_leaves_an_older_format_as_it_is(tmp_path, old):
    before = (tmp_path / "job.sqlite").read_bytes()
    with closing(Store.open(tmp_path)) as store:
        assert (store.rows.count(), store.snapshots.any()) == (2, False)
    assert (tmp_path / "job.sqlite").read_bytes() == before


@pytest.mark.parametrize("steps", range(1, 400, 40))
def test_a_migration_that_is_broken_off_at_any_point_changes_nothing(tmp_path, old, steps):
    before = list(old.iterdump())
    with closing(sqlite3.connect(tmp_path / "job.sqlite")) as connection:
        countdown = iter(range(steps))
        connection.set_progress_handler(lambda: next(countdown, None) is None, 1)
        with pytest.raises(sqlite3.OperationalError):
            migrate(connection, 1)
    assert list(old.iterdump()) == before
    with closing(Store.open(tmp_path, "write")) as store:
        assert (store.value("PRAGMA user_version"), store.rows.count()) == (FORMAT_VERSION, 2)


def test_a_job_that_skipped_a_logout_link_was_logged_in(tmp_path, old):
    with old:
        old.execute("UPDATE urls SET state = 'skipped', reason = 'logout' WHERE id = 3")
    for access in ("peek", "write"):
        with closing(Store.open(tmp_path, access)) as store:
            assert [Identity("", user).is_user_of(store) for user in (None, "ada")] == [False, True]


@pytest.mark.parametrize(
    ("error", "fault"),
    [
        ("robots.txt could not be read: HTTP 500", "robots"),
        ("robots.txt could not be read: refused", "other"),
    ],
)
def test_a_failure_in_words_gets_its_code(tmp_path, old, error, fault):
    with old:
        old.execute("UPDATE urls SET state = 'failed', error = ? WHERE id = 3", (error,))
    with closing(Store.open(tmp_path)) as store:
        assert store.value("SELECT fault FROM urls WHERE id = 3") == fault
