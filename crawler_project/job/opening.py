"""Which job a command gets, and which earlier run it is compared with."""

from pathlib import Path

from scrapy.settings import BaseSettings

from crawler_project.store import folders, resume
from crawler_project.store.identity import Identity, digest
from crawler_project.store.limits import Limits


def automatic_folder(spider: str, identity: Identity, settings: BaseSettings) -> Path:
    """The folder of the job that this command left unfinished, or else a new one."""
    uris = map(str, settings.getdict("FEEDS"))
    feeds = sorted(uri if ":" in uri else str(Path(uri).absolute()) for uri in uris)
    earlier, new = folders.automatic_folders(spider, digest(identity.command, feeds))
    for folder in earlier:
        is_over = False
        with folders.peek(folder) as store:
            if store and not identity.is_user_of(store):
                continue
            if store and store.is_finished:
                is_over = not resume.was_cut_short(store, Limits.from_settings(settings))
        if settings.getbool("JOB_FRESH"):
            folders.lock(folder).release()  # Starting over is refused while the job is running.
            return new
        return new if is_over else folder
    return new


def run_before(spider: str, identity: Identity, own: Path) -> Path | None:
    """The store of the newest finished job with this spider, these arguments and this user."""
    for folder in folders.newest_first(folders.folder_prefix(spider)):
        with folders.peek(folder) as store:
            if folder != own and store and store.is_finished and identity.owns(store):
                return store.path
    return None
