"""The language model and its search, against sums by hand and trying every reading."""

import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
from program import call

import htrseg
from htrseg.formats.model_file import read_model
from htrseg.metrics import compare_texts
from htrseg.models.files import model_path
from htrseg.models.text import beam, ngrams
from htrseg.models.text.finishing import with_language

ALPHABET = " abcd"


def random_lines(seed, chances=(0.2, 0.4, 0.2, 0.15, 0.05)):
    random = np.random.default_rng(seed)
    return ["".join(random.choice(list(ALPHABET), 20, p=chances)) for _ in range(60)]


def chance(model, text):
    """Of the last character after the others."""
    key, text = 0, text[-model.order :]
    for character in text:
        key = key << model.bits | ("\n" + ALPHABET).index(character) + 1
    return float(model.chances_of(np.array([key]), len(text))[0])


def test_a_letter_counts_by_how_many_others_it_follows():
    # Kneser-Ney by hand: a follows the start; b follows a and c; c the start; the end b and itself.
    model = ngrams.counted(["ab"] * 50 + ["cb"], ALPHABET)
    assert [chance(model, c) for c in "abc\n"] == pytest.approx([1 / 6, 2 / 6, 1 / 6, 2 / 6])


@pytest.mark.parametrize("seed", range(3))
def test_the_chances_after_any_context_add_up_to_one(seed):
    whole, other = (ngrams.counted(random_lines(seed + n), ALPHABET) for n in (0, 10))
    small = ngrams.pruned(whole, 300)
    assert len(small.keys) < len(whole.keys) / 3
    for model in (whole, small, ngrams.mixed(small, other, 0.3)):
        for line in random_lines(99)[:12]:
            total = sum(chance(model, line[:5] + c) for c in "\n" + ALPHABET)
            assert total == pytest.approx(1, abs=2e-3)


def test_a_mixture_gives_each_its_share():
    old, new = (ngrams.counted(lines, ALPHABET) for lines in (random_lines(0), ["dadd cab"] * 9))
    both = ngrams.mixed(old, new, 0.25)
    for text in ("d", "dad", "dd cab"):
        assert chance(both, text) == pytest.approx(
            0.75 * chance(old, text) + 0.25 * chance(new, text), rel=1e-4
        )


def test_stored_tables_keep_every_gram_when_the_alphabet_grows():
    model = ngrams.counted(random_lines(0), ALPHABET)
    grown = ngrams.Ngrams.of(model.tables(), ALPHABET + "".join(map(chr, range(0x5D0, 0x600))))
    assert grown.bits > model.bits and len(grown.keys) == len(model.keys)
    for line in random_lines(0)[:10]:
        assert chance(grown, line[:6]) == pytest.approx(chance(model, line[:6]), rel=0.06)


@pytest.mark.parametrize("seed", range(8))
def test_the_search_finds_the_best_of_all_readings(seed):
    model, random = ngrams.counted(random_lines(seed), ALPHABET), np.random.default_rng(seed)
    chances = np.zeros((7, len(ALPHABET) + 1), np.float32)
    for slot in chances:
        slot[random.choice(len(slot), 2, replace=False)] = (
            (first := random.uniform(0.5, 0.9)),
            1 - first,
        )

    def score(classes):
        text = "\n" + "".join(ALPHABET[n - 1] for n in classes if n) + "\n"
        gains = [math.log(chance(model, text[: n + 1])) + 2.4 for n in range(1, len(text))]
        return np.log(chances[np.arange(7), classes]).sum() + 0.5 * sum(gains)

    best = max(map(score, itertools.product(*(np.flatnonzero(slot) for slot in chances))))
    assert score(beam.BeamSearch(model).choose(chances, 0.5)[0]) == pytest.approx(best, abs=1e-3)


def test_the_same_text_is_not_mixed_in_twice():
    start = read_model(model_path("text"))
    once = with_language(replace(start, language={}), ["dominus vobiscum"])
    assert once.language and with_language(once, ["dominus vobiscum"]) is once


def test_the_bundled_one_removes_errors_and_can_be_turned_off(shared, tmp_path):
    truth, rates = shared / "corpus/val/cremma-mss-18", []
    for name, options in (("on", []), ("off", ["--no-language-model"])):
        assert (
            call("recognize", truth, "-o", tmp_path / name, "--replace-text", *options).exit_code
            == 0
        )
        rates.append(htrseg.cer(truth, tmp_path / name).total.cer)
    assert rates[0] < 0.95 * rates[1]


def test_confidence_foretells_the_errors(shared):
    rows = []
    for xml in sorted(shared.glob("corpus/val/*/*.xml"))[::6]:
        read = htrseg.recognize(xml, replace_text=True)
        for true, own in zip(htrseg.read(xml).lines, read.lines, strict=True):
            counts = compare_texts(true.text, own.text)
            rows += [(own.confidence or 0, counts.characters, counts.edits)] * bool(true.text)
    confidence, characters, edits = np.array(sorted(rows)).T
    assert (1 - confidence) @ characters == pytest.approx(edits.sum(), rel=0.3)
    assert edits[characters.cumsum() < characters.sum() / 5].sum() > 0.33 * edits.sum()
