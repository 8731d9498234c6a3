"""Coverage as plain text."""

import textwrap
from collections.abc import Sequence

from dovela_verif.report.contents import Contents, grouped
from dovela_verif.report.holes import holes
from dovela_verif.report.points import KINDS, Figure, Point
from dovela_verif.report.scope import program

NAMES_SHOWN = 24


def figure_table(points: Sequence[Point]) -> str:
    """One row a kind of coverage."""
    rows = [f"{'':10} {'hit':>7} {'waived':>7} {'total':>7} {'raw':>8} {'after waivers':>14}"]
    for kind in KINDS:
        f = Figure.of(point for point in points if point.kind == kind)
        rows.append(f"{kind:10} {f.hit:7} {f.waived:7} {f.total:7} {f.before:>8} {f.after:>14}")
    return "\n".join(rows)


def hole_list(points: Sequence[Point], everything: bool) -> str:
    """Toggles first, since they are many, so that the other kinds are nearest the prompt."""
    rows = []
    for hole in sorted(holes(points), key=lambda hole: -KINDS.index(hole.kind)):
        names = hole.names if everything else hole.names[:NAMES_SHOWN]
        if more := len(hole.names) - len(names):
            names = [*names, f"and {more} more (--all lists them)"]
        heading, listed = f"{hole.kind:10} {hole.place}", "; ".join(names)
        if hole.kind in ("line", "branch", "expression"):
            rows.append(f"{heading}  [{listed}]  {hole.source}")
        else:
            rows.append(textwrap.fill(f"{heading}  {listed}", 100, subsequent_indent=" " * 13))
    return "\n".join(rows)


def verdict(contents: Contents) -> str:
    """The figures, the tests left out, and the verdict with its reasons."""
    rows = [figure_table(contents.merged.points)]
    left_out = contents.record.left_out
    for reason, tests in grouped(left_out, left_out.__getitem__).items():
        rows.append(textwrap.fill(f"Left out ({reason}): {', '.join(tests)}", 100))
    rows.append(f"{contents.verdict.word}. {contents.verdict.scope}")
    rows += [f"  {problem}" for problem in contents.verdict.problems]
    if contents.verdict.gated and contents.holes and not contents.verdict.passed:
        rows.append(f"  `{program()} coverage` lists the holes.")
    return "\n".join(rows)
