"""What makes two commands the same job."""

import hashlib
from dataclasses import dataclass

import orjson

from crawler_project.refusal import WrongArguments
from crawler_project.store.store import Store


def digest(*parts: object) -> str:
    return hashlib.sha256(orjson.dumps(parts, default=str, option=orjson.OPT_SORT_KEYS)).hexdigest()


@dataclass(frozen=True, slots=True)
class Identity:
    #: A digest of the spider and its arguments.
    command: str
    #: None if nobody is logged in, else a digest of the user's name, or "" if that cannot be told.
    user: str | None = None

    def owns(self, store: Store) -> bool:
        return store.get("identity") == self.command and self.is_user_of(store)

    def is_user_of(self, store: Store) -> bool:
        # A job of format 1 does not say. Only a crawl that was logged in skipped a link for logging out.
        user = store.get("user", False)
        if user is False:
            user = "" if store.tallies.has_skipped("logout") else self.user
        users = {self.user, user}
        return len(users) == 1 or ("" in users and None not in users)

    def check(self, store: Store) -> None:
        """Refuse a store that holds another job."""
        if store.get("identity") is None or self.owns(store):
            return
        other = "another login, or none"
        if store.get("identity") != self.command:
            other = "other arguments" + (f" ({store.get('command')})" if store.get("command") else "")
        raise WrongArguments(
            f"JOBDIR {store.folder} holds a job with {other}. "
            "Choose another JOBDIR, or replace that job with -a fresh=1."
        )

    def record(self, store: Store) -> None:
        store.set("identity", self.command)
        store.set("user", self.user or store.get("user") or self.user)
