"""Puts a known transcription on its page: lines, words and glyphs."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from htrseg.characters import characters_of
from htrseg.direction import CONTROLS, mostly_right_to_left
from htrseg.imaging import Scan
from htrseg.models.interfaces import Grouper, Locator, Segmenter
from htrseg.models.logical_slots import as_read
from htrseg.models.slots import END, START, Slots
from htrseg.models.spelling import Spelt, spell_logical, symbols_of
from htrseg.page import Line, Page, Region
from htrseg.pipeline import reshaping
from htrseg.pipeline.grouping import numbered
from htrseg.pipeline.order import arrange, region_around
from htrseg.pipeline.passages import Passage, Passages
from htrseg.pipeline.transcribe import WithGlyphs, doubtful_too, segment
from htrseg.pipeline.transcription import Transcription, runs_of
from htrseg.pipeline.upright import turn_upright

_WORST_FIT, _DOUBT = -0.1, 14.0  # log odds for each character, and for a line
_PUNCTUATION = ".,;:!?…·«»\"'’“”()¬،؛؟׃" + CONTROLS
_LEAST_ROOM = 0.45  # of the width that a word's letters usually take


def align_lines(page: Page, scan: Scan, reader: Locator) -> list[str]:
    """Adds words and glyphs to lines that have text. Returns the text that it did not find."""
    lines, unplaced = [line for line in page.lines if line.text.strip()], []
    seen = {n: slots for n, slots in zip(lines, reader.locate(scan, lines), strict=True) if slots}
    fits = {line: spell_logical(slots, line.text.strip()) for line, slots in seen.items()}
    leads = {line: fit.score - _WORST_FIT * len(fit.characters) for line, fit in fits.items()}
    # Where most of a page fits, a short or smudged line has the benefit of the doubt.
    least = -_DOUBT if sum(lead > 0 for lead in leads.values()) > len(leads) / 2 else _DOUBT
    for line in lines:
        if leads.get(line, -np.inf) > least:
            unplaced += [_text(fits[line], word) for word in _absent_words(fits[line])]
            _add_words(line, seen[line], fits[line])
        else:
            line.confidence = 0.0
            unplaced.append(line.text)
    return unplaced


def align_text(
    page: Page,
    scan: Scan,
    text: str,
    segmenter: Segmenter,
    reader: Locator,
    grouper: Grouper | None = None,
) -> list[str]:
    """Puts a text on the page's lines, or on those that it finds. Returns the unplaced passages."""
    given, least = bool(page.lines), segmenter.thresholds.score
    leftwards = mostly_right_to_left([text])
    if not given:
        page.regions = segment(scan, segmenter, doubtful_too(segmenter))
        if leftwards:
            turn_upright(page.lines, scan, WithGlyphs(reader))
            page.regions = arrange(page.lines, leftwards)
        for number, region in enumerate(page.regions):
            for line in region.lines:
                line.paragraph = number
    for line in page.lines:
        line.text, line.confidence, line.words = "", None, []
    located = zip(page.lines, reader.locate(scan, page.lines), strict=True)
    seen = {line: slots for line, slots in located if slots is not None}
    if not seen:
        return text.strip().splitlines()
    symbols = symbols_of(next(iter(seen.values())).alphabet)
    known = Transcription(text, symbols)
    read = {line: as_read(slots) for line, slots in seen.items()}
    passages = Passages(known, [symbols.evidence(slots) for slots in read.values()], symbols)
    if given:
        carried = _by_line(list(seen), passages.found)
    else:
        carried, spare = reshaping.lines_for(read, passages, known)
        _stand_upright([line for line in (*carried, *spare) if line not in seen], seen)
        new = [line for line in carried if line not in seen]
        seen |= {n: s for n, s in zip(new, reader.locate(scan, new), strict=True) if s is not None}

    placed = np.zeros(len(known), bool)
    for line, own in carried.items():
        if line in seen:
            placed[_write(line, seen[line], known, own)] = True
    if not given:
        spare += [line for line in carried if not line.text]
        page.regions = _regions(numbered([line for line in carried if line.text], scan, grouper))
        page.regions += arrange([line for line in spare if (line.score or 0) >= least], leftwards)
    rest = (known.trimmed(run) for run in runs_of(~placed & ~(known.breaks & passages.lined)))
    return [known.text(run) for run in rest if run]


def drop_unsure(page: Page, least: float) -> int:
    """Their outlines stay, so that a segmenter does not learn them as paper."""
    unsure = [line for line in page.lines if line.text and (line.confidence or 0) < least]
    for line in unsure:
        line.text, line.confidence, line.words = "", None, []
    return len(unsure)


def _stand_upright(lines: Sequence[Line], sources: Mapping[Line, Slots]) -> None:
    """A line that was cut from right to left gets the direction of the one that it lies on."""
    points = np.concatenate([slots.ribbon.points for slots in sources.values()])
    along = np.concatenate([slots.ribbon.along for slots in sources.values()])
    for line in lines:
        nearest = np.linalg.norm(points - line.baseline[0], axis=1).argmin()
        if (line.baseline[-1] - line.baseline[0]) @ along[nearest] < 0:
            line.baseline = line.baseline[::-1].copy()


def _by_line(lines: Sequence[Line], passages: Sequence[Passage]) -> dict[Line, list[Passage]]:
    carried = defaultdict(list)
    for passage in sorted(passages, key=lambda passage: passage.slots.start):
        carried[lines[passage.line]].append(passage)
    return carried


def _write(line: Line, slots: Slots, known: Transcription, own: Sequence[Passage]) -> list[int]:
    """Gives the line its passages, less the words that it lacks. Returns the characters' places."""
    places = list(own[0].text)
    for passage in own[1:]:
        start = passage.text.start
        if start != places[-1] + 1:  # a space parts them, and the text has one at either
            places += [n for n in (places[-1] + 1, start - 1) if known.spaces[n:][:1].any()][:1]
        places += passage.text
    spelt = spell_logical(slots, known.text(places))
    if absent := _absent_words(spelt):
        lost = {n for word in absent for n in range(word.start - 1, word.stop)}
        places = [place for n, place in enumerate(places) if n not in lost]
        places = list(itertools.dropwhile(known.spaces.item, places))
        spelt = spell_logical(slots, known.text(places))
    line.text = known.text(places)
    if places:
        _add_words(line, slots, spelt)
    return places


def _absent_words(spelt: Spelt) -> list[range]:
    """Those with neither ink that fits them, nor room in which to stand unread."""
    widths = (spelt.extents[:, END] - spelt.extents[:, START])[spelt.inked]
    usual, absent = np.median(widths) if len(widths) else 0, []
    for word in runs_of(np.array([not c.isspace() for c in spelt.characters], bool)):
        ends = spelt.extents[[word[0], word[-1]]]
        room = ends[:, END].max() - ends[:, START].min()
        unseen = spelt.confidences[word[0]] < 0.5 and spelt.inked[word].mean() < 0.4
        # Editors add punctuation freely, and a recognizer often overlooks it.
        if (
            unseen
            and _text(spelt, word).strip(_PUNCTUATION)
            and room < _LEAST_ROOM * usual * len(word)
        ):
            absent.append(word)
    return absent


def _text(spelt: Spelt, span: range) -> str:
    return "".join(spelt.characters[span.start : span.stop])


def _add_words(line: Line, slots: Slots, spelt: Spelt) -> None:
    """Words and glyphs that the file has already stay as they are."""
    words = slots.words(spelt.characters, spelt.extents, spelt.confidences, glyphs=True)
    line.confidence = spelt.confidence
    if "".join(w.text for w in line.words).replace(" ", "") != "".join(w.text for w in words):
        line.words = words
        return
    glyphs = (glyph for word in words for glyph in word.glyphs)
    for word in line.words:
        own = list(itertools.islice(glyphs, len(characters_of("".join(word.text.split())))))
        word.glyphs = word.glyphs or own
        if own and word.confidence is None:
            word.confidence = float(np.mean([glyph.confidence or 0 for glyph in own]))


def _regions(lines: Sequence[Line]) -> list[Region]:
    """In the order of the text: lines that follow on in one paragraph stay together."""
    return [region_around(list(run)) for _, run in itertools.groupby(lines, lambda n: n.paragraph)]
