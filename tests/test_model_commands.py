"""The commands that run the bundled models, from file to file."""

import json
import shutil
from dataclasses import replace

import pytest
from page_files import page_xml, put
from PIL import Image
from program import call, imports_of

import htrseg
from htrseg.api.demo import DEMO_PAGE
from htrseg.formats import sniff
from htrseg.formats.model_file import fingerprint, read_model, serialize_model
from htrseg.models.files import model_path


@pytest.fixture(scope="module")
def transcribed():
    return htrseg.transcribe(DEMO_PAGE, device="cpu")


@pytest.fixture(autouse=True)
def scan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scans").mkdir()
    return shutil.copy(DEMO_PAGE, tmp_path / f"scans/a{DEMO_PAGE.suffix}")


def run(command):
    result = call(*command.split(), "--device", "cpu")
    assert result.exit_code == 0, result.stderr
    return result.stdout


def test_transcribe_ignores_xml_beside_the_image_and_a_rerun_skips(transcribed, tmp_path):
    page_xml(tmp_path / "scans/a.xml")
    assert len(transcribed.lines) > 3 and all(line.text for line in transcribed.lines)
    assert run("transcribe scans -o out") == "1 page written to out\n"
    assert htrseg.read("out/a.xml").text == transcribed.text
    assert "1 skipped" in run("transcribe scans -o out")
    assert "1 page written" in run("transcribe scans -o out --score 0.123")


@pytest.mark.parametrize("second", ["recognize", "transcribe"])
def test_segmenting_and_then_reading_is_transcribing(transcribed, second):
    run("segment scans -o lines -f alto")
    assert [line.text for line in htrseg.read("lines/a.xml").lines] == [""] * len(transcribed.lines)
    run(f"{second} lines -o out")
    assert htrseg.read("out/a.xml").text == transcribed.text
    assert sniff("out/a.xml") == "alto"


def test_lines_keep_their_text_unless_it_is_to_be_replaced():
    page = htrseg.segment("scans", device="cpu")
    page.lines[0].text = "corrected"
    htrseg.write(page, "scans/a.xml")
    assert "(see --replace-text): 1" in call("recognize", "scans", "-o", "kept").stderr
    run("recognize scans -o replaced --replace-text")
    kept, replaced = (htrseg.read(f"{name}/a.xml").lines for name in ("kept", "replaced"))
    assert kept[0].text == "corrected" != replaced[0].text
    assert kept[1].text == replaced[1].text != ""


def test_lines_that_cannot_be_read_are_reported(transcribed, tmp_path):
    size = int(transcribed.width), int(transcribed.height)
    page_xml(tmp_path / "scans/a.xml", [((0, 0, 0, 0), "")], size)
    assert "a: 1 of 1 lines" in call("recognize", "scans", "-o", "out").stderr
    with pytest.warns(UserWarning, match="1 of 1 lines"):
        htrseg.recognize("scans/a.xml")


def test_workers_do_the_good_pages_and_name_the_bad(transcribed, scan, tmp_path):
    Image.new("L", (300, 400), 255).save("scans/blank.png")
    put(tmp_path / "scans/text.jpg", "not an image")
    (tmp_path / "scans/cut.png").write_bytes(scan.read_bytes()[:3000])
    result = call("transcribe", "scans", "-o", "out", "-f", "txt", "--workers", "2")
    assert (result.exit_code, result.stdout) == (1, "2 pages written to out, 2 failed\n")
    assert "text.jpg: " in result.stderr and "cut.png: " in result.stderr
    assert (tmp_path / "out/a.txt").read_text("utf-8").splitlines() == transcribed.text.splitlines()


def test_cer_transcribes_first_or_reads_predicted_lines():
    page = htrseg.transcribe("scans", device="cpu")
    page.lines[0].text += "###"
    page.lines[0].words = []
    htrseg.write(page, "scans/a.xml")
    assert json.loads(run("cer scans --json"))["edits"] == 3
    run("segment scans -o lines")
    assert call("cer", "scans", "--predicted", "lines").exit_code == 2
    assert json.loads(run("cer scans --predicted lines --recognizer text --json"))["cer"] < 0.1


def test_scores_on_training_pages_are_pointed_out(transcribed, scan, tmp_path):
    model = read_model(model_path("lines"))
    learned = replace(model, provenance={"pages": [fingerprint(scan)]})
    (tmp_path / "learned.safetensors").write_bytes(serialize_model(learned))
    htrseg.write(transcribed, "scans/a.xml")
    assert "trained on: 1 page (a)" in call("cer", "scans", "--model", "learned.safetensors").stderr
    run("segment scans -o lines --model learned.safetensors")
    assert htrseg.evaluate("scans", "lines").trained_on == ["a"]


def test_transcribe_imports_neither_torch_nor_scipy():
    imported = imports_of("transcribe scans -o out --device cpu")
    assert "onnxruntime.capi" in imported
    assert not imported & {"torch", "scipy"}


def test_a_corrected_file_wins_over_its_untouched_twin(tmp_path):
    run("transcribe scans -o out -f page -f alto")
    assert htrseg.cer("out", "out").uncorrected == ["a"]
    page = htrseg.read("out/alto/a.xml")
    page.lines[0].text = "corrected"
    htrseg.write(page, "out/alto/a.xml")
    htrseg.convert("out", "text", formats="txt")
    (text,) = (tmp_path / "text").rglob("*.txt")
    assert text.read_text("utf-8").startswith("corrected\n")


def test_uncorrected_output_is_not_learned_from():
    run("transcribe scans -o out")
    result = call("train", "text", "--data", "out", "-o", "run")
    assert result.exit_code == 2 and "nobody corrected: 1" in result.stderr


def test_images_that_moved_along_with_the_results_are_found(tmp_path):
    run("segment scans -o lines")
    (tmp_path / "moved").mkdir()
    for name in ("scans", "lines"):
        shutil.move(name, "moved")
    assert run("recognize moved/lines -o out") == "1 page written to out\n"
