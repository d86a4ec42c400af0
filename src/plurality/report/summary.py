"""summary.txt: the verdicts in brief, which the terminal shows at the end of a run."""

from collections.abc import Iterator, Sequence
from typing import get_args

from plurality.prose import counted
from plurality.report.parts import Chapter, Notice, Verdict

MOST_COMPARISONS = 12


def summarise(notices: Sequence[Notice], chapters: Sequence[Chapter]) -> str:
    warnings = "".join(f"{notice.headline} {notice.detail}\n\n" for notice in notices)
    return warnings + "\n".join(line for chapter in chapters for line in _lines(chapter))


def _lines(chapter: Chapter) -> Iterator[str]:
    tested = [claim for claim in chapter.claims if claim.verdict != "not tested"]
    if not tested and not chapter.opening:
        return
    yield chapter.title + (" (a preview: the evaluation is short)" if chapter.preview else "")
    for table in chapter.opening.tables.values() if chapter.opening else ():
        for arm, against, difference, reading in table.head(MOST_COMPARISONS).itertuples(index=False):
            yield f"  {arm} against {against}: {difference}, {reading}"
        if len(table) > MOST_COMPARISONS:
            yield f"  and {counted(len(table) - MOST_COMPARISONS, 'more comparison')}"
    for verdict in get_args(Verdict):
        yield from (f"  {verdict:<26}{claim.claim}" for claim in tested if claim.verdict == verdict)
    if untested := len(chapter.claims) - len(tested):
        yield f"  {'not tested':<26}{counted(untested, 'claim')}"
    yield ""
