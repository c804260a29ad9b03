"""Where each URL leads in the copy. A saved file gives way to a redirect only if it seems to have moved."""

from collections import defaultdict

from crawler_project.mirror.catalogue import Catalogue
from crawler_project.mirror.references import Role
from crawler_project.urls.gates import leads_to_gate

_MAX_REDIRECTS = 20


def is_page(path: str) -> bool:
    return path.lower().endswith((".html", ".htm", ".xhtml"))


def destinations(catalogue: Catalogue) -> tuple[dict[str, str], list[str]]:
    """The path that each key leads to, and the keys that keep their own file though they redirect."""
    files = catalogue.files()
    steps = _steps(catalogue.redirects(), files)
    moves = {key: target for key, target in steps.items() if key in files}
    sources = defaultdict(set)
    for key, target in moves.items():
        sources[files[target]].add(files[key])
    kept = [
        key
        for key, target in moves.items()
        if is_page(files[target])
        and (len(sources[files[target]]) > 1 or not is_page(files[key]) or _stands_in(catalogue, key, target))
    ]
    for key in kept:
        del steps[key]
    paths = files.copy()
    for key, target in steps.items():
        for _ in range(_MAX_REDIRECTS):
            target = steps.get(target, target)
        paths[key] = files[target]
    return paths, kept


def _steps(redirects: dict[str, str], files: dict[str, str]) -> dict[str, str]:
    """For each redirect, the first other file that is saved along its way."""
    steps = {}
    for key, target in redirects.items():
        for _ in range(_MAX_REDIRECTS):
            if target in files:
                break
            target = redirects.get(target, target)
        if target in files and files[target] != files.get(key):
            steps[key] = target
    return steps


def _stands_in(catalogue: Catalogue, key: str, target: str) -> bool:
    """Is `target` a login or a notice? When the seed redirects to one, no other page is asked."""

    def links(page: str) -> int:
        entry = catalogue.entry(page)
        references = catalogue.original(page).references if entry and entry.is_rewritten else []
        return sum(found.role == Role.LINK for found in references)

    return leads_to_gate(key, target) or 2 * links(target) < links(key)
