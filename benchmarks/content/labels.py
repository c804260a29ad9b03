"""Turns a page's labelled text into a label and a weight for each of its blocks."""

from collections import Counter

from benchmarks.content.labelled import Page, tokens

_RUN = 4
#: Labelled texts longer than this often stop before the page's does, so they say nothing of the rest.
OFTEN_CUT = 10_000
#: A page with a labelled text weighs about 1 in all. One with passages has about six of them.
_PASSAGE_WEIGHT = 0.12


def label(page: Page, texts: list[str]) -> list[tuple[float, float]]:
    """For each text, how much of it is main content, and how much that counts in training."""
    if page.text is None:
        return _by_passages(page, texts)
    shares = _shares_in(page.text, texts)
    if sum(share * len(text) for share, text in zip(shares, texts, strict=True)) <= len(page.text) / 2:
        return [(0, 0)] * len(texts)  # The labelled text is not on the page as it was saved.
    # Long blocks count for more, but a stray short line also spoils a text.
    weights = [len(text) ** 0.75 if tokens(text) else 0 for text in texts]
    if len(page.text) > OFTEN_CUT:
        end = max(place for place, share in enumerate(shares) if share > 0.5 and len(texts[place]) > 40) + 1
        if sum(map(len, texts[end:])) > OFTEN_CUT / 4:
            weights[end:] = [0] * (len(texts) - end)
    total = sum(weight * (0.2 + 0.8 * share) for weight, share in zip(weights, shares, strict=True))
    return [(share, weight / total) for share, weight in zip(shares, weights, strict=True)]


def _by_passages(page: Page, texts: list[str]) -> list[tuple[float, float]]:
    solid = ["".join(text.split()) for text in texts]
    labels = [(0.0, 0.0)] * len(texts)
    for share, passages in enumerate((page.unwanted, page.wanted)):
        for passage in ("".join(passage.split()) for passage in passages):
            places = [place for place, text in enumerate(solid) if passage in text]
            if not share or len(places) == 1:
                for place in places:
                    labels[place] = (share, _PASSAGE_WEIGHT)
    return labels


def _runs(words: list[str]) -> list[tuple[str, ...]]:
    return [tuple(words[start : start + _RUN]) for start in range(len(words) - _RUN + 1)]


def _shares_in(main_text: str, texts: list[str]) -> list[float]:
    """Match runs of words. What the page has twice and the main text once is half right in each place."""
    blocks = [tuple(tokens(text)) for text in texts]
    words = [word for block in blocks for word in block]
    runs = _runs(words)
    wanted, present = Counter(_runs(tokens(main_text))), Counter(runs)
    matched = [0.0] * len(words)
    for start, run in enumerate(runs):
        if run in wanted:
            share = min(1, wanted[run] / present[run])
            matched[start : start + _RUN] = [max(share, old) for old in matched[start : start + _RUN]]
    shares, start = [], 0
    for block in blocks:
        shares.append(sum(matched[start : start + len(block)]) / max(1, len(block)))
        start += len(block)
    # A block shorter than a run may still be a whole line of the main text.
    lines, copies = Counter(tuple(tokens(line)) for line in main_text.splitlines()), Counter(blocks)
    placed = {(), *(block for block, share in zip(blocks, shares, strict=True) if share > 0.9)}
    return [
        share if block in placed else max(share, min(1, lines[block] / copies[block]))
        for block, share in zip(blocks, shares, strict=True)
    ]
