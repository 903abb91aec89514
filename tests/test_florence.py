import json
import shutil
import sys
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy
import torch
from program import call

import htrseg
from htrseg.errors import InputError
from htrseg.formats.model_file import read_model, serialize_model
from htrseg.formats.questions import parse_question, read_samples, serialize_samples
from htrseg.imaging import Scan
from htrseg.models.registry import load_grounder
from htrseg.training.observer import Observer
from htrseg.training.plan import resolve_recipe, task_for

transformers = pytest.importorskip("transformers")

from made_up_florence import save_florence  # noqa: E402

from htrseg.models.florence import base as bases  # noqa: E402
from htrseg.models.florence.network import stretched  # noqa: E402
from htrseg.models.florence.vocabulary import Vocabulary, bytes_tokenizer, padded  # noqa: E402

BRIEF = ["validations=1", "precision=fp32", "accumulate=1", "model.answer_tokens=10"]


class Listener(Observer):
    heard = ""

    def say(self, message):
        self.heard += f"{message}\n"


def strings(folder, count, seed):
    """Each image has one `a`, so the same questions have other answers on each."""
    changes = ["alphabet=a", "length=[1,1]", "strings=[1,1]", "absent_strings=1", "near_misses=0"]
    options = [part for change in changes for part in ("--set", change)]
    call("synth", "--style", "strings", "--count", count, "--seed", seed, "-o", folder, *options)
    return folder


@pytest.fixture(scope="module")
def few(tmp_path_factory):
    return strings(tmp_path_factory.mktemp("few"), 3, seed=0)


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return save_florence(tmp_path_factory.mktemp("base"))


@pytest.fixture(scope="module")
def tuned(few, base, tmp_path_factory):
    run, copy = tmp_path_factory.mktemp("run"), tmp_path_factory.mktemp("copy") / "base"
    shutil.copytree(base, copy)
    htrseg.train("grounding", data=few, base=copy, output=run, epochs=1, changes=BRIEF)
    shutil.rmtree(copy)
    return run


def begun(base):
    task = task_for(resolve_recipe("grounding", {}))
    task.borrow(str(base), None)
    return task, task.begin(frozenset(), None)[0].eval()


def test_a_tiny_model_learns_images_by_heart(few, tmp_path):
    other, answers = strings(tmp_path / "other", 1, seed=1), tmp_path / "answers.jsonl"
    model = htrseg.train("grounding-tiny", data=few, val=other, output=tmp_path / "run").model
    answers.write_text(call("ground", "--questions", few, "--model", model).stdout)
    scores = call("evaluate", few, "--predicted", answers, "--metric", "grounding", "--json")
    assert json.loads(scores.stdout)["accuracy"] == 1
    boxes = {s.image: s.answer for s in read_samples(few) if s.question == "detect a"}
    assert len(set(boxes.values())) == 3
    for image, box in boxes.items():
        assert (
            call("ground", few / "images" / image, "detect a", "--model", model).stdout
            == f"{box}\n"
        )


@pytest.mark.parametrize("tied", [True, False])
def test_the_loss_is_that_of_transformers_with_its_processor(few, base, tied, tmp_path):
    base = base if tied else save_florence(tmp_path, tied=False)
    asked = ["detect a ſé", "what text on point <loc_5><loc_999>", "points out a"]
    answers = ["None", "ſ", "<loc_1><loc_2><sep><loc_30><loc_40>"]
    images = [Scan(path).colour for path in sorted((few / "images").glob("*.png"))[:2]]
    images, about = [stretched(image, (64, 64)).copy() for image in images], [1, 0, 1]
    processor = transformers.AutoProcessor.from_pretrained(base)
    theirs = transformers.Florence2ForConditionalGeneration.from_pretrained(base).float()
    how = {"padding": True, "return_tensors": "pt"}
    labels = processor.tokenizer(answers, **how)
    expected = theirs(
        **processor(images=[images[n] for n in about], text=asked, **how),
        labels=labels.input_ids.masked_fill(labels.attention_mask == 0, -100),
    )

    task, network = begun(base)
    vocabulary = Vocabulary(task.settings["alphabet"])
    batch = {
        "images": np.stack(images),
        "about": about,
        "questions": padded([vocabulary.question(parse_question(text)) for text in asked]),
        "answers": padded([*map(vocabulary.answer, answers)]),
    }
    batch = {name: torch.tensor(value) for name, value in batch.items()}
    torch.testing.assert_close(network(*batch.values()), expected.logits, atol=1e-4, rtol=0)
    torch.testing.assert_close(task.loss(network, batch), expected.loss)


def test_an_image_is_resized_as_the_processor_does(few, base):
    image = Scan(few / "images/sample_00000.png").colour.copy()
    processor = transformers.AutoProcessor.from_pretrained(base).image_processor
    expected = processor(image, do_rescale=False, do_normalize=False).pixel_values[0]
    assert (
        np.abs(expected.permute(1, 2, 0).numpy().astype(int) - stretched(image, (64, 64))).max()
        <= 1
    )


@pytest.mark.parametrize("text", ["<OD>", "<image>", "</s>", "<loc_7>", "a  ꝑ ."])
def test_the_text_of_a_question_stays_text(base, text):
    tokenizer = transformers.AutoTokenizer.from_pretrained(base)
    vocabulary = Vocabulary(tokenizer.backend_tokenizer.to_str())
    tokens = vocabulary.question(parse_question(f"detect {text}"))
    assert tokenizer.decode(tokens, skip_special_tokens=True) == f"detect {text}"


def test_decoding_keeps_the_markers_and_shows_a_cut():
    vocabulary, answer = Vocabulary(bytes_tokenizer()), "<loc_0><loc_999><sep><loc_5><loc_6>"
    tokens = vocabulary.answer(answer)
    assert len(tokens) == 7
    assert vocabulary.decode([*tokens, 1, 1]) == answer
    assert vocabulary.decode(tokens[:3]) == "<loc_0><loc_999><cut>"


def test_the_model_file_stands_alone(few, base, tuned):
    model = read_model(tuned / "best.safetensors")
    assert str(base.parent) not in json.dumps([model.settings, model.provenance])
    assert len(model.tensors) == len(safetensors.numpy.load_file(base / "model.safetensors"))
    grounder, scan = load_grounder(tuned), Scan(few / "images/sample_00000.png")
    looks = []
    network = grounder._placed.network
    network.florence.model.vision_tower.register_forward_hook(lambda *_: looks.append(1))
    answers = grounder.answer(scan, [f"detect {number}" for number in range(20)])
    assert len(looks) == 1
    assert [answer[-5:] for answer in answers] == ["<cut>"] * 20  # Random weights do not stop.
    with pytest.raises(InputError, match="this model takes 1019"):
        grounder.answer(scan, ["detect " + "x" * 1020])


def test_a_model_file_cannot_name_code_to_fetch(tuned, tmp_path):
    model, path = read_model(tuned / "best.safetensors"), tmp_path / "changed.safetensors"
    model.settings["shape"]["text"]["_attn_implementation"] = "eager"
    path.write_bytes(serialize_model(model))
    with pytest.raises(InputError, match="_attn_implementation is no key"):
        load_grounder(path)


def test_the_split_is_by_image_and_a_run_goes_on(few, tuned, tmp_path):
    split = json.loads((tuned / "split.json").read_bytes())
    train, val = ({page["image"] for page in split[part]} for part in ("train", "val"))
    assert (len(train), len(val), len(train | val)) == (2, 1, 3)
    htrseg.train(data=few, start=tuned, output=tmp_path, epochs=1, changes=BRIEF)
    steps = torch.load(tmp_path / "state.pt")["standing"]["step"]
    htrseg.train(output=tmp_path, epochs=2, resume=True)
    assert torch.load(tmp_path / "state.pt")["standing"]["step"] == 2 * steps


def test_what_cannot_be_learned_is_left_out_and_named(few, tmp_path):
    data, listener = shutil.copytree(few, tmp_path / "data"), Listener()
    samples = read_samples(few)
    long = replace(samples[0], question="points out aaa", answer="<sep>".join(["<loc_1>" * 2] * 4))
    lost = replace(samples[0], image="lost.png")
    wrong = replace(samples[-1], question="detect b", answer="<loc_1>")
    (data / "qa_samples.jsonl").write_bytes(serialize_samples([*samples, long, lost, wrong]))
    result = htrseg.train(
        "grounding-tiny", data=data, output=tmp_path, epochs=1, changes=BRIEF, observer=listener
    )
    assert "and 1 that are too long" in listener.heard
    assert "Failed lost.png" in listener.heard
    assert "'<loc_1>' is neither boxes nor None" in listener.heard
    assert result.failed_pages == 2


def test_wrong_calls_name_their_cause(few, base, tuned, tmp_path):
    own_code, partial = (shutil.copytree(base, tmp_path / name) for name in ("code", "partial"))
    config = json.loads((base / "config.json").read_bytes())
    config["text_config"]["model_type"] = "florence2_language"
    (own_code / "config.json").write_text(json.dumps(config))
    tensors = safetensors.numpy.load_file(base / "model.safetensors")
    del tensors["model.multi_modal_projector.image_projection.weight"]
    safetensors.numpy.save_file(tensors, partial / "model.safetensors")
    for message, options in {
        "give --base hf:": {},
        "no folder with a readable config.json": {"base": tmp_path / "nowhere"},
        "without code of its own": {"base": own_code},
        "image_projection.weight is missing": {"base": partial},
        "not both": {"base": base, "start": tuned},
        "are training pages too": {"base": base, "val": few},
        "no questions in": {"base": base, "val": base},
    }.items():
        with pytest.raises(InputError, match=message):
            htrseg.train("grounding", data=few, output=tmp_path / "run", **options)


def test_a_repository_gives_its_weights_and_no_code(base, monkeypatch):
    fetched = []

    def snapshot(repository, allow_patterns):
        fetched.append((repository, [p for p in allow_patterns if p.endswith((".py", ".bin"))]))
        return str(base)

    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda _, file, **__: base / file)
    monkeypatch.setattr("huggingface_hub.snapshot_download", snapshot)
    assert bases.read_base("hf:owner/name").shape.picture.size == (64, 64)
    assert fetched == [("owner/name", [])]


def test_a_missing_library_names_the_extra(few, tuned, monkeypatch):
    for name in [name for name in sys.modules if name.startswith("htrseg.models.florence")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(InputError, match=r"htrseg\[hf\]"):
        load_grounder(tuned)
