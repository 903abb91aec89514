"""The study of segmenters in docs/study.md. `make study` makes each row, then the table."""

import argparse
import json
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from timing import time_htrseg, time_peer

import htrseg
from htrseg.formats.inputs import find_pages

SPLITS = ("val", "ood")
TABLE = re.compile(r"^\| Segmenter .*?\n\n", re.DOTALL | re.MULTILINE)


def measure(arguments: argparse.Namespace) -> None:
    """Thresholds are the model's own, and the bundled recognizer reads every segmenter's lines."""
    row, scores = arguments.row, {}
    for split in SPLITS:
        truth, output = arguments.corpus / split, row.with_suffix("") / split
        shutil.rmtree(output, ignore_errors=True)
        pages = find_pages([truth], afresh=True)
        if arguments.peer:
            seconds = time_peer(row.stem, arguments.peer, pages, output)
        else:
            options = ("-o", output, "--model", arguments.model, "--device", "cpu")
            seconds, _ = time_htrseg("segment", truth, *options)
        lines = htrseg.evaluate(truth, output).total
        cer = htrseg.cer(
            truth, output, recognizer="text", options=htrseg.Options(workers=1)
        ).total.cer
        scores[split] = [lines.f1, lines.ap, cer, seconds / len(pages)]
    trained = training_of(arguments.model) if arguments.model else "by its makers"
    row.write_text(json.dumps({"title": arguments.title, "trained": trained, **scores}))


def training_of(model: str) -> str:
    """As its file tells it, with the runs that it started from."""
    runs = htrseg.describe_model(model)["runs"]
    minutes = sum(run.get("minutes", 0) for run in runs)
    return f"{minutes:.0f} min, {max(run['pages'] for run in runs)} pages"


def cells_of(row: dict[str, Any]) -> dict[str, str]:
    figures = {
        f"`{split}` {name}": f"{value:.{2 if name == 'CPU s' else 3}f}"
        for split in SPLITS
        for name, value in zip(("F1", "AP", "CER", "CPU s"), row[split], strict=True)
    }
    return {"Segmenter": row["title"], "Trained": row["trained"], **figures}


def command_line(
    description: str,
    row_options: argparse.ArgumentParser,
    measure: Callable[[argparse.Namespace], None],
    cells_of: Callable[[dict[str, Any]], dict[str, str]],
) -> None:
    """`row` measures one segmenter, and `table` puts such rows in place of a document's table."""

    def tabulate(arguments: argparse.Namespace) -> None:
        cells = [cells_of(json.loads(path.read_bytes())) for path in arguments.rows]
        rows = [cells[0], ["---"] * len(cells[0]), *(row.values() for row in cells)]
        table = "".join(f"| {' | '.join(row)} |\n" for row in rows) + "\n"
        text = arguments.document.read_text("utf-8")
        arguments.document.write_text(TABLE.sub(lambda _: table, text), "utf-8")

    parser = argparse.ArgumentParser(description=description)
    commands = parser.add_subparsers(required=True)
    one = commands.add_parser("row", parents=[row_options])
    one.add_argument("row", type=Path, help="the JSON file to write; a peer's is named after it")
    one.add_argument("title")
    one.add_argument("corpus", type=Path)
    one.add_argument("--model")
    one.set_defaults(run=measure)
    table = commands.add_parser("table")
    table.add_argument("document", type=Path)
    table.add_argument("rows", type=Path, nargs="+")
    table.set_defaults(run=tabulate)
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    options = argparse.ArgumentParser(add_help=False)
    options.add_argument("--peer", metavar="PYTHON", help="an interpreter that has the peer")
    command_line(__doc__, options, measure, cells_of)
