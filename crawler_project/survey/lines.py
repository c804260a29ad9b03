"""A survey's findings, for a person to read."""

from collections.abc import Iterator
from typing import Any

from crawler_project.console.summary import count, duration

_SITEMAPS_SHOWN = 5


def survey_lines(findings: dict[str, Any]) -> Iterator[str]:
    problems = findings["problems"]
    javascript = {
        True: "needed: the page is empty until its scripts have run",
        False: "not needed: the page has its text or links without it",
    }
    parts = {
        "Page": [problems.get("page") or f"HTTP {findings['status']}"],
        "robots.txt": [_robots(findings["robots"], problems.get("robots"))],
        "Sitemaps": _sitemaps(findings["sitemaps"], problems.get("sitemaps")),
        "Size": _size(findings),
        "Built with": [", ".join(findings["technologies"]) or "unknown"],
        "Owner": _owner(findings["owner"]) if findings["owner"] else [f"unknown: {problems['owner']}"],
        "JavaScript": [javascript.get(findings["needs_javascript"], "unknown")],
    }
    yield f"Survey of {findings['url']}"
    for label, lines in parts.items():
        yield from (f"  {'' if number else label:<12}{line}" for number, line in enumerate(lines))
    command = findings["suggested_command"]
    yield f"Next: {command}" if command else "A crawl from this URL would fetch nothing now."


def _robots(robots: dict[str, Any], problem: str | None) -> str:
    if problem:
        return f"unreadable, which forbids everything: {problem}"
    if robots["status"] >= 300:
        return "there is none, which allows everything"
    pace = f"; asks for {robots['crawl_delay']:g} s between requests" if robots["crawl_delay"] else ""
    return f"{'allows' if robots['allowed'] else 'forbids'} this URL{pace}"


def _sitemaps(urls: list[str], problem: str | None) -> list[str]:
    if not urls and problem and problem.startswith("not asked"):
        return [problem]
    lines = urls[:_SITEMAPS_SHOWN] or ["none found"]
    if len(urls) > _SITEMAPS_SHOWN:
        lines.append(f"and {len(urls) - _SITEMAPS_SHOWN:,} more")
    return [*lines, f"({problem})"] if problem else lines


def _size(findings: dict[str, Any]) -> list[str]:
    if findings["estimated_pages"] is None:
        return [f"unknown: {findings['estimate_basis']}"]
    lines = [f"about {count(findings['estimated_pages'], 'page')}, {findings['estimate_basis']}"]
    if seconds := findings["estimated_seconds"]:
        lines.append(f"a crawl takes at least {duration(seconds)}, at {findings['delay']:g} s a page")
    return lines


def _owner(owner: dict[str, str | None]) -> list[str]:
    details = [f"{name} {owner[name]}" for name in ("registrar", "registered", "expires") if owner[name]]
    headline = f"{owner['registrant'] or 'not published'} ({owner['domain']})"
    return [headline, ", ".join(details)] if details else [headline]
