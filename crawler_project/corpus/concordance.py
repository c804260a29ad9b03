"""The words of a job's pages. One page is in memory at a time."""

from collections import Counter
from collections.abc import Iterator

from crawler_project.content.text import squeeze
from crawler_project.content.words import tidy, uses, words
from crawler_project.refusal import Refusal
from crawler_project.store.store import Store

#: Characters on each side of a keyword.
_CONTEXT = 40


def word_counts(store: Store) -> Iterator[tuple[str, int, int]]:
    """Each word, its count and its number of pages, the commonest first."""
    counts: Counter[str] = Counter()
    pages: Counter[str] = Counter()
    for _, text in _texts(store):
        found = words(text)
        counts.update(found)
        pages.update(set(found))
    for word in sorted(sorted(counts), key=counts.__getitem__, reverse=True):
        yield word, counts[word], pages[word]


def in_context(store: Store, phrase: str) -> Iterator[tuple[str, str, str, str]]:
    """Each use of `phrase`: the text before it, itself as written, the text after it, and the URL."""
    for url, written in _texts(store):
        text = tidy(written)
        for start, end in uses(phrase, text):
            before, after = text[max(0, start - _CONTEXT) : start], text[end : end + _CONTEXT]
            yield squeeze(before), squeeze(text[start:end]), squeeze(after), url


def _texts(store: Store) -> Iterator[tuple[str, str]]:
    """The URL and text of each page."""
    has_text = False
    for url, rows in store.rows.by_page(provisional=store.is_finished, noindex=False):
        if text := "\n".join(part for row in rows for part in _text_parts(row)):
            has_text = True
            yield url, text
    if not has_text:
        raise Refusal(
            f"The job in {store.folder} has no text: no row has a `text` column with words in it, "
            "noindex pages aside. Crawl with linkspider, sitemapspider or idspider, without -a field.NAME."
        )


def _text_parts(row: object) -> list[str]:
    """A spider's own `text` field may be a list."""
    text = row.get("text") if isinstance(row, dict) else None
    return [part for part in (text if isinstance(text, list) else [text]) if part and isinstance(part, str)]
