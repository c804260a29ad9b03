"""How many of the labelled tasks `unitguide` finds: `python -m benchmarks.syllabi.score FOLDER`."""

import sys
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.syllabi.labelled import compare, read_folder, rows_of
from crawler_project.unitguide.guide import may_be_guide, read_guide


def main() -> None:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for name, page, labels in read_folder(Path(sys.argv[1])):
        guide = read_guide(page) if may_be_guide(page.html, page.text) else None
        rows = rows_of(guide.tasks if guide else ())
        missed, wrong = compare(rows, labels)
        if missed or wrong:
            print(name, "missed", [label.name for label in missed], "wrong", wrong, file=sys.stderr)
        tasks = sum(not label.optional for label in labels)
        for kind in ("all", Path(name).suffix[1:4], *([] if labels else ["no scheme"])):
            counts[kind].update(
                files=1, tasks=tasks, found=tasks - len(missed), rows=len(rows), wrong=len(wrong)
            )
    for kind, count in sorted(counts.items()):
        print(
            "{kind}: {files} files, {found} of {tasks} tasks found, {wrong} of {rows} rows wrong".format(
                kind=kind, **count
            )
        )


if __name__ == "__main__":
    main()
