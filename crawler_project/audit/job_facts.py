"""The names of the facts that an audit adds to its job."""

from typing import Final

#: The end of the path of the folder that was audited, and the text of its robots.txt.
FOLDER: Final = "audit folder"
FOLDER_ROBOTS: Final = "audit folder's robots.txt"
#: True if links beyond the depth limit were checked, and so no longer show as skipped.
WAS_CUT_BY_DEPTH: Final = "audit was cut by depth"
#: The findings of this audit, and of the one before. That one's job may be cleared away.
FINDINGS: Final = "audit findings"
EARLIER_FINDINGS: Final = "audit findings before"
