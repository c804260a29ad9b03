"""URLs of what stands between a visitor and a page."""

import re

_GATE_URL = re.compile(
    r"(?<![a-z])(?:log[-_]?[io]n|sign[-_]?[io]n|sso|o?auth|captcha|challenge|maintenance)(?![a-z])",
    re.IGNORECASE,
)


def is_gate(url: str) -> bool:
    """Does it look like a login, a captcha or a maintenance notice?"""
    return _GATE_URL.search(url) is not None


def leads_to_gate(url: str, target: str) -> bool:
    """Is a redirect from `url` to `target` a gate in the way, rather than a move?"""
    return is_gate(target) and not is_gate(url)
