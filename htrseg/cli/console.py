"""Results go to standard output, messages to standard error. Neither is read as markup."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from htrseg.batch.runner import Report


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some_of(names: Sequence[str], limit: int = 5) -> str:
    return ", ".join(names[:limit]) + (", ..." if len(names) > limit else "")


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Names on the left, numbers on the right, and never wrapped, so that a row can be grepped."""
    from rich.console import Console
    from rich.table import Column, Table

    columns = (Column(title, justify="right" if n else "left") for n, title in enumerate(header))
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    Console(markup=False, emoji=False, highlight=False, width=10_000).print(table)


def exit_status(failed: int, succeeded: int) -> int:
    """2 if no input at all was usable."""
    return 0 if not failed else 1 if succeeded else 2


def finish(report: Report, output: Path) -> None:
    """Sums up a run, whose failures were named as they happened."""
    if report.corrected:
        pages = counted(len(report.corrected), "page")
        say(f"Kept the corrections to {pages}: {some_of(report.corrected)}")
    for what, number in (+report.tallies).items():
        say(f"{what}: {number:,}")
    if report.failure_list:
        say(f"The pages that still fail are listed in {report.failure_list}")
    parts = [f"{counted(len(report.done), 'page')} written to {output}"]
    if report.skipped:
        parts.append(f"{len(report.skipped):,} skipped as already done")
    if report.failures:
        parts.append(f"{len(report.failures):,} failed")
    print(", ".join(parts))
    raise typer.Exit(exit_status(len(report.failures), len(report.done) + len(report.skipped)))
