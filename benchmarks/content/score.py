"""Score the main text on both sets, and time it beside trafilatura."""

from collections import Counter, defaultdict
from time import process_time

import trafilatura

from benchmarks.content.labelled import Page, f1, from_command_line
from crawler_project.content.document import Document


def score(pages: list[Page]) -> None:
    results = defaultdict(list)
    seconds: Counter[str] = Counter()
    for page in pages:
        html, snapshot = page.html(), page.snapshot()
        start = process_time()
        ours = Document(snapshot).main_text
        middle = process_time()
        theirs = trafilatura.extract(html, include_comments=False) or ""
        seconds.update(main_text=middle - start, trafilatura=process_time() - middle)
        for name, text in ("main_text", ours), ("trafilatura", theirs), ("text", Document(snapshot).text):
            results[name].append((page, text))
    for name, texts in results.items():
        aside = [(page, text) for page, text in texts if page.is_aside]
        print(f"  {name}: F1 {f1(texts):.3f} on {len(texts)} pages, {f1(aside):.3f} on {len(aside)} aside")
        for kind in sorted({page.kind for page in pages} - {""}):
            print(f"    {kind}, aside: {f1([result for result in aside if result[0].kind == kind]):.3f}")
    for name, spent in seconds.items():
        print(f"  {name}: {1000 * spent / len(pages):.1f} ms of CPU a page")


if __name__ == "__main__":
    for name, pages in zip(("WCXB dev", "trafilatura's set"), from_command_line(__doc__), strict=True):
        print(name)
        score(pages)
