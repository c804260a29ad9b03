"""The checks of an audit.

To add one, write a function under `@check` or `@page_check` in the module of its subject. The report, the
tables, the summary and docs/checks.md all follow from `CHECKS`.
"""

from crawler_project.audit.checks import content, delivery, indexing, links, redirects, structure
from crawler_project.audit.checks.check import DECLARED, Severity

_SUBJECTS = [module.__name__ for module in (links, redirects, indexing, structure, content, delivery)]

#: By name, in the order in which to deal with their findings.
CHECKS = {
    check.name: check
    for check in sorted(
        DECLARED, key=lambda check: (list(Severity).index(check.severity), _SUBJECTS.index(check.module))
    )
}
