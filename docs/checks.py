"""Prints docs/checks.md from the checks' own declarations: `make docs`."""

from crawler_project.audit.checks import CHECKS

print("# Checks\n\nWhat [an audit](audit.md) looks for, in the order in which its report lists the findings.")
print("\n<!-- Written by `make docs`. -->\n")
print("| Check | Severity | Finds | Why it matters | What to do | Needs |\n|---|---|---|---|---|---|")
for check in CHECKS.values():
    needs = ", ".join(need.name.lower().replace("_", " ") for need in check.needs)
    cells = [f"`{check.name}`", check.severity, check.title, check.why, check.fix, needs]
    print("|", " | ".join(cells).replace("<", "&lt;"), "|")
