"""Soft 404s: pages that say "not found" under the status 200."""

import re

from crawler_project.lazy_regex import lazy_regex

_NOT_FOUND = (
    r"(?:not|n't|n’t|cannot) (?:be )?found|do(?:es)? ?(?:not|n't|n’t) exist|no longer (?:exists|available)"
    r"|nicht gefunden|existiert nicht|introuvable|non trouvée?|n['’]existe pas|no encontrad[ao]|no existe"
    r"|não encontrad[ao]|non trovat[ao]|niet gevonden|nie znaleziono|не найден[ао]?"
    r"|見つかりません|不存在|未找到"
)
_APOLOGY = r"(?:(?:sorry|oops|whoops|error|http|404|410)\W*)*"
#: All of a title, less the site's name.
_TITLE = lazy_regex(
    rf"{_APOLOGY}(?:(?:\S+ ){{0,4}}\w{{0,6}}?(?:{_NOT_FOUND})|nothing found|no such \w+)\W*"
    r"|(?:error )?404(?: error)?",
    re.IGNORECASE,
)
_SENTENCE = lazy_regex(
    rf"^{_APOLOGY}(?:(?:[^\s:]+ ){{0,8}}\w{{0,6}}?(?:{_NOT_FOUND})(?: on this \w+)?(?:\W*$|[.!])"
    r"|no such \w|nothing (?:was )?found|(?:we )?(?:could|can) ?(?:not|n't|n’t|'t|’t) find"
    r"|(?:there is )?no \w+ (?:with (?:the )?(?:id|number) )?#?\d+\.?$)",
    re.IGNORECASE | re.MULTILINE,
)
#: A quick search spares most titles the slow match.
_SIGN = re.compile(f"{_NOT_FOUND}|nothing found|no such|404")
_TITLE_PARTS = re.compile(r" [-–—|·:»]+ ")
#: Without such a title, a longer page only mentions that something was not found.
_LONGEST_NOTICE = 300
#: Menus have short lines. A page with more than a notice in longer ones is about its title.
_LONGEST_MENU_LINE = 100


def says_not_found(title: str, text: str) -> bool:
    title = title[:_LONGEST_NOTICE].lower()
    if _SIGN.search(title) and any(map(_TITLE.fullmatch, _TITLE_PARTS.split(title))):
        prose = (len(line) for line in text.split("\n") if len(line) > _LONGEST_MENU_LINE)
        return sum(prose) <= _LONGEST_NOTICE
    return len(text) <= _LONGEST_NOTICE and _SENTENCE.search(text) is not None
