"""The gist of an answer: enough to tell whether two URLs got the same one."""

import re
from functools import cached_property
from typing import Self
from urllib.parse import unquote

from crawler_project.content.extraction import Extraction
from crawler_project.job.visit import Visit
from crawler_project.store.states import Kind, Reason
from crawler_project.urls.gates import is_gate, leads_to_gate

_CHALLENGE = r"captcha|(?:are you|you are) (?:a )?human|not a robot|checking your browser|just a moment"
_GATE_TEXT = re.compile(
    rf"{_CHALLENGE}|access denied"
    r"|unusual traffic|too many requests|been blocked|maintenance|temporarily unavailable|be (?:right )?back"
    r"|session (?:has )?expired|(?:please|must) (?:log|sign) ?in|wartung|mantenimiento"
)
_MESSAGE_TYPE = re.compile(r"application/(problem\+)?json|text/plain", re.IGNORECASE)
_LOGOUT = re.compile(r"(?:log|sign) ?(?:out|off)\b|abmelden|déconnexion|cerrar sesión")
#: A page with more text is about its subject, and no notice.
_LONGEST_NOTICE = 1500
_DIGITS = re.compile(r"\d+")
_PUNCTUATION = ".,:;!?()'\"“”"
#: A time, or the long number of a request.
_REFERENCE = re.compile(r"\d\d:\d\d:\d\d|\b(?=[a-f-]*\d)[\da-f-]{12,}")
_LEAST_LIKENESS = 0.85


class Gist:
    def __init__(
        self,
        url: str,
        status: int,
        target: str | None = None,
        page: Extraction | None = None,
        title: str = "",
        *,
        is_message: bool = False,
    ) -> None:
        self.url, self.status = url, status
        #: Where it redirects to, less the query, which often names the page to come back to.
        self.place = target.partition("?")[0] if target else None
        self.is_redirect = target is not None
        #: JSON or plain text where a page was expected is how some servers refuse.
        self.is_page = status < 300 and not (target or is_message)
        self.asks_password = bool(page and page.asks_password)
        self._target = target or ""
        self._title = page.title if page else title
        self._title_words = _DIGITS.sub("", self._title)
        self._text = page.text if page else None
        self.was_redirected = False
        #: It is what a visitor would get whose session has ended.
        self.seems_logged_out = False
        #: It asks for a password, and not in a login box that all pages of its site have.
        self.seems_locked = False

    @classmethod
    def of(cls, visit: Visit, target: str | None) -> Self | None:
        """None if the outcome says nothing either way, as a failure that may pass does."""
        outcome = visit.outcome
        if not outcome.status or outcome.transient or outcome.reason is Reason.TOO_LARGE:
            return None
        if outcome.reason is Reason.NOT_HTML and _MESSAGE_TYPE.match(outcome.content_type or ""):
            return cls(visit.url, outcome.status, is_message=True)
        if outcome.reason is Reason.MISSING and outcome.status < 300:
            return None
        if outcome.status < 300 and not (target or (outcome.page and visit.kind is Kind.PAGE)):
            return None
        gist = cls(visit.url, outcome.status, target, outcome.page)
        if visit.hops and not target:
            gist.place, gist.was_redirected = visit.url.partition("?")[0], True
        return gist

    def is_like(self, other: "Gist") -> bool:
        if self is other:
            return True
        if self.is_redirect or other.is_redirect:
            return self.place == other.place
        if not (self.is_page and other.is_page):
            return (self.status, self.is_page) == (other.status, other.is_page)
        if self.seems_logged_out and other.seems_logged_out:
            return True
        if self._text is None or other._text is None:
            return self._title == other._title
        if self._title_words != other._title_words:  # A login form may name the page that it stands for.
            both_ask = self.asks_password and other.asks_password
            return both_ask and self._words ^ other._words <= _words_in(f"{self._title} {other._title}")
        if self.is_suspect and other.is_suspect:
            return len(self._words & other._words) >= _LEAST_LIKENESS * len(self._words | other._words)
        # Honest pages may differ in a number alone.
        is_close = self._title == other._title and self._text.count("\n") == other._text.count("\n")
        return is_close and self._steady_text == other._steady_text

    def repeats(self, other: "Gist") -> bool:
        """Might one wall have given both? Each locked page may show a teaser of its own."""
        return (self.seems_locked and other.seems_locked) or self.is_like(other)

    def locks_up(self, before: "Gist", wall: "Gist") -> bool:
        """Has a password field taken the place of most of the words that this URL had before?"""
        own = before._words - wall._words  # Those that the wall has too are the template's.
        return before.is_open and self.asks_password and 2 * len(own & self._words) < len(own)

    @cached_property
    def _steady_text(self) -> str:
        """Without the URL that was asked for, unless the page has little else to say."""
        text, path = _REFERENCE.sub("", self._text or ""), "/" + "".join(self.url.split("/", 3)[3:])
        rest = text.replace(path, "").replace(unquote(path), "")
        return rest if len(rest.split()) > 3 else text

    @cached_property
    def _words(self) -> set[str]:
        return _words_in(self._text or "")

    @cached_property
    def is_suspect(self) -> bool:
        """Does it look like a wall even on its own?"""
        if self.seems_logged_out:
            return True
        if self.is_redirect:
            return leads_to_gate(self.url, self._target)
        if not self.is_page:
            return self.status in (401, 403, 407, 451)
        if is_gate(self.url) and not self.was_redirected:
            return False
        text = self._text or ""
        return self.asks_password or (
            len(text) < _LONGEST_NOTICE and bool(_GATE_TEXT.search(f"{self._title} {text}".lower()))
        )

    @cached_property
    def offers_logout(self) -> bool:
        return _LOGOUT.search((self._text or "").lower()) is not None

    @property
    def is_challenge(self) -> bool:
        """Is it plainly a test for robots, and nothing else?"""
        if not self.is_page or len(self._title) + len(self._text or "") >= _LONGEST_NOTICE / 3:
            return False
        return re.search(_CHALLENGE, f"{self._title} {self._text}".lower()) is not None

    @property
    def is_open(self) -> bool:
        """Is it known to be a page without a password field?"""
        return self.is_page and self._text is not None and not self.asks_password

    @property
    def is_gate(self) -> bool:
        """A login page is there whether the site is walled or not, so it proves nothing."""
        return self.asks_password and is_gate(self.url)

    @property
    def patience(self) -> int:
        """How many such answers in a row are worth a check. Broken links come in runs."""
        return 5 if self.is_suspect else 25 if self.status == 404 else 10

    @property
    def in_words(self) -> str:
        if self.is_redirect or self.was_redirected:
            return f"a redirect to {self.place}"
        if self.seems_logged_out and self.is_page:
            return "what a visitor who is not logged in gets"
        if not self.is_page:
            return f"HTTP {self.status}" if self.status >= 300 else "a message in place of a page"
        return "a login form" if self.asks_password else f"one and the same page (“{self._title[:60]}”)"


def _words_in(text: str) -> set[str]:
    """Not those that may be a reference number, a time or the URL that was asked for."""
    return set(filter(str.isalpha, (word.strip(_PUNCTUATION) for word in text.split())))
