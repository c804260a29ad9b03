"""Score the main text on both sets, and time it beside trafilatura."""

from collections import Counter, defaultdict
from itertools import islice
from time import process_time

import trafilatura

from benchmarks.content.labelled import Page, f1, from_command_line
from crawler_project.content.document import Document, parse
from crawler_project.content.main_content import take_main_content
from crawler_project.content.text import take_text

#: The two take turns, so that a busy machine slows both alike.
PAGES_A_TURN = 50


def ours(html: str) -> str:
    """From a string, as trafilatura starts: unpacking and decoding a kept page are left out."""
    tree = parse(html.encode()).tree
    title = tree.css_first("title")
    main = tree.body and take_main_content(tree.body, title.text() if title else "")
    return take_text(main) if main else ""


def theirs(html: str) -> str:
    return trafilatura.extract(html, include_comments=False) or ""


def score(pages: list[Page]) -> None:
    texts: dict[str, list[str]] = defaultdict(list)
    seconds: Counter[str] = Counter()
    rest = iter(pages)
    while sources := [page.html() for page in islice(rest, PAGES_A_TURN)]:
        start = process_time()
        list(map(ours, sources))
        middle = process_time()
        texts["trafilatura"] += map(theirs, sources)
        seconds.update(main_text=middle - start, trafilatura=process_time() - middle)
    for document in (Document(page.snapshot()) for page in pages):
        texts["main_text"].append(document.main_text)
        texts["text"].append(document.text)
    for name, found in texts.items():
        results = list(zip(pages, found, strict=True))
        aside = [(page, text) for page, text in results if page.is_aside]
        print(
            f"  {name}: F1 {f1(results):.3f} on {len(results)} pages, {f1(aside):.3f} on {len(aside)} aside"
        )
        for kind in sorted({page.kind for page in pages} - {""}):
            print(f"    {kind}, aside: {f1([result for result in aside if result[0].kind == kind]):.3f}")
    for name, spent in seconds.items():
        print(f"  {name}: {1000 * spent / len(pages):.1f} ms of CPU a page")


if __name__ == "__main__":
    for name, pages in zip(("WCXB dev", "trafilatura's set"), from_command_line(__doc__), strict=True):
        print(name)
        score(pages)
