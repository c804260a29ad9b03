"""The words of a job's pages. One page is in memory at a time."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from crawler_project.content.document import Document, TooLarge
from crawler_project.content.documents import Unreadable
from crawler_project.content.documents.pages import as_page
from crawler_project.content.text import squeeze
from crawler_project.content.words import tidy, uses, words
from crawler_project.refusal import Refusal
from crawler_project.store.store import Store

#: Characters on each side of a keyword.
_CONTEXT = 40


def word_counts(store: Store, *, main_text: bool = False) -> Iterator[tuple[str, int, int]]:
    """Each word, its count and its number of pages, the commonest first."""
    counts: Counter[str] = Counter()
    pages: Counter[str] = Counter()
    for _, text in _texts(store, main_text):
        found = words(text)
        counts.update(found)
        pages.update(set(found))
    for word in sorted(sorted(counts), key=counts.__getitem__, reverse=True):
        yield word, counts[word], pages[word]


def in_context(store: Store, phrase: str, *, main_text: bool = False) -> Iterator[tuple[str, str, str, str]]:
    """Each use of `phrase`: the text before it, itself as written, the text after it, and the URL."""
    for url, written in _texts(store, main_text):
        text = tidy(written)
        for start, end in uses(phrase, text):
            before, after = text[max(0, start - _CONTEXT) : start], text[end : end + _CONTEXT]
            yield squeeze(before), squeeze(text[start:end]), squeeze(after), url


def _texts(store: Store, main_text: bool) -> Iterator[tuple[str, str]]:
    """The URL and text of each page that has a row and may be indexed."""
    columns = ("main_text",) if main_text else ("text", "main_text")
    has_text = False
    lacking = set()
    for url, rows in store.rows.by_page(provisional=store.is_finished, noindex=False):
        texts = [text for row in rows if (text := _text_of(row, columns))]
        # With `each` or `table`, every row repeats the text of its page.
        if text := "\n".join(texts[:1] if len(set(texts)) == 1 else texts):
            has_text = True
            yield url, text
        else:
            lacking.add(url)
    # If some rows have a `text`, a spider of one's own may mean the other pages to have none.
    if main_text or not has_text:
        for url, text in _kept_texts(store, lacking, columns[0]):
            has_text = True
            yield url, text
    if not has_text:
        raise Refusal(
            f"The job in {store.folder} has no text: no row has a `{columns[0]}` column or a kept page with "
            f"words in it, noindex pages aside. Crawl with -a columns=url,{columns[0]}."
        )


def _text_of(row: object, columns: tuple[str, ...]) -> str:
    """A spider's own `text` field may be a list."""
    text = next(filter(None, map(row.get, columns)), None) if isinstance(row, dict) else None
    parts = text if isinstance(text, list) else [text]
    return "\n".join(part for part in parts if part and isinstance(part, str))


def _kept_texts(store: Store, urls: set[str], column: str) -> Iterator[tuple[str, str]]:
    for page in store.snapshots.pages() if urls else ():
        if page.snapshot and not page.error and page.url in urls:
            with suppress(TooLarge, Unreadable):  # The crawl has reported these.
                if text := getattr(Document(as_page(page.snapshot)), column):
                    yield page.url, text
