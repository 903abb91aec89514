"""Prints scores, as tables or as JSON, and says what was left out of them."""

import json
from collections.abc import Mapping
from functools import reduce
from operator import getitem
from typing import TYPE_CHECKING, Any

import typer

from htrseg.cli.console import counted, exit_status, print_table, say, some_of
from htrseg.cli.log import Log

if TYPE_CHECKING:
    from htrseg.api.scores import Scores

_LEFT_OUT = {
    "pages_without_lines": ("true page", "without lines"),
    "lines_without_text": ("true line", "without text, and what was predicted there"),
    "lines_without_outline": ("line", "without an outline"),
}
_WRONG = {
    "missing_answers": ("question", "without an answer"),
    "malformed_answers": ("answer", "in another form than the question asks for"),
}
_PAGE_LISTS = {
    "images_without_truth": "Left out, as images without truth",
    "unpaired_predictions": "Left out, as predictions that pair with no true page",
    "missing_predictions": "Counted as missed, for lack of a prediction",
    "trained_on": "These scores flatter the model, which was trained on",
    "uncorrected": "This truth is htrseg's own output, which nobody has corrected",
}


def print_scores(
    scores: Scores[Any],
    columns: Mapping[str, str],
    method: str,
    as_json: bool,
    per_page: bool,
    log: Log,
) -> None:
    """`columns` has a title for each key to show, and `method` says how it was measured."""
    result = scores.as_dict()
    log.append(result)
    if as_json:
        print(json.dumps(result, indent=2))
    elif scores.counts:
        if per_page:
            _print_rows("Page", list(result["by_page"].items()), columns)
            print()
        folders = list(result["by_folder"].items()) if len(result["by_folder"]) > 1 else []
        _print_rows("Folder", [*folders, ("ALL", result)], columns)
        print(f"\n{method}")
    end_with_omissions(scores, result)


def end_with_omissions(scores: Scores[Any], result: Mapping[str, Any]) -> None:
    for fate, cases in (("Left out", _LEFT_OUT), ("Counted as wrong", _WRONG)):
        for key, (noun, reason) in cases.items():
            if result.get(key):
                say(f"{fate}: {counted(result[key], noun)} {reason}")
    for key, meaning in _PAGE_LISTS.items():
        if names := result[key]:
            say(f"{meaning}: {counted(len(names), 'page')} ({some_of(names)})")
    if scores.failures:
        failed = counted(len(scores.failures), "page")
        say(f"Failed: {failed}, counted as missed where the truth could be read")
    raise typer.Exit(exit_status(len(scores.failures), len(scores.counts)))


def _print_rows(
    title: str, rows: list[tuple[str, Mapping[str, Any]]], columns: Mapping[str, str]
) -> None:
    cells = ([name, *(_cell(values, key) for key in columns)] for name, values in rows)
    print_table([title, *columns.values()], cells)


def _cell(values: Mapping[str, Any], key: str) -> str:
    """Dots in the key lead into nested values."""
    value: Any = reduce(getitem, key.split("."), values)
    return "-" if value is None else f"{value:.4f}" if isinstance(value, float) else str(value)
