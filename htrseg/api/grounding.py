"""`htrseg ground`: questions about where text is."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from htrseg.api.alignment import place
from htrseg.api.loading import Crew, cached, method_in
from htrseg.api.pages import only_page
from htrseg.api.paths import PathName
from htrseg.api.steps import Steps
from htrseg.batch.options import Options
from htrseg.batch.pool import Failed, map_items
from htrseg.batch.runner import failure_of
from htrseg.direction import has_right_to_left
from htrseg.errors import InputError
from htrseg.formats import questions as published
from htrseg.formats.atomic import obstacle_to, write_atomically
from htrseg.formats.folders import is_markup
from htrseg.formats.inputs import load_page
from htrseg.formats.journal import Failure
from htrseg.formats.transcriptions import Transcribed, read_transcription
from htrseg.models import registry
from htrseg.models.interfaces import Grounder, Use
from htrseg.pipeline.answers import Answer, answer_from, generated
from htrseg.pipeline.ground import Read, Written
from htrseg.pipeline.second_look import looked_at_twice
from htrseg.pipeline.transcribe import WithGlyphs, doubtful_too, segment
from htrseg.pipeline.upright import turn_upright

Asked = tuple[Transcribed, Sequence[published.Question]]


@dataclass
class AnsweredSet:
    samples: list[published.Sample] = field(default_factory=list)
    """In the order of the questions, without those whose image failed."""
    failures: list[Failure] = field(default_factory=list)


def ground(
    source: PathName,
    questions: str | Iterable[str],
    *,
    text: PathName | None = None,
    loose: bool = False,
    draw: PathName | None = None,
    model: PathName = "lines",
    recognizer: PathName = "text",
    images: PathName | None = None,
    device: str | None = None,
    overwrite: bool = False,
) -> list[Answer]:
    """Answers from the page's reading, or from `text`: a transcription as plain text or XML."""
    asked = [
        *map(published.parse_question, [questions] if isinstance(questions, str) else questions)
    ]
    steps = Steps.of(model, recognizer, grouping="none")
    page = Transcribed(**vars(only_page(source, images, afresh=True)))
    if file := Path(text) if text else None:
        page = replace(page, xml=file) if is_markup(file) else replace(page, text=file)
    if draw:
        _check_picture(Path(draw), page, overwrite)
    crew = Crew.of(steps.models, Options(workers=1, device=device))
    answers = _start(steps, crew.threads, loose, crew.devices[0])((page, asked))
    if draw:
        from htrseg.report.answers import draw_answers

        boxes = [[(match.box, match.centres) for match in answer.matches] for answer in answers]
        picture = draw_answers(load_page(page)[1].colour, boxes, Path(draw).suffix)
        write_atomically(Path(draw), picture)
    return answers


def ground_all(
    questions: PathName,
    *,
    loose: bool = False,
    model: PathName = "lines",
    recognizer: PathName = "text",
    options: Options | None = None,
) -> AnsweredSet:
    """Answers a `qa_samples.jsonl`, looking at each image once."""
    path, options = Path(questions), options or Options()
    steps = Steps.of(model, recognizer, grouping="none")
    samples, rows = published.read_samples(path), defaultdict(list)
    for row, sample in enumerate(samples):
        rows[sample.image].append(row)
    work: list[Asked] = [
        (
            Transcribed(name=name, image=published.find_image(path, name, options.image_folder)),
            [published.parse_question(samples[row].question) for row in rows[name]],
        )
        for name in options.share(list(rows))
    ]
    crew, result = Crew.of(steps.models, options), AnsweredSet()
    answers: dict[int, str] = {}
    task = partial(_start, steps, crew.threads, loose)
    options.progress.begin(len(work))
    with closing(map_items(task, work, crew.workers(len(work)))) as outcomes:
        for (source, _), outcome in outcomes:
            if isinstance(outcome, Failed):
                result.failures.append(failure_of(source.files, outcome.cause))
                options.progress.tell(str(result.failures[-1]))
            else:
                answers.update(zip(rows[source.name], map(str, outcome), strict=True))
            options.progress.advance()
    result.samples = [replace(samples[row], answer=answers[row]) for row in sorted(answers)]
    return result


def _check_picture(path: Path, page: Transcribed, overwrite: bool) -> None:
    if path.exists() and any(file.exists() and path.samefile(file) for file in page.files):
        raise InputError(f"{path} is the input: name another file")
    if path.exists() and not (overwrite and path.is_file()):
        raise InputError(f"{path} exists: name another file, or give --overwrite")
    if obstacle := obstacle_to(path.parent):
        raise InputError(f"{path} cannot be written: {obstacle} is no folder, or is read-only")


def _start(steps: Steps, threads: int, loose: bool, device: str) -> Callable[[Asked], list[Answer]]:
    assert steps.model
    if "grounder" in method_in(steps.model).roles:
        return partial(_generate, cached(registry.load_grounder, steps.model, Use(device, threads)))
    models = steps.load(device, threads)
    segmenter, reader = models.segmenter, models.locator
    assert segmenter

    def work(asked: Asked) -> list[Answer]:
        source, questions = asked
        index: Read | Written
        page, scan = load_page(source)
        if source.text or page.text.strip():
            place(models, page, scan, read_transcription(source.text) if source.text else None)
            if not any(line.confidence for line in page.lines):
                raise InputError(f"{source.text or source.xml}: its text was not found on the page")
            index = Written(page.lines, loose)
        else:
            if not page.regions:
                page.regions = segment(scan, segmenter, doubtful_too(segmenter))
                if has_right_to_left(reader.alphabet):
                    turn_upright(page.lines, scan, WithGlyphs(reader))
            index = Read(looked_at_twice(scan, page.lines, reader), loose)
        return [answer_from(index, question, scan.grey.shape[::-1]) for question in questions]

    return work


def _generate(grounder: Grounder, asked: Asked) -> list[Answer]:
    source, questions = asked
    if source.text or source.xml:
        raise InputError("a generative grounder answers from the image alone, not from a text")
    scan = load_page(source)[1]
    texts = grounder.answer(scan, [str(question) for question in questions])
    return [
        generated(q, text, scan.grey.shape[::-1]) for q, text in zip(questions, texts, strict=True)
    ]
