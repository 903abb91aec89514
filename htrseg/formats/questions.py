"""Questions about where text is, their answers, and the files of a data set of them.

The format is that of point-reader (github.com/lixumin-zai/point-reader), except that boxes are
sorted by their leftmost x, as its description says, and not by their first corner.
"""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path, PurePosixPath
from typing import Any, Literal

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from htrseg.errors import InputError
from htrseg.formats.folders import IMAGE_FOLDER
from htrseg.formats.plain_text import read_plain_text
from htrseg.formats.reading import MAX_BYTES
from htrseg.geometry import bounds, box_outline
from htrseg.page import Points

BINS = 1000
NONE = "None"
SEPARATOR = "<sep>"
SAMPLES_FILE = "qa_samples.jsonl"
ANNOTATION_FOLDER = "annotations"

type Size = tuple[float, float]
"""An image's width and height."""
Kind = Literal["detect", "points out", "what text on point"]

_POINT = r"<loc_([0-9]{1,3})><loc_([0-9]{1,3})>"
_QUESTION = re.compile(rf"(detect|points out) (.*\S)|(what text on point) ({_POINT})", re.DOTALL)


@dataclass(frozen=True)
class Question:
    kind: Kind
    subject: str
    """The text to find, or the point as `<loc_X><loc_Y>`."""

    def __str__(self) -> str:
        return f"{self.kind} {self.subject}"

    def point(self, size: Size) -> Points:
        """(2,), in pixels: where `what text on point` points."""
        return decode_points(self.subject, size)[0]


def parse_question(text: str) -> Question:
    if not (parts := _QUESTION.fullmatch(text.strip())):
        raise InputError(
            f"{text!r} is no question; ask, in quotes, `detect TEXT`, `points out TEXT` or "
            f"`what text on point <loc_X><loc_Y>`, with X and Y from 0 to {BINS - 1}"
        )
    kind: Any = parts[1] or parts[3]
    return Question(kind, parts[2] or parts[4])


def encode_points(points: Points, size: Size) -> str:
    """One point (2,) or several (N, 2), in pixels, as `<loc_X><loc_Y>...`."""
    bins = (np.asarray(points, float) / size * BINS).clip(0, BINS - 1).astype(int)
    return "".join(f"<loc_{number}>" for number in bins.ravel().tolist())


def decode_points(text: str, size: Size) -> Points:
    """(N, 2): the centre of the bin of each `<loc_X><loc_Y>` in the text, in pixels."""
    bins = np.array(re.findall(_POINT, text), float).reshape(-1, 2)
    return (bins + 0.5) / BINS * size


def boxes_answer(boxes: Iterable[Points], size: Size) -> str:
    """To `detect`. Each box is (4, 2), clockwise from the top left of the unrotated text."""
    ordered = sorted(boxes, key=lambda box: box[:, 0].min())
    return SEPARATOR.join(encode_points(box, size) for box in ordered) or NONE


def points_answer(centres: Iterable[Points], size: Size) -> str:
    """To `points out`: the centre (2,) of every character of every occurrence, sorted by x."""
    ordered = sorted(centres, key=lambda centre: centre[0])
    return SEPARATOR.join(encode_points(centre, size) for centre in ordered) or NONE


def parse_boxes(answer: str, size: Size) -> Points:
    """(N, 4, 2) in pixels; N is 0 for `None`. Raises InputError if it is no such answer."""
    return _parse_answer(answer, size, 4, "boxes")


def parse_points(answer: str, size: Size) -> Points:
    """(N, 2), likewise."""
    return _parse_answer(answer, size, 1, "points")[:, 0]


def _parse_answer(answer: str, size: Size, corners: int, what: str) -> Points:
    answer, group = "".join(answer.split()), f"(?:{_POINT}){{{corners}}}"
    if answer != NONE and not re.fullmatch(f"{group}(?:{SEPARATOR}{group})*", answer):
        raise InputError(f"{answer[:60]!r} is neither {what} nor {NONE}")
    return decode_points(answer, size).reshape(-1, corners, 2)


def is_near_miss(text: str, present: Collection[str]) -> bool:
    """Whether an absent text is one edit or swap from a substring on the image.

    The files do not say which questions are near misses, so they are told by this. One character
    is never a near miss, since it is one edit from any other.
    """
    nearest = process.extractOne(text, present, scorer=OSA.distance, score_cutoff=1)
    return len(text) > 1 and nearest is not None and nearest[1] == 1


@dataclass(frozen=True)
class Sample:
    """A line of `qa_samples.jsonl`."""

    image: str
    """Its file name: see `find_image`."""
    question: str
    answer: str | None = None
    """None where the file has questions alone. That nothing is found is the text `None`."""


def serialize_samples(samples: Iterable[Sample]) -> bytes:
    return "".join(json.dumps(asdict(s), ensure_ascii=False) + "\n" for s in samples).encode()


def samples_file(path: Path) -> Path:
    """A data set may be named by its folder."""
    return path / SAMPLES_FILE if path.is_dir() else path


def read_samples(path: Path) -> list[Sample]:
    """Each question is one that `parse_question` takes."""
    path, samples = samples_file(path), []
    for number, row in enumerate(read_plain_text(path, 20 * MAX_BYTES).split("\n"), 1):
        if row.strip():
            try:
                samples.append(_sample(json.loads(row)))
            except (ValueError, RecursionError) as error:
                raise InputError(f"{path}, line {number}: {error}") from error
    if not samples:
        raise InputError(f"{path}: it has no questions")
    return samples


def _sample(values: Any) -> Sample:
    match values:
        case {"image": str(image), "question": str(question)} if isinstance(
            values.get("answer"), str | None
        ):
            parse_question(question)
            return Sample(image, question, values.get("answer"))
    raise InputError("it needs an object whose `image`, `question` and `answer` are texts")


def find_image(samples: Path, name: str, images: Path | None = None) -> Path:
    """In `images` if that is given, in `images/` beside the file of questions, or beside it."""
    home = samples_file(samples).parent
    for folder in filter(None, (images, home / IMAGE_FOLDER, home)):
        if (folder / name).is_file():
            return folder / name
    raise InputError(f"{samples}: its image {name} was not found; say where it is with --images")


@dataclass(frozen=True, eq=False)
class Located:
    """A string on an image, in pixels."""

    text: str
    box: Points
    """(4, 2), clockwise from the top left of the unrotated text."""
    centres: Points
    """(N, 2), one for each character."""


@dataclass(frozen=True)
class Annotation:
    image: str
    items: Sequence[Located]
    """The whole strings."""
    substrings: Sequence[Located]
    """Every part of every item, single characters and the whole included."""


def annotation_name(image: str) -> str:
    """The path of an image's annotation, from the folder of `qa_samples.jsonl`."""
    return f"{ANNOTATION_FOLDER}/{PurePosixPath(image).with_suffix('.json')}"


def serialize_annotation(annotation: Annotation) -> bytes:
    values = {
        "image": annotation.image,
        "items": [*map(_values, annotation.items)],
        "substrings": [*map(_values, annotation.substrings)],
    }
    return json.dumps(values, ensure_ascii=False).encode()


def _values(located: Located) -> dict[str, Any]:
    left, top, right, bottom = bounds(located.box)
    return {
        "text": located.text,
        "center": located.box.mean(0).round(2).tolist(),
        "bbox": [int(left // 1), int(top // 1), -int(-right // 1), -int(-bottom // 1)],
        "obb": located.box.round(2).tolist(),
        "char_centers": located.centres.round(2).tolist(),
    }


def read_annotation(path: Path) -> Annotation:
    text = read_plain_text(path)
    try:
        values = json.loads(text)
        items, substrings = ([*map(_located, values[key])] for key in ("items", "substrings"))
        return Annotation(values["image"], items, substrings)
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise InputError(f"{path}: not an annotation of strings ({error!r})") from error


def _located(values: dict[str, Any]) -> Located:
    box = np.array(values.get("obb") or box_outline(*values["bbox"]), float).reshape(4, 2)
    centres = values.get("char_centers") or values.get("center") or box.mean(0)
    return Located(str(values["text"]), box, np.array(centres, float).reshape(-1, 2))
