from pathlib import Path
from typing import Annotated

from typer import Option

import htrseg
from htrseg.cli import arguments as arg
from htrseg.cli.scores import print_scores

COLUMNS = {
    "pages": "Pages",
    "truth": "True",
    "predicted": "Predicted",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "ap50": "AP50",
    "ap": "AP",
    "reading_order": "Order",
}


def evaluate(
    truth: arg.Truth,
    predicted: Annotated[Path, Option(metavar="PATH", help="PAGE or ALTO files from any tool.")],
    metric: Annotated[str, Option(metavar="NAME", help="What to measure: lines.")] = "lines",
    per_page: arg.PerPage = False,
    as_json: arg.Json = False,
    images: arg.Images = None,
    workers: arg.Workers = None,
    shard: arg.Shard = "1/1",
) -> None:
    """Measure how well lines were found and put in order."""
    with arg.running(images, workers, shard) as options:
        scores = htrseg.evaluate(truth, predicted, metric=metric, options=options)
    method = f"Lines pair one to one, and are found at a box IoU of {scores.settings['iou']}."
    print_scores(scores, COLUMNS, method, as_json, per_page)
