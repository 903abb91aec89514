"""How well `align` and `ground` place and find the text of pages whose truth is known."""

import argparse
import re
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

import htrseg
from htrseg.formats.inputs import PageSource, find_pages, read_page
from htrseg.metrics import count_text
from htrseg.models.slots import characters_of
from htrseg.page import Page, Points


def inside(point: Points, outline: Points) -> bool:
    return cv2.pointPolygonTest(outline.astype(np.float32), point.tolist(), False) >= 0


def text_of(page: Page, separator: str = "\n") -> str:
    return separator.join(line.text for line in page.lines if line.text.strip())


def size_of(text: str) -> int:
    return len("".join(text.split()))


def alignment(image: Path, truth: Page, other: Page) -> Counter[str]:
    counts: Counter[str] = Counter()
    for name, separator in (("CER from lines", "\n"), ("CER from running text", " ")):
        edits = count_text(truth, htrseg.align(image, text_of(truth, separator)).page)
        counts.update({name: edits.edits, f"/{name}": edits.characters})
        placed = htrseg.align(image, text_of(other, separator)).page.text
        name = "another page's text placed"
        counts.update({name: size_of(placed), f"/{name}": size_of(other.text)})
    return counts


def glyphs(image: Path, truth: Page) -> Counter[str]:
    """A true glyph counts if each of its characters was placed with its centre inside it."""
    true = [glyph for line in truth.lines for word in line.words for glyph in word.glyphs]
    if not true:
        return Counter()
    lines, hits = htrseg.align(image, text_of(truth)).page.lines, 0
    placed = [glyph for line in lines for word in line.words for glyph in word.glyphs]
    centres = np.array([glyph.polygon.mean(axis=0) for glyph in placed])
    for glyph in true:
        near = np.linalg.norm(centres - glyph.polygon.mean(axis=0), axis=1).argsort()[:6]
        there = {placed[n].text for n in near if inside(centres[n], glyph.polygon)}
        hits += there >= set(characters_of(glyph.text))
    return Counter({"glyph centres inside": hits, "/glyph centres inside": len(true)})


def detection(image: Path, truth: Page, text: Path | None) -> Counter[str]:
    """A box is right inside a line that holds the word, as often as the line holds it."""
    words = sorted(set(re.findall(r"\b[^\W\d_]{5,}\b", truth.text)))
    answers = htrseg.ground(image, [f"detect {word}" for word in words], text=text)
    right = found = true = 0
    for word, answer in zip(words, answers, strict=True):
        left = Counter({line: line.text.count(word) for line in truth.lines})
        found, true = found + len(answer.matches), true + left.total()
        for match in answer.matches:
            homes = [n for n in +left if inside(match.box.mean(axis=0), n.polygon)][:1]
            left.subtract(homes)
            right += len(homes)
    how = "detect with --text" if text else "detect"
    totals = {f"{how}: precision": found, f"{how}: recall": true}
    return Counter(dict.fromkeys(totals, right) | {f"/{k}": n for k, n in totals.items()})


def count(source: PageSource, other: PageSource, scratch: Path) -> Counter[str]:
    """Each rate's numerator by its name, and its denominator by the same after a slash."""
    truth, image, text = read_page(source), scratch / source.image.name, scratch / "edition.txt"
    image.symlink_to(source.image)  # away from its XML
    text.write_text(text_of(truth), "utf-8")
    counts = alignment(image, truth, read_page(other)) + glyphs(image, truth)
    return counts + detection(image, truth, None) + detection(image, truth, text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("truth", type=Path, help="pages with their text")
    pages, total = find_pages([parser.parse_args().truth]), Counter()
    for number, page in enumerate(pages):
        with TemporaryDirectory() as scratch:
            total += count(page, pages[number - 1], Path(scratch))
    for name in (key[1:] for key in total if key.startswith("/")):
        print(f"{name}: {total[name] / total[f'/{name}']:.4f} of {total[f'/{name}']}")


if __name__ == "__main__":
    main()
