from pathlib import Path
from typing import Annotated, Literal

from typer import Option

import htrseg
from htrseg.cli import arguments as arg
from htrseg.cli.log import Log
from htrseg.cli.scores import print_scores

COLUMNS = {
    "pages": "Pages",
    "characters": "Characters",
    "edits": "Edits",
    "missed_lines": "Missed lines",
    "extra_lines": "Extra lines",
    "cer": "CER",
    "wer": "WER",
    "bag_wer": "Bag WER",
}


def cer(
    truth: arg.Truth,
    predicted: Annotated[
        Path | None, Option(metavar="PATH", help="Any tool's PAGE, ALTO or box files.")
    ] = None,
    model: Annotated[str | None, arg.MODEL] = None,
    recognizer: Annotated[str | None, arg.RECOGNIZER] = None,
    score: arg.Score = None,
    nms: arg.Nms = None,
    base: arg.Base = None,
    protocol: arg.Protocol = "default",
    normalization: Annotated[
        Literal["NFC", "NFD", "NFKC", "NFKD", "none"],
        Option(case_sensitive=False, help="The Unicode form in which texts are compared."),
    ] = "NFC",
    status: arg.Status = None,
    log: arg.Log = None,
    note: arg.Note = "",
    per_page: arg.PerPage = False,
    as_json: arg.Json = False,
    images: arg.Images = None,
    workers: arg.Workers = None,
    device: arg.Device = None,
    shard: arg.Shard = "1/1",
) -> None:
    """Measure character and word error rates, line by line.

    Without --predicted, the truth's images are transcribed first. With --predicted and
    --recognizer, predicted lines that have no text are read.
    """
    call = {"model": model, "recognizer": recognizer, "score": score, "nms": nms}
    record = Log(log, note, truth, command="cer", predicted=predicted, **call)
    with arg.running(images, workers, shard, device, status=status) as options:
        scores = htrseg.cer(
            truth,
            predicted,
            model=model,
            recognizer=recognizer,
            score=score,
            nms=nms,
            base=base,
            protocol=protocol,
            normalization=normalization,
            options=options,
        )
    method = f"Unicode normalization: {normalization}. Spaces collapsed; case and punctuation kept."
    if protocol == "paper":
        method = (
            "As published, which flatters: extra lines add to the total, missed pages are free."
        )
    print_scores(scores, COLUMNS, method, as_json, per_page, record)
