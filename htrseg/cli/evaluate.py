from pathlib import Path
from typing import Annotated, Literal

from typer import Option

import htrseg
from htrseg.cli import arguments as arg
from htrseg.cli.log import Log
from htrseg.cli.scores import print_scores

INK_COLUMNS = {
    "pages": "Pages",
    "f_measure": "F-measure",
    "psnr": "PSNR",
    "drd": "DRD",
    "iou": "IoU",
    "foreground_iou": "Foreground IoU",
}
LINE_COLUMNS = {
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
PQ_COLUMNS = {
    "pages": "Pages",
    "word.pq": "Word PQ",
    "word.f1": "F1",
    "line.pq": "Line PQ",
    "line.f1": "F1",
    "paragraph.pq": "Paragraph PQ",
    "paragraph.f1": "F1",
    "word.end_to_end.pq": "Word E2E",
    "line.end_to_end.pq": "Line E2E",
    "foreground_iou": "Text IoU",
}
GROUNDING_COLUMNS = {
    "pages": "Images",
    "detect.accuracy": "Detect",
    "points_out.accuracy": "Points out",
    "what_text.accuracy": "What text",
    "absent.false_alarms": "Alarms: absent",
    "near_miss.false_alarms": "near miss",
    "off_text.false_alarms": "off text",
}
_REPORTS = {
    "grounding": (
        GROUNDING_COLUMNS,
        "The shares of right answers (boxes at an IoU of {iou}, points in their own glyphs), "
        "and of false alarms where the true answer is None.",
    ),
    "pq": (
        PQ_COLUMNS,
        "As HierText scores: PQ is F1 at an IoU of {iou}, times the matches' mean IoU. "
        "E2E is PQ where the text must agree too.",
    ),
    "lines": (LINE_COLUMNS, "Lines pair one to one, and are found at a box IoU of {iou}."),
    "ink": (
        INK_COLUMNS,
        "Ink is {truth_ink} in the truth, and {predicted_ink} in the predictions.",
    ),
}
Ink = Annotated[
    Literal["white", "black"] | None,
    Option(help="The colour of ink in these masks. By default the rarer one in the set."),
]


def evaluate(
    truth: arg.Truth,
    predicted: Annotated[
        Path, Option(metavar="PATH", help="Any tool's XML, HierText, masks or answers.")
    ],
    metric: Annotated[str, Option(metavar="NAME", help="lines, pq, ink or grounding.")] = "lines",
    protocol: arg.Protocol = "default",
    truth_ink: Ink = None,
    predicted_ink: Ink = None,
    status: arg.Status = None,
    log: arg.Log = None,
    note: arg.Note = "",
    per_page: arg.PerPage = False,
    as_json: arg.Json = False,
    images: arg.Images = None,
    workers: arg.Workers = None,
    shard: arg.Shard = "1/1",
) -> None:
    """Measure how well lines, words, paragraphs or ink were found, or questions answered."""
    record = Log(log, note, truth, command="evaluate", predicted=predicted)
    with arg.running(images, workers, shard, status=status) as options:
        scores = htrseg.evaluate(
            truth,
            predicted,
            metric=metric,
            protocol=protocol,
            truth_ink=truth_ink,
            predicted_ink=predicted_ink,
            options=options,
        )
    columns, method = _REPORTS[metric]
    if metric == "lines" and protocol == "paper":
        method = "As published: lines pair greedily, and F1 is the mean over pages."
    print_scores(scores, columns, method.format(**scores.settings), as_json, per_page, record)
