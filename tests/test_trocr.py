"""TrOCR, with a tiny network of random weights and a made-up hub."""

import fnmatch
import json
import os
import shutil
import sys

import numpy as np
import pytest
import safetensors.torch
import torch
from PIL import Image
from program import call

import htrseg
from htrseg.api.loading import Crew, cached
from htrseg.batch.options import Options
from htrseg.errors import InputError
from htrseg.formats.digests import file_digest
from htrseg.imaging import Scan
from htrseg.models.files import model_path
from htrseg.models.interfaces import Use
from htrseg.models.registry import load_recognizer
from htrseg.models.trocr.recognizer import colour_crops
from htrseg.page import Line, Page, Region

transformers = pytest.importorskip("transformers")

TOKENS = ["<s>", "<pad>", "</s>", "<unk>", "Ġ", *"abcdefg", "<mask>"]
POSITIONS = 40
EXACT = Use(protocol="paper")
PIXELS = np.random.default_rng(0).integers(0, 256, (4, 12, 3), np.uint8).repeat(30, 0).repeat(20, 1)


def line(top, left=10):
    box = np.array([[0, 0], [200, 0], [200, 24], [0, 24]], float)
    return Line(polygon=box + np.array([left, top]))


LINES = [line(3), line(33), line(63)]


def network(**decoder):
    encoder = transformers.ViTConfig(
        hidden_size=8,
        num_hidden_layers=1,
        num_attention_heads=1,
        intermediate_size=8,
        image_size=32,
        initializer_range=0.5,
    )
    sizes = {"d_model": 16, "decoder_layers": 1, "decoder_attention_heads": 1, "init_std": 0.5}
    sizes |= {"decoder_ffn_dim": 16, "max_position_embeddings": POSITIONS}
    decoder = transformers.TrOCRConfig(
        vocab_size=len(TOKENS), tie_word_embeddings=False, **sizes, **decoder
    )
    config = transformers.VisionEncoderDecoderConfig.from_encoder_decoder_configs(encoder, decoder)
    torch.manual_seed(0)
    model = transformers.VisionEncoderDecoderModel(config).eval()
    rows = model.decoder.output_projection.weight.data
    rows[[2, 8]] = rows[[8, 2]]  # so that some lines end
    rows[1] = 0  # Padding amid a text would take no position.
    return model


def save(model, folder, **options):
    model.save_pretrained(folder, **options)
    vocab = {token: number for number, token in enumerate(TOKENS)}
    pixels = transformers.ViTImageProcessor(size={"height": 32, "width": 32})
    tokenizer = transformers.RobertaTokenizer(vocab=vocab, merges=[])
    transformers.TrOCRProcessor(pixels, tokenizer).save_pretrained(folder)
    return folder


def scripted(chances):
    """Whatever it sees, each of its tokens has these chances."""
    model = network()
    norm = model.decoder.model.decoder.layers[-1].final_layer_norm
    with torch.no_grad():
        norm.weight.zero_(), norm.bias.fill_(1 / 16)
        logits = torch.tensor([chances.get(token, 1e-9) for token in TOKENS]).log()
        model.decoder.output_projection.weight[:] = logits[:, None]
    return model


def by_hand(model, start=2):
    """The likeliest token each time, without a cache or `generate`."""
    readings = []
    for crop in colour_crops(Scan(PIXELS), LINES):
        image = transformers.ViTImageProcessor(size=32)(crop, return_tensors="pt").pixel_values
        tokens, chances = [start], []
        while len(tokens) < POSITIONS - 2 and 2 not in tokens[1:]:
            with torch.no_grad():
                logits = model(image, decoder_input_ids=torch.tensor([tokens])).logits[0, -1]
            tokens.append(int(logits.argmax()))
            chances += [float(logits.softmax(0).max())] * (TOKENS[tokens[-1]][0] != "<")
        text = "".join(TOKENS[t] for t in tokens if TOKENS[t][0] != "<").replace("Ġ", " ")
        sure = np.mean(chances) if tokens[-1] == 2 and text.strip() else 0
        readings.append((" ".join(text.split()), pytest.approx(sure, abs=1e-4)))
    return readings


def read(model, lines=LINES):
    readings = load_recognizer(model, EXACT).read(Scan(PIXELS), lines)
    return [reading and (reading.text, reading.confidence) for reading in readings]


def change(file, **values):
    file.write_text(json.dumps(json.loads(file.read_text()) | values))


def as_pickle(folder, **more):
    tensors = safetensors.torch.load_file(folder / "model.safetensors")
    torch.save(tensors | more, folder / "pytorch_model.bin")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return save(network(), tmp_path_factory.mktemp("trocr"))


@pytest.fixture
def folder(saved, tmp_path):
    return shutil.copytree(saved, tmp_path / "model")


def test_it_reads_as_a_plain_greedy_search_does_whatever_the_other_lines(saved):
    together = read(saved, [*LINES, line(5000)])
    assert together == [*by_hand(network()), None]
    assert len(set(together)) == 4 and any(sure for _, sure in together[:3])
    assert read(saved, LINES[1:2]) == together[1:2]


def test_crops_keep_their_colour():
    [crop] = colour_crops(Scan(np.full((60, 240, 3), (200, 30, 10), np.uint8)), LINES[:1])
    assert [colour for _, colour in crop.getcolors()] == [(200, 30, 10)]


def test_published_settings_cut_no_line_short_and_an_endless_one_is_doubted(tmp_path):
    folder = save(scripted({"a": 0.9, "</s>": 0.1}), tmp_path)
    for name in ("config.json", "generation_config.json"):
        change(folder / name, max_length=5, no_repeat_ngram_size=3, num_beams=4, length_penalty=2.0)
    assert read(folder, LINES[:1]) == [("a" * (POSITIONS - 3), 0)]


def test_the_start_token_is_the_one_that_fine_tuning_used(folder):
    change(folder / "config.json", decoder_start_token_id=0)
    assert read(folder) == by_hand(network(), start=0) != by_hand(network())


def test_fixed_positions_as_in_the_large_models(tmp_path):
    model = network(use_learned_position_embeddings=False)
    assert read(save(model, tmp_path)) == by_hand(model)


def test_shards_pickles_and_old_files_read_alike(saved, folder, tmp_path):
    shards = save(network(), tmp_path / "shards", max_shard_size="10KB")
    as_pickle(folder)
    for name in ("model.safetensors", "generation_config.json", "processor_config.json"):
        (folder / name).unlink()
    old = {"feature_extractor_type": "ViTFeatureExtractor", "size": 32}
    (folder / "preprocessor_config.json").write_text(json.dumps(old))
    assert read(shards) == read(folder) == read(saved)
    count = sum(tensor.numel() for tensor in network().parameters())
    assert {htrseg.describe_model(model)["parameters"] for model in (shards, folder)} == {count}
    next(shards.glob("model-00001*")).unlink()
    with pytest.raises(InputError, match="it lacks model-00001"):
        read(shards)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("tokenizer.json", None, "no tokenizer"),
        ("processor_config.json", None, "no image processor"),
        ("model.safetensors", None, "no weights"),
        ("model.safetensors", "a pointer of Git LFS", "cannot be loaded"),
        ("config.json", '{"model_type": "bert"}', "holds no TrOCR"),
        ("config.json", "{", "config.json cannot be read"),
    ],
)
def test_a_faulty_folder_names_its_cause(folder, file, content, message):
    (folder / file).write_text(content) if content else (folder / file).unlink()
    with pytest.raises(InputError, match=message):
        read(folder)


def test_no_tensor_is_left_random_but_the_unused_pooler(saved, folder):
    tensors = safetensors.torch.load_file(saved / "model.safetensors")
    tensors = {name: tensor for name, tensor in tensors.items() if "pooler" not in name}
    safetensors.torch.save_file(tensors, folder / "model.safetensors")
    assert read(folder) == read(saved)
    del tensors["encoder.layernorm.bias"]
    for more, message in [({}, "missing"), ({"encoder.layernorm.bias": torch.ones(3)}, r"\(3,\)")]:
        safetensors.torch.save_file(tensors | more, folder / "model.safetensors")
        with pytest.raises(InputError, match=f"encoder.layernorm.bias is {message}"):
            read(folder)


def test_a_pickle_with_more_than_tensors_is_refused(folder):
    as_pickle(folder, more=Options())
    (folder / "model.safetensors").unlink()
    with pytest.raises(InputError, match="could run code"):
        read(folder)


def test_a_folder_counts_by_the_models_own_files(folder):
    before, loaded = file_digest(folder), cached(load_recognizer, folder, EXACT)
    assert cached(load_recognizer, folder, EXACT) is loaded
    change(folder / "config.json", decoder_start_token_id=0)
    assert cached(load_recognizer, folder, EXACT) is not loaded
    after = file_digest(folder)
    (folder / "optimizer.pt").write_text("state")
    assert before != after == file_digest(folder)


def test_one_worker_gets_all_the_cores(saved, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "6")
    crew = Crew.of([saved], Options(device="cpu"))
    assert (crew.workers(100), crew.threads) == (["cpu"], 6)


@pytest.fixture
def snapshot(folder, tmp_path, monkeypatch):
    """Where the files of `folder` arrive, as if it were a repository."""
    cache = tmp_path / "commit"
    cache.mkdir()

    def fetch(_, revision, allow_patterns):
        for pattern in allow_patterns:
            for name in fnmatch.filter(os.listdir(folder), pattern):  # noqa: PTH208
                shutil.copy(folder / name, cache)

    monkeypatch.setattr("huggingface_hub.snapshot_download", fetch)
    monkeypatch.setattr(
        "huggingface_hub.hf_hub_download", lambda _, name, **__: shutil.copy(folder / name, cache)
    )
    as_pickle(folder)
    for name in ("modeling.py", "optimizer.pt", "training_args.bin", "trainer_state.json"):
        (folder / name).write_text("")
    return cache


@pytest.mark.parametrize("weights", ["model.safetensors", "pytorch_model.bin"])
def test_only_what_is_needed_is_fetched_and_only_once(
    saved, folder, snapshot, weights, monkeypatch
):
    if weights != "model.safetensors":
        (folder / "model.safetensors").unlink()
    assert model_path("hf:owner/name") == snapshot
    small = {file.name for file in saved.glob("*.json")}
    assert {file.name for file in snapshot.iterdir()} == {*small, weights}
    monkeypatch.setattr("huggingface_hub.snapshot_download", None)
    assert read("hf:owner/name") == read(saved)


def test_weights_that_would_be_of_no_use_are_not_fetched(saved, folder, snapshot, monkeypatch):
    (folder / "tokenizer.json").unlink()
    with pytest.raises(InputError, match="hf:owner/name: it has no tokenizer"):
        read("hf:owner/name")
    monkeypatch.setitem(sys.modules, "transformers", None)
    for model in ("hf:owner/name", saved):
        with pytest.raises(InputError, match=r"htrseg\[hf\]"):
            read(model)
    assert {file.suffix for file in snapshot.iterdir()} == {".json"}


def test_commands_read_with_it_or_say_that_it_places_no_characters(tmp_path):
    option = "--recognizer", save(scripted({"a": 0.9}), tmp_path / "model")
    scan, xml, text = tmp_path / "p.png", tmp_path / "p.xml", "a" * (POSITIONS - 3)
    Image.fromarray(PIXELS).save(scan)
    truth = Line(polygon=LINES[0].polygon, text=f"{text}bbb")
    htrseg.write(Page(image_path=scan, width=240, height=120, regions=[Region(lines=[truth])]), xml)
    out = "-o", tmp_path / "out"
    assert call("recognize", xml, *out, "--replace-text", *option).exit_code == 0
    assert htrseg.cer(xml, tmp_path / "out").total.cer == pytest.approx(3 / POSITIONS)
    out = "-o", tmp_path / "other"
    for arguments in (
        ("align", xml, *out),
        ("recognize", xml, "--glyphs", *out),
        ("ground", scan, "detect a"),
    ):
        result = call(*arguments, *option)
        assert result.exit_code == 2 and "cannot place characters" in result.stderr
