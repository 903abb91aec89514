"""The files of a report, by their paths in its folder.

A page opened from disk may not fetch, but it may load scripts. So each piece of data is a script
that hands its value to its own element, and none of the user's text is ever put into HTML.
"""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from htrseg.formats.digests import digest
from htrseg.formats.journal import JOURNAL_FOLDER, Failure
from htrseg.report.page_data import Data, character_names

START = "index.html"
VERSION = 2
"""Of a page's data. Raise it when that changes, so that a rerun makes the pages again."""

_STATIC = Path(__file__).with_name("static")
_TYPEFACES = Path(__file__).parents[1] / "synth" / "typefaces"
_PAGES_PER_TEXT_FILE = 250
_CONFUSIONS = 50


@dataclass(frozen=True)
class Listed:
    """A page that the index lists."""

    name: str
    confidence: float | None = None
    """Of the run that made it. Without that, the mean over its lines is taken."""


def static_files() -> dict[str, bytes]:
    font = (_TYPEFACES / name for name in ("JunicodeTwoBeta-Regular.otf", "OFL.txt"))
    assets = [_STATIC / "view.css", *_STATIC.glob("[!.]*.js"), *font]
    files = {f"assets/{path.name}": path for path in sorted(assets)} | {START: _STATIC / START}
    return {name: path.read_bytes() for name, path in files.items()}


def page_paths(name: str) -> tuple[str, str]:
    """Those of its data and its summary."""
    place = _place(name)
    return f"pages/{place}.js", f"{JOURNAL_FOLDER}/summaries/{place}.json"


def page_files(name: str, data: Data, summary: Data) -> dict[str, bytes]:
    return dict(zip(page_paths(name), (_script(data), _json(summary)), strict=True))


def index_files(
    folder: Path, title: str, pages: Sequence[Listed], failures: Sequence[Failure], notes: list[str]
) -> Iterator[tuple[str, bytes]]:
    """Made of the summaries in the folder, a few at a time. The index comes last."""
    rows: list[Data] = []
    confusions: Counter[tuple[str, ...]] = Counter()
    starts, has_text = range(0, len(pages), _PAGES_PER_TEXT_FILE), False
    for number, start in enumerate(starts):
        texts = []
        for page in pages[start : start + _PAGES_PER_TEXT_FILE]:
            summary = json.loads((folder / page_paths(page.name)[1]).read_bytes())
            texts.append(summary.pop("text"))
            confusions.update({tuple(pair): count for pair, count in summary.pop("confusions")})
            confidence = summary["confidence"] if page.confidence is None else page.confidence
            summary["confidence"] = confidence and round(confidence, 4)
            rows.append({"name": page.name, "place": _place(page.name), **summary})
        has_text |= any(map(str.strip, texts))
        yield f"data/text-{number}.js", _script(texts)
    commonest = confusions.most_common(_CONFUSIONS)
    index = {
        "title": title,
        "notes": notes,
        "pages": rows,
        "failures": [*map(asdict, failures)],
        "textFiles": len(starts),
        "hasText": has_text,
        "confusions": [[*pair, count] for pair, count in commonest],
        "names": character_names("".join("".join(pair) for pair, _ in commonest)),
    }
    yield "data/index.js", _script(index)


def _place(name: str) -> str:
    """A digest, because not every name can be put into a URL."""
    code = digest(ascii(name).encode())
    return f"{code[:2]}/{code[2:20]}"


def _json(value: Any) -> bytes:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace")


def _script(value: Any) -> bytes:
    return b"document.currentScript.data=" + _json(value) + b";\n"
