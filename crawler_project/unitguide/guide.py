"""A unit guide of any university: the unit and its assessment tasks."""

from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser

from crawler_project.unitguide import macquarie
from crawler_project.unitguide.assessments import find_tasks
from crawler_project.unitguide.tasks import Task
from crawler_project.unitguide.unit import read_unit

__all__ = ["Guide", "Task", "read_guide"]


@dataclass(frozen=True, slots=True)
class Guide:
    unit_code: str
    unit_title: str
    year: str
    session: str
    tasks: tuple[Task, ...]
    day_first: bool  # Whether 06/11/2026 is known to be in November.


def read_guide(tree: LexborHTMLParser) -> Guide | None:
    """Return None unless the page is a Macquarie guide or has an assessment table. Edits the tree."""
    unit, tasks = macquarie.read_offering(tree), macquarie.read_tasks(tree)
    day_first = bool(unit or tasks)
    if not tasks and tree.css_first("table"):
        tasks = find_tasks(tree)
    if not (unit or tasks):
        return None
    unit = unit or read_unit(tree)
    return Guide(unit.code, unit.title, unit.year, unit.session, tasks, day_first)
