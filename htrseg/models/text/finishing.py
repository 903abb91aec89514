"""What a trained network still needs: a language model, its weight, and honest confidences."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace

from htrseg.formats.model_file import ModelFile
from htrseg.metrics import TextCounts, compare_texts
from htrseg.models.engine import OnnxEngine
from htrseg.models.learning import Example
from htrseg.models.slots import Slots, reading
from htrseg.models.text import ngrams
from htrseg.models.text.beam import BeamSearch
from htrseg.models.text.choosing import Chooser
from htrseg.models.text.recognizer import TextRecognizer

_MOST_NGRAMS = 900_000
_WEIGHTS = (0, 0.25, 0.45, 0.65)
_HALF_SHARE, _MOST_SHARE = 20_000, 0.8  # characters at which a new text counts as much as the old
_USUAL_ERRORS = 30  # a few lines with next to no errors say little about the scale
_TUNING_LINES = 4000


def with_language(model: ModelFile, lines: Sequence[str]) -> ModelFile:
    """Mixed with the model's own, unless that has these very lines from an earlier run."""
    text, alphabet = "\n".join(sorted(lines)), model.settings["alphabet"]
    digest = hashlib.sha256(text.encode()).hexdigest()[:12]
    if model.language and model.settings["language_text"] == digest:
        return model
    grams = ngrams.counted(lines, alphabet)
    if model.language:
        share = min(len(text) / (len(text) + _HALF_SHARE), _MOST_SHARE)
        grams = ngrams.mixed(ngrams.Ngrams.of(model.language, alphabet), grams, share)
    tables = ngrams.pruned(grams, _MOST_NGRAMS).tables()
    return replace(model, language=tables, settings=model.settings | {"language_text": digest})


def tuned(model: ModelFile, pages: Iterable[Example], threads: int) -> tuple[ModelFile, str]:
    """With the weight that reads these pages best, and doubts that add up to its errors there."""
    engine, seen = OnnxEngine(model, threads), []
    for example in pages:
        lines = [line for line in example.page.lines if line.text.strip()]
        found = TextRecognizer(engine, example.settings(model.settings)).locate(example.scan, lines)
        seen += [(line.text, slots) for line, slots in zip(lines, found, strict=True) if slots]
        if len(seen) > _TUNING_LINES:
            break
    search = None
    if model.language:
        search = BeamSearch(ngrams.Ngrams.of(model.language, model.settings["alphabet"]))
    outcomes = {w: _outcome(seen, Chooser(search, w, 1)) for w in (_WEIGHTS if search else [0])}
    weight = min(outcomes, key=lambda weight: outcomes[weight][0].edits)
    counts, expected = outcomes[weight]
    scale = round((counts.edits + _USUAL_ERRORS) / (expected + _USUAL_ERRORS), 3)
    remark = "Language model: off"
    if weight:
        remark = f"Language model: CER {counts.cer:.4f}, and {outcomes[0][0].cer:.4f} without it"
    settings = model.settings | {"language_weight": weight, "doubt_scale": scale}
    return replace(model, settings=settings), remark


def _outcome(seen: Sequence[tuple[str, Slots]], choose: Chooser) -> tuple[TextCounts, float]:
    """The errors, and how many the confidences foretell."""
    read = [(text, reading(replace(slots, choose=choose))) for text, slots in seen]
    expected = sum((1 - own.confidence) * len(own.text) for _, own in read)
    return TextCounts.total(compare_texts(text, own.text) for text, own in read), expected
