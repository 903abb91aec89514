"""The published checkpoints: a bare state dict, with `charset.txt` beside it."""

import itertools
from typing import Any

from htrseg.errors import InputError
from htrseg.formats.charset import CHARSET_FILE, read_charset
from htrseg.formats.checkpoints import Checkpoint
from htrseg.formats.model_file import ModelFile


def adopt(checkpoint: Checkpoint) -> ModelFile:
    """In each published configuration, a pool stands wherever the width changes."""
    tensors, path = checkpoint.tensors, checkpoint.path

    def series(name: str, first: int) -> list[Any]:
        if name.format(first) not in tensors:
            raise InputError(f"{path}: the tensor {name.format(first)} is missing")
        names = (name.format(number) for number in itertools.count(first))
        return [tensors[n] for n in itertools.takewhile(tensors.__contains__, names)]

    stages: list[Any] = []
    widths = map(len, series("features.features.cnv{}.conv1.weight", 1))
    for width, blocks in itertools.groupby(widths):
        stages += ["M", [len(list(blocks)), width]]
    lstm = series("top.rec.weight_hh_l{}", 0)
    try:
        alphabet = read_charset(path.with_name(CHARSET_FILE))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    if (head := tensors.get("top.fnl.1.bias")) is not None and len(head) != len(alphabet) + 1:
        raise InputError(
            f"{path} has {len(head) - 1} characters, but its {CHARSET_FILE} has {len(alphabet)}"
        )
    settings = {
        "crop": "box",
        "size": [128, 1024],
        "cnn": stages[1:],
        "lstm": [lstm[0].shape[1], len(lstm)],
        "gates": any(".excitation." in name for name in tensors),
        "alphabet": alphabet,
    }
    return ModelFile("crnn", settings, tensors, {}, path=path)
