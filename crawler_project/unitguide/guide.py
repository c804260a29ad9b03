"""A unit guide of any university: the unit and its assessment tasks."""

from dataclasses import dataclass

from crawler_project.content.document import Document
from crawler_project.unitguide import courseloop, macquarie
from crawler_project.unitguide.assessments import find_tasks
from crawler_project.unitguide.glance import may_hold_scheme
from crawler_project.unitguide.tasks import Task
from crawler_project.unitguide.unit import Unit, read_unit


@dataclass(frozen=True, slots=True)
class Guide:
    unit: Unit
    tasks: tuple[Task, ...]
    is_macquarie: bool = False  # It has the markup of Macquarie's unit guides.


def may_be_guide(html: str, text: str) -> bool:
    """Tell, without parsing the page, whether `read_guide` could find anything."""
    return macquarie.may_be_guide(html) or courseloop.may_be_entry(html) or may_hold_scheme(html, text)


def read_guide(page: Document) -> Guide | None:
    """Return None unless the page has tasks, or its markup shows it to be a guide that lacks them."""
    unit, tasks = macquarie.read_offering(page.tree), macquarie.read_tasks(page.tree)
    is_macquarie = bool(unit or tasks)
    if not is_macquarie and (entry := courseloop.read_entry(page.tree)):
        unit, tasks = entry
    tasks = tasks or find_tasks(page.take_tree())
    if not (unit or tasks):
        return None
    return Guide(unit or read_unit(page.take_tree()), tasks, is_macquarie)
