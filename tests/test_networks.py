"""Decoding text, and model files, without trained weights."""

import json
from dataclasses import replace

import numpy as np
import onnx
import pytest
import safetensors.numpy

from htrseg import InputError, Line
from htrseg.api.demo import DEMO_PAGE
from htrseg.formats.model_file import read_model, serialize_model
from htrseg.geometry import bounds
from htrseg.imaging import load_image
from htrseg.models.engine import OnnxEngine, open_engine, resolve_devices
from htrseg.models.files import bundled_models, model_path
from htrseg.models.interfaces import Use
from htrseg.models.registry import load_recognizer, load_segmenter
from htrseg.models.slots import Slots, reading
from htrseg.models.text.decoding import guessed_extents, peaks
from htrseg.ribbon import ribbons


def test_ctc_decoding_by_hand():
    alphabet, path = " ae\u0301", [1, 0, 2, 2, 0, 2, 0, 1, 0, 1, 0, 0, 3, 4, 0, 1]
    probabilities = np.where(np.eye(5)[path], 0.8, 0.05)
    polygon = np.array([[100, 35], [260, 35], [260, 57], [100, 57]], float)
    (ribbon,) = ribbons([Line(polygon=polygon, baseline=np.array([[100, 50], [260, 50]], float))])
    frames, chances = peaks(np.log(probabilities))
    extents = guessed_extents(10 * frames + 5.0, chances.argmax(axis=1) > 0, ribbon)
    read = reading(Slots(alphabet, chances, extents, ribbon, corner=np.array([999, 999])))
    assert read.text == "aa é"  # repeats merge, spaces collapse, and marks compose
    assert [word.confidence for word in read.words] == pytest.approx([0.8] * 2)
    assert read.confidence == pytest.approx(1 - 10 * 0.2 / 4)  # ten slots' doubts, four characters
    first, second = (bounds(word.polygon) for word in read.words)
    assert 100 < first[0] < 130 and 155 < first[2] <= second[0] < 225 and 225 < second[2] < 260


def test_a_damaged_model_file_names_its_fault(tmp_path):
    model, path = read_model(model_path("lines")), tmp_path / "model.safetensors"
    without = {name: value for name, value in model.tensors.items() if name != "head.bias"}
    newer = {"htrseg": json.dumps({"format_version": 99})}
    cases = {
        "head.bias is missing": serialize_model(replace(model, tensors=without)),
        "unexpected tensor stray": serialize_model(
            replace(model, tensors=model.tensors | {"stray": np.zeros(1)})
        ),
        r"head.bias is \(3,\)": serialize_model(
            replace(model, tensors=without | {"head.bias": np.zeros(3)})
        ),
        "unknown architecture": serialize_model(replace(model, architecture="other")),
        "graph cannot be loaded": serialize_model(replace(model, quantized=b"nonsense")),
        "ONNX graph cannot": serialize_model(replace(model, graph=b"nonsense", quantized=b"")),
        "not a readable model": serialize_model(model)[:5000],
        "not an htrseg model": safetensors.numpy.save({"weight": np.zeros(1)}),
        "newer htrseg": safetensors.numpy.save({"weight": np.zeros(1)}, newer),
    }
    for message, data in cases.items():
        path.write_bytes(data)
        with pytest.raises(InputError, match=message):
            load_segmenter(path)


def test_wrong_roles_names_and_devices_are_refused():
    with pytest.raises(InputError, match="is a segmenter, but a recognizer is needed"):
        load_recognizer("lines")
    with pytest.raises(InputError, match="one of ink, lines, paragraphs, text"):
        load_segmenter("absent")
    for device in ("tpu", "cuda:99"):
        with pytest.raises(InputError, match=device):
            resolve_devices(device)


SHAPES = {"lines": (1, 96, 160), "text": (3, 40, 224), "ink": (2, 48, 80, 3)}


@pytest.mark.parametrize(("name", "shape"), SHAPES.items())
def test_the_bundled_graphs_agree_with_the_torch_networks(name, shape):
    model, module = read_model(model_path(name)), f"htrseg.models.{name}.network"
    model = replace(model, quantized=b"")
    images = np.random.default_rng(0).integers(100, 200, shape, np.uint8)
    graph, torch = (open_engine(model, module, Use(device))(images) for device in ("cpu", "cpu:0"))
    assert graph == pytest.approx(torch, abs=2e-3)


@pytest.mark.parametrize("name", ["lines", "text"])
def test_the_bundled_8_bit_graphs_follow_their_floats(name):
    model = read_model(model_path(name))
    images = load_image(DEMO_PAGE)[None, 240 : 240 + SHAPES[name][1], 140:652]
    rough, exact = (OnnxEngine(m, 1)(images) for m in (model, replace(model, quantized=b"")))
    assert 0 < np.std(rough - exact) < 0.1 * np.std(exact)


@pytest.mark.parametrize("name", SHAPES)
def test_convolutions_have_only_stored_weights_so_that_they_are_fused(name):
    graph = onnx.load_from_string(read_model(model_path(name)).graph).graph
    stored = {tensor.name for tensor in graph.initializer}
    convolutions = [node for node in graph.node if node.op_type == "Conv"]
    assert convolutions and all(set(node.input[1:]) <= stored for node in convolutions)


def test_the_bundled_models_are_small_and_name_no_folder():
    files = [path.read_bytes() for path in bundled_models().values()]
    assert 0 < sum(map(len, files)) < 25e6
    assert not any(b"site-packages" in data or b"/tmp/" in data for data in files)
