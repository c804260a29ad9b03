"""Telling that a PDF or Word file and a page, or two such files, give the same scheme of the same unit."""

from posixpath import splitext

from crawler_project.store.store import Store
from crawler_project.unitguide.checks import plain_code
from crawler_project.unitguide.guide import Guide
from crawler_project.unitguide.tasks import amount


def is_repeat(store: Store, guide: Guide, url: str, referrer: str, *, is_document: bool) -> bool:
    """Compare a guide with those that the job has given, and remember it if it is new.

    Many units have the same weights, so the two must also share a code or a file name, or one must link
    to the other. Two web pages are never repeats: they may be two offerings.
    """
    unit = guide.unit
    weights = sorted(float(amount(task) or 0) for task in guide.tasks)
    facts = [plain_code(unit.code), unit.year[:4], unit.session.lower()]
    own_names = [f"scheme {weights} {name}" for name in (facts[0], _without_extension(url)) if name]
    for name in (*own_names, f"scheme {weights} {_without_extension(referrer)}"):
        if given := store.get(name):
            other_url, other_is_document, *other_facts = given
            agree = all(a == b or not (a and b) for a, b in zip(facts, other_facts, strict=True))
            if agree and other_url != url and (is_document or other_is_document):
                return True
    for name in own_names:
        store.set(name, [url, is_document, *facts])
    return False


def _without_extension(url: str) -> str:
    return url if "?" in url else splitext(url)[0]
