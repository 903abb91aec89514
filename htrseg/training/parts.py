"""Deals the training pages into parts. A step takes one batch from each, on whichever rank."""

import math
from dataclasses import dataclass

from htrseg.models.learning import Draw, Task
from htrseg.training.data import Corpus
from htrseg.training.ranks import Ranks
from htrseg.training.recipe import Recipe
from htrseg.training.split import page_weights


@dataclass(frozen=True)
class Parts:
    count: int
    """On all ranks together."""
    draws: dict[int, Draw]
    """This rank's, by number."""
    shares: list[float]
    """Of all the pages' weight, for each of those, so that an uneven deal favours no page."""
    batches_per_epoch: int


def deal(corpus: Corpus, task: Task, recipe: Recipe, ranks: Ranks) -> Parts:
    """The deal is the same for one process that accumulates N batches as for N processes."""
    count, pages = ranks.size * recipe.accumulate, corpus.split.pages
    weights = page_weights(corpus.split.train, recipe.balance, recipe.shares)
    samples = {
        page: corpus.prepared[page].samples for page in ranks.share(pages) if page in weights
    }
    hands = [[page for page in pages[part::count] if page in weights] for part in range(count)]
    if not all(hands):  # With so few pages, every part has them all.
        samples = {page: held for part in ranks.gather(samples) for page, held in part.items()}
        hands = [[page for page in pages if page in weights]] * count
    totals = [sum(weights[page] for page in hand) for hand in hands]
    draws = {
        part: task.sampler([samples[p] for p in hands[part]], [weights[p] for p in hands[part]])
        for part in ranks.share(range(count))
    }
    batches = math.ceil(sum(corpus.prepared[page].batches for page in weights))
    return Parts(count, draws, [totals[part] / sum(totals) for part in draws], batches)
