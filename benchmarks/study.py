"""The study of segmenters in docs/study.md. `make study` makes each row, then the table."""

import argparse
import json
import re
import shutil
from pathlib import Path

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
    trained = "by its makers"
    if arguments.model:
        runs = htrseg.describe_model(arguments.model)["runs"]
        minutes = sum(run.get("minutes", 0) for run in runs)
        trained = f"{minutes:.0f} min, {max(run['pages'] for run in runs)} pages"
    row.write_text(json.dumps({"title": arguments.title, "trained": trained, **scores}))


def tabulate(arguments: argparse.Namespace) -> None:
    titles = [f"`{split}` {name}" for split in SPLITS for name in ("F1", "AP", "CER", "CPU s")]
    rows = [["Segmenter", "Trained", *titles], ["---"] * (2 + len(titles))]
    for row in (json.loads(path.read_bytes()) for path in arguments.rows):
        figures = [
            f"{value:.{2 if n == 3 else 3}f}" for s in SPLITS for n, value in enumerate(row[s])
        ]
        rows.append([row["title"], row["trained"], *figures])
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows) + "\n"
    text = arguments.document.read_text("utf-8")
    arguments.document.write_text(TABLE.sub(lambda _: table, text), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    one = commands.add_parser("row")
    one.add_argument("row", type=Path, help="the JSON file to write; a peer's is named after it")
    one.add_argument("title")
    one.add_argument("corpus", type=Path)
    one.add_argument("--model")
    one.add_argument("--peer", metavar="PYTHON", help="an interpreter that has the peer")
    one.set_defaults(run=measure)
    table = commands.add_parser("table")
    table.add_argument("document", type=Path)
    table.add_argument("rows", type=Path, nargs="+")
    table.set_defaults(run=tabulate)
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
