import itertools
import json
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

import htrseg
from htrseg.cli import arguments as arg
from htrseg.cli.console import counted, say
from htrseg.cli.log import Log
from htrseg.cli.scores import end_with_omissions
from htrseg.errors import InputError

Values = Annotated[
    str | None,
    Option(metavar="VALUES", help="LOW:HIGH, LOW:HIGH:COUNT or A,B,C. By default the method's."),
]


def gridsearch(
    data: arg.Truth,
    model: Annotated[str, arg.MODEL] = "lines",
    output: Annotated[
        Path | None,
        Option("-o", "--output", metavar="FILE", help="Save the model with its thresholds."),
    ] = None,
    by: Annotated[Literal["f1", "cer"], Option(help="What to choose by.")] = "f1",
    recognizer: Annotated[str | None, arg.RECOGNIZER] = None,
    score: Values = None,
    nms: Values = None,
    table: Annotated[
        Path | None,
        Option(metavar="FILE", help="The CSV file; the heat map is a PNG beside it."),
    ] = None,
    base: arg.Base = None,
    protocol: arg.Protocol = "default",
    status: arg.Status = None,
    log: arg.Log = None,
    note: arg.Note = "",
    as_json: arg.Json = False,
    images: arg.Images = None,
    workers: arg.Workers = None,
    device: arg.Device = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace these files.")] = False,
) -> None:
    """Find the score and NMS thresholds at which a segmenter does best."""
    record = Log(log, note, data, command="gridsearch", model=model, recognizer=recognizer)
    table = table or _free_table(output, overwrite)
    with arg.running(images, workers, "1/1", device, overwrite, status) as options:
        search = htrseg.gridsearch(
            data,
            model=model,
            by=by,
            recognizer=recognizer,
            scores=_values(score, "--score"),
            nmss=_values(nms, "--nms"),
            base=base,
            protocol=protocol,
            output=output,
            table=table,
            options=options,
        )
    result = search.as_dict()
    record.append(result)
    tried = f"{result['cells']} cells on {counted(result['pages'], 'page')}"
    best = f"--score {search.score:g} --nms {search.nms:g}, with {by.upper()} {result[by]:.4f}"
    print(json.dumps(result, indent=2) if as_json else f"Best of {tried}: {best}")
    say(f"Written: {', '.join(str(f) for f in (table, table.with_suffix('.png'), output) if f)}")
    for name in search.on_border:
        say(f"The best cell is on the border of the grid: try a wider --{name} LOW:HIGH")
    end_with_omissions(search.best, result)


def _values(text: str | None, option: str) -> list[float]:
    from htrseg.api.search import spread

    try:
        if text is None or ":" not in text:
            return [float(value) for value in text.split(",")] if text else []
        low, high, *count = text.split(":", 2)
        if count and not 2 <= int(count[0]) <= 101:
            raise ValueError("COUNT is from 2 to 101")
        return spread(float(low), float(high), *map(int, count))
    except ValueError as error:
        raise InputError(f"{option} {text}: write 0.3:0.95 or 0.4,0.5 ({error})") from error


def _free_table(output: Path | None, overwrite: bool) -> Path:
    """Beside the saved model, or here, under a name that no file has yet."""
    stem = output.parent / f"{output.stem}-grid" if output else Path("gridsearch")
    names = (Path(f"{stem}{f'-{n}' if n > 1 else ''}.csv") for n in itertools.count(1))
    return next(n for n in names if overwrite or not (n.exists() or n.with_suffix(".png").exists()))
