"""Sets of questions as training data. An image is a page, whose markup is the set's file."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from htrseg.errors import InputError
from htrseg.formats import questions
from htrseg.formats.folders import absolute
from htrseg.formats.inputs import PageSource, fit_page
from htrseg.imaging import Scan
from htrseg.models.learning import Asked, Example
from htrseg.page import Page

type Answered = list[tuple[questions.Question, str]]
type QuestionSets = Mapping[Path, Mapping[str, Answered]]
"""By file, and by the name that it gives an image."""


def question_pages(paths: Sequence[Path]) -> list[PageSource]:
    """A page for each image, so that no image's questions are split between the parts."""
    pages = []
    for file in dict.fromkeys(absolute(questions.samples_file(path)) for path in paths):
        if not file.is_file():
            raise InputError(f"no questions in {file}: `htrseg synth --style strings` makes them")
        for name in sorted(_by_image(file)):
            image = None
            with suppress(InputError):  # It fails when its turn comes.
                image = questions.find_image(file, name)
            pages.append(PageSource(name=name, image=image, xml=file, dataset=str(file)))
    return pages


def read_sets(pages: Iterable[PageSource]) -> QuestionSets:
    return {file: _by_image(file) for file in {page.xml for page in pages} if file}


def load_asked(source: PageSource, sets: QuestionSets) -> Example:
    assert source.xml
    if source.image is None:
        raise InputError(f"it is neither in images/ nor beside {source.xml}")
    annotation = source.xml.parent / questions.annotation_name(source.name)
    asked = Asked(sets[source.xml].get(source.name, []), questions.read_annotation(annotation))
    return Example(fit_page(Page(), source.image), Scan(source.image), asked=asked)


def _by_image(file: Path) -> dict[str, Answered]:
    images = defaultdict(list)
    for sample in questions.read_samples(file):
        if sample.answer is None:
            raise InputError(f"{file}: `{sample.question}` on {sample.image} has no true answer")
        images[sample.image].append((questions.parse_question(sample.question), sample.answer))
    return images
