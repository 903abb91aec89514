"""The table in docs/light-models.md. `make hierarchy` makes each row, then the table."""

import argparse
import json
import shutil
from typing import Any

from study import command_line, training_of
from timing import time_htrseg

import htrseg
from htrseg.formats.inputs import find_pages
from htrseg.models.hi_sam.checkpoints import network_of
from htrseg.models.registry import open_model

LEVELS = ("word", "line", "paragraph")


def measure(arguments: argparse.Namespace) -> None:
    """With the model's own thresholds."""
    truth, output = arguments.corpus, arguments.row.with_suffix("")
    models = [arguments.model, *{arguments.grouping} - {None, "none"}]
    options = ["-o", output, "--model", arguments.model, "--device", "cpu"]
    options += ["--grouping", arguments.grouping] if arguments.grouping else []
    shutil.rmtree(output, ignore_errors=True)
    images = [page.image for page in find_pages([truth], afresh=True)]
    seconds, _ = time_htrseg("segment", *images, *options)
    alone = htrseg.Options(workers=1)
    panoptic = htrseg.evaluate(truth, output, metric="pq", options=alone).total
    row = {
        "title": arguments.title,
        **{level: getattr(panoptic, level).pq for level in LEVELS},
        "foreground_iou": panoptic.foreground_iou,
        "f1": htrseg.evaluate(truth, output, options=alone).total.f1,
        "parameters": sum(map(parameters_of, models)),
        "seconds": seconds / len(images),
        "trained": arguments.trained or " + ".join(map(training_of, models)),
    }
    arguments.row.write_text(json.dumps(row))


def parameters_of(name: str) -> int:
    """With the encoder that a Hi-SAM file borrows."""
    model = open_model(name)
    if model.architecture == "hi-sam":
        return sum(tensor.numel() for tensor in network_of(model, None, True).parameters())
    return htrseg.describe_model(name)["parameters"]


def cells_of(row: dict[str, Any]) -> dict[str, str]:
    return {
        "Segmenter": row["title"],
        **{f"{level.capitalize()} PQ": f"{row[level]:.3f}" for level in LEVELS},
        "Foreground IoU": f"{row['foreground_iou']:.3f}",
        "Line F1": f"{row['f1']:.3f}",
        "Parameters": f"{row['parameters'] / 1e6:.1f} M",
        "CPU s a page": f"{row['seconds']:.2f}",
        "Trained": row["trained"],
    }


if __name__ == "__main__":
    options = argparse.ArgumentParser(add_help=False)
    options.add_argument("--grouping", metavar="MODEL")
    options.add_argument("--trained", help="in place of the time by the clock that the file holds")
    command_line(__doc__, options, measure, cells_of)
