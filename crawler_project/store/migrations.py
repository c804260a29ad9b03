"""The store's formats. `schema/N.sql` turns format N - 1 into format N, and a new store takes every step."""

import sqlite3
from importlib.resources import files

FORMAT_VERSION = 2
APPLICATION_ID = int.from_bytes(b"CRWL")


def migrate(connection: sqlite3.Connection, version: int) -> None:
    """Bring a store of format `version` up to date, in one transaction: a kill leaves it as it was."""
    if not version:
        connection.executescript("PRAGMA page_size = 8192; PRAGMA journal_mode = WAL")
    schema = files(__package__).joinpath("schema")
    steps = [schema.joinpath(f"{step}.sql").read_text() for step in range(version + 1, FORMAT_VERSION + 1)]
    connection.executescript(
        f"PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE; {''.join(steps)}"
        f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
    )
