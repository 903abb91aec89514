"""`--log`: a row for each result, in the same columns for every command."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from htrseg.errors import InputError

_COLUMNS = (
    *("time", "command", "truth", "predicted", "model", "recognizer", "protocol", "score", "nms"),
    *("pages", "f1", "ap50", "ap", "cer", "wer", "bag_wer", "f_measure", "psnr", "drd"),
    *("iou", "foreground_iou", "mean_pq", "accuracy", "note"),
)


class Log:
    def __init__(self, file: Path | None, note: str, truth: list[Path], **call: object) -> None:
        """A file that cannot take the row is refused before the work."""
        from htrseg.formats.tables import check_appendable

        if file:
            check_appendable(file, _COLUMNS)
        elif note:
            raise InputError("--note needs --log FILE")
        self._file = file
        self._call = {key: str(v) if isinstance(v, Path) else v for key, v in call.items()}
        self._call |= {"note": note, "truth": " ".join(map(str, truth))}

    def append(self, result: Mapping[str, object]) -> None:
        from htrseg.formats.tables import append_row

        if self._file:
            now = datetime.now().astimezone().isoformat(timespec="seconds")
            values = {**self._call, **result, "truth": self._call["truth"], "time": now}
            values["predicted"] = self._call.get("predicted")  # In the result, both count lines.
            values["iou"] = result.get("iou") if "drd" in result else None  # Else it is a setting.
            append_row(self._file, {column: values.get(column) for column in _COLUMNS})
