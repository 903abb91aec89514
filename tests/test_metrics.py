import itertools
import random

import pytest
from page_files import line, page

from htrseg.metrics import (
    LineCounts,
    TextCounts,
    compare_texts,
    count_lines,
    count_text,
    match_lines,
)
from htrseg.metrics.matching import line_iou
from htrseg.page import Line


def row(n, text="", score=None, width=100):
    return line((0, 20 * n, width, 20 * n + 10), text, score)


def random_lines(rng, most):
    corners = [(rng.uniform(0, 30), rng.uniform(0, 30)) for _ in range(rng.randint(1, most))]
    return [
        line((x, y, x + 50, y + 15), "".join(rng.choices("ab", k=rng.randint(1, 6))), rng.random())
        for x, y in corners
    ]


def test_matching_gives_up_the_best_pair_for_a_better_sum():
    truth = [line((0, 0, 10, 1)), line((4, 0, 14, 1)), Line()]
    predicted = [line((1, 0, 11, 1)), line((-3, 0, 7, 1)), line((50, 50, 60, 60))]
    assert match_lines(truth, predicted) == [(0, 1, 7 / 13), (1, 0, 7 / 13)]
    assert match_lines([], predicted) == match_lines(truth, []) == []


@pytest.mark.parametrize("seed", range(10))
def test_matching_is_the_best_of_all_assignments(seed):
    rng = random.Random(seed)
    truth, predicted = sorted([random_lines(rng, 5), random_lines(rng, 5)], key=len)
    iou = line_iou(truth, predicted)
    orders = itertools.permutations(range(len(predicted)), len(truth))
    best = max(sum(iou[pair] for pair in enumerate(order)) for order in orders)
    assert sum(match[2] for match in match_lines(truth, predicted)) == pytest.approx(best)


def test_a_line_is_found_from_an_iou_of_one_half():
    truth = page(row(0), row(1), row(2), row(3))
    counts = count_lines(truth, page(row(0), row(1, width=50), row(2, width=49)))
    assert (counts.precision, counts.recall, counts.f1) == (2 / 3, 2 / 4, 4 / 7)
    assert counts.f1_75 == 2 / 7


def test_average_precision_by_hand():
    # Hit, miss, hit: precision is 1 at the 51 recalls up to 0.5, and 2/3 at the other 50. The
    # second hit has an IoU of 0.72, so it counts at five of the ten thresholds.
    first = count_lines(page(row(0)), page(row(0, score=0.9), row(5, score=0.8)))
    second = count_lines(page(row(0)), page(row(0, score=0.7, width=72)))
    assert (first + second).ap50 == pytest.approx((51 + 50 * 2 / 3) / 101)
    assert (first + second).ap == pytest.approx((51 + 25 * 2 / 3) / 101)


def test_of_two_predictions_for_one_line_the_better_score_is_the_hit():
    assert count_lines(page(row(0)), page(row(0, score=0.1), row(0, score=0.9, width=60))).ap50 == 1


def test_without_scores_the_order_in_the_file_does_not_change_ap():
    for lines in itertools.permutations([row(0), row(5)]):
        assert count_lines(page(row(0)), page(*lines)).ap50 == 0.5


def test_reading_order_counts_true_neighbours_that_stay_neighbours():
    truth = page(*map(row, range(6)))
    # 0-1 is kept, 1-2 is parted by an extra line, 2-3 and 3-4 do not count, 4-5 is reversed.
    counts = count_lines(truth, page(*map(row, [0, 1, 9, 2, 5, 4])))
    assert (counts.neighbours_kept, counts.neighbours) == (1, 3)


def test_missed_and_extra_lines_cost_their_text_and_the_denominator_is_the_truth():
    truth = page(row(0, "abc"), row(1, "de fg"), row(2, "hi"))
    counts = count_text(truth, page(row(1, "de fg"), row(0, "abd"), row(7, "xyz")))
    assert (counts.edits, counts.characters) == (1 + 2 + 3, 10)
    assert (counts.word_edits, counts.words) == (3, 4)
    assert (counts.missed_lines, counts.extra_lines) == (1, 1)
    assert count_text(truth, page()).cer == 1


def test_what_nobody_transcribed_is_left_out_and_counted():
    predicted = page(row(0, "abc"), row(1, "never checked"), row(7, "x"))
    half_done = count_text(page(row(0, "abc"), row(1, " "), Line(text="nowhere")), predicted)
    assert (half_done.edits, half_done.characters) == (1, 3)
    assert (half_done.lines_without_text, half_done.lines_without_outline) == (1, 1)
    assert count_text(page(), predicted) == TextCounts(pages_without_lines=1)
    assert count_text(page(row(0)), predicted) == TextCounts(lines_without_text=1)
    assert count_lines(page(), predicted) == LineCounts(pages_without_lines=1)
    assert count_lines(page(row(0), row(1)), predicted).found == 2


def test_undefined_rates_are_none():
    assert TextCounts.total([]).cer is LineCounts().f1 is LineCounts().ap is None
    nothing_found = count_lines(page(row(0)), page())
    assert (nothing_found.precision, nothing_found.f1, nothing_found.ap) == (None, 0, 0)


@pytest.mark.parametrize(
    ("form", "edits", "characters"), [("NFC", 1, 3), ("NFD", 1, 4), ("NFKC", 0, 3), ("none", 3, 3)]
)
def test_normalization(form, edits, characters):
    counts = compare_texts(" \u00e9 \t ſ", "e\u0301 s\n", form)
    assert (counts.edits, counts.characters) == (edits, characters)


@pytest.mark.parametrize("seed", range(10))
def test_scores_ignore_order_and_are_perfect_for_the_truth_itself(seed):
    rng = random.Random(seed)
    truth, lines = page(*random_lines(rng, 8)), random_lines(rng, 8)
    shuffled = page(*rng.sample(lines, len(lines)))
    assert count_text(truth, page(*lines)) == count_text(truth, shuffled)
    assert count_lines(truth, page(*lines)).ap == count_lines(truth, shuffled).ap
    itself = count_lines(truth, truth)
    assert (itself.f1, itself.ap, count_text(truth, truth).cer) == (1, 1, 0)
