"""Our own JSON: the page model as it is. Every version that was ever written stays readable."""

import json
import math
import re
from dataclasses import fields
from typing import Any

import numpy as np

from htrseg.errors import InputError
from htrseg.page import Element, Glyph, Line, Page, Region, Word

VERSION = 1
SIGNATURE = re.compile(rb'"format"\s*:\s*"htrseg-page"')

_PARTS = {"regions": Region, "lines": Line, "words": Word, "glyphs": Glyph}
_POINTS = ("polygon", "baseline")
_NUMBERS = ("width", "height", "confidence", "score")
_NOT_STORED = ("image_path", "source", "in_row", "paragraph")
_KEYS = {
    model: [field.name for field in fields(model) if field.name not in _NOT_STORED]
    for model in (Page, *_PARTS.values())
}


def to_json(page: Page) -> bytes:
    document = {"format": "htrseg-page", "version": VERSION, **_dump(page)}
    return json.dumps(document, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def from_json(data: bytes) -> Page:
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid JSON: {error}") from error
    if not isinstance(document, dict) or document.get("format") != "htrseg-page":
        raise InputError(
            'not a page in htrseg\'s JSON, which has "format": "htrseg-page", nor HierText'
        )
    if (version := document.get("version")) != VERSION:
        raise InputError(f'"version" is {version!r}, not {VERSION}; is it from a newer htrseg?')
    if "regions" not in document:
        raise InputError('the page has no "regions"')
    return _load(Page, document)


def _dump(element: Page | Element) -> dict[str, Any]:
    record = {}
    for key in _KEYS[type(element)]:
        value = getattr(element, key)
        if key in _PARTS:
            value = [_dump(part) for part in value]
        elif key in _POINTS:
            value = np.asarray(value, float).round(2).tolist()
        elif key in _NUMBERS and value is not None:
            value = float(value) if math.isfinite(value) else None
        elif key == "legible" and value:
            continue
        record[key] = value
    return record


def _load(model: type, record: dict[str, Any]) -> Any:
    given = [key for key in _KEYS[model] if record.get(key) is not None]
    return model(**{key: _checked(key, record[key]) for key in given})


def _checked(key: str, value: Any) -> Any:
    if key in _PARTS:
        if isinstance(value, list) and all(isinstance(part, dict) for part in value):
            return [_load(_PARTS[key], part) for part in value]
        expected = "a list of objects"
    elif key in _POINTS:
        if isinstance(value, list) and all(map(_is_point, value)):
            return np.array(value, float).reshape(-1, 2)
        expected = "a list of [x, y] pairs"
    elif key in _NUMBERS:
        if _is_number(value):
            return float(value)
        expected = "a number"
    elif key == "legible":
        if isinstance(value, bool):
            return value
        expected = "true or false"
    elif isinstance(value, str):
        return value
    else:
        expected = "a string"
    raise InputError(f'"{key}" must be {expected}, not {json.dumps(value)[:60]}')


def _is_point(value: Any) -> bool:
    return type(value) is list and len(value) == 2 and _is_number(value[0]) and _is_number(value[1])


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e300  # which rules out NaN too
