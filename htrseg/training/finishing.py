"""Readies a run's best model for use, once the weights have stopped changing."""

from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray

from htrseg.formats.model_file import ModelFile
from htrseg.models.engine import OnnxEngine
from htrseg.models.learning import Draw, Finisher
from htrseg.models.quantizing import quantized_graph
from htrseg.training.data import Corpus
from htrseg.training.observer import Observer

_CALIBRATION_PIXELS = 4_000_000
_MOST_BATCHES = 24
_MOST_LOSS = 0.002  # of F1 or CER, for the speed of integers


def finished(
    model: ModelFile, task: Finisher, corpus: Corpus, draw: Draw, learned: bool, observer: Observer
) -> tuple[ModelFile, float]:
    """With its score on all validation pages. One that has `learned` nothing gains only speed."""
    pages, threads = replace(corpus.validation, sources=corpus.split.val), torch.get_num_threads()
    observer.progress("Finishing", 1)
    model = replace(model, quantized=b"")
    if learned:
        texts = [text for page in corpus.split.train for text in corpus.prepared[page].texts]
        model, remarks = task.finish(model, texts, pages, threads)
        for remark in remarks:
            observer.say(remark)

    def score(model: ModelFile) -> float:
        engine = OnnxEngine(model, threads)
        counts = [task.count(engine, page) for page in pages]
        return task.score(counts[0].total(counts))

    random = np.random.default_rng(0)
    batches: list[NDArray[np.uint8]] = []
    while len(batches) < _MOST_BATCHES and sum(b.size for b in batches) < _CALIBRATION_PIXELS:
        batches.append(draw(random)["images"])
    quick = replace(model, quantized=quantized_graph(model, task.quantized_operators, batches))
    exact, rough = score(model), score(quick)
    if (exact - rough if task.higher_is_better else rough - exact) > _MOST_LOSS:
        observer.say(f"A faster, 8-bit copy of the model scored only {rough:.4f}, and is left out")
        return model, exact
    return quick, rough
