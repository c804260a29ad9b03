"""Links that their markup gives away as acting. `urls.actions` has the signs in the URL itself."""

from dataclasses import dataclass, field

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler_project.urls.actions import PLAIN_VERBS, words_of

_METHODS = ("data-method", "data-turbo-method", "data-ajax-method")
_CONFIRMATIONS = (
    "a:is([data-confirm], [data-turbo-confirm], [data-ajax-confirm], [hx-confirm], [onclick*=confirm i])"
)
_OTHER_METHOD = (
    f"a:is({', '.join(f'[{name}]:not([{name}=get i])' for name in _METHODS)},"
    " [hx-post], [hx-put], [hx-patch], [hx-delete])"
)
_LONGEST_LABEL = 40


@dataclass(frozen=True, slots=True)
class ActionLinks:
    #: To ask for these is to act.
    acting: list[str] = field(default_factory=list)
    #: A click sends these as POST or DELETE. A plain link to the same URL is an ordinary page.
    submitted: list[str] = field(default_factory=list)

    def __contains__(self, url: str) -> bool:
        return url in self.acting or url in self.submitted


def may_mark_actions(html: str) -> bool:
    """A quick look that spares most pages the selectors."""
    return any(sign in html for sign in ("onfirm", "-method", " hx-"))


def action_links(tree: LexborHTMLParser, *, by_label: bool) -> ActionLinks:
    """The hrefs as written. Labels only count behind a login: "Delete" may be a page of a manual."""
    submitted = tree.css(_OTHER_METHOD)
    acting = tree.css(_CONFIRMATIONS)
    if by_label:
        acting += [link for link in tree.css("a[href]") if _has_acting_label(link)]
    taken = {link.mem_id for link in submitted}
    return ActionLinks(_hrefs([link for link in acting if link.mem_id not in taken]), _hrefs(submitted))


def _has_acting_label(link: LexborNode) -> bool:
    label = link.text().strip() or link.attrs.sget("aria-label") or link.attrs.sget("title")
    if not label and (image := link.css_first("img")):
        label = image.attrs.sget("alt")
    words = words_of(label) if len(label) <= _LONGEST_LABEL else ()
    if words[:2] == ("move", "to"):
        words = words[2:]
    return 0 < len(words) <= 2 and words[0] in PLAIN_VERBS and not words[-1].startswith("filter")


def _hrefs(links: list[LexborNode]) -> list[str]:
    # A bare fragment would be taken for the page itself.
    return [href for link in links if (href := link.attrs.sget("href")).partition("#")[0].strip()]
