"""The answers to the three kinds of question."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from htrseg.errors import InputError
from htrseg.formats import questions as published
from htrseg.formats.questions import Question, Size
from htrseg.page import no_points
from htrseg.pipeline.ground import Match, Read, Written


@dataclass(frozen=True)
class Answer:
    question: str
    text: str
    """In the published format."""
    matches: list[Match]
    """The same in pixels, from left to right."""

    def __str__(self) -> str:
        return self.text

    def as_dict(self) -> dict[str, Any]:
        matches = [
            {
                "text": match.text,
                "box": match.box.round(2).tolist(),
                "centres": match.centres.round(2).tolist(),
                "score": None if match.score is None else round(match.score, 4),
            }
            for match in self.matches
        ]
        return {"question": self.question, "answer": self.text, "matches": matches}


def answer_from(page: Read | Written, question: Question, size: Size) -> Answer:
    if question.kind == "what text on point":
        match = page.at(question.point(size))
        return Answer(
            str(question), match.text if match else published.NONE, [*filter(None, [match])]
        )
    matches = sorted(page.find(question.subject), key=lambda match: match.box[:, 0].min())
    if question.kind == "detect":
        text = published.boxes_answer([match.box for match in matches], size)
    else:
        text = published.points_answer([c for match in matches for c in match.centres], size)
    return Answer(str(question), text, matches)


def generated(question: Question, text: str, size: Size) -> Answer:
    """A generative model's answer stands as it is, with whatever pixels can be read from it."""
    shapes = []
    with suppress(InputError):
        if question.kind == "detect":
            shapes = [(box, no_points()) for box in published.parse_boxes(text, size)]
        elif question.kind == "points out" and len(points := published.parse_points(text, size)):
            shapes = [(no_points(), points)]
    matches = [Match(question.subject, box, centres, None) for box, centres in shapes]
    return Answer(str(question), " ".join(text.splitlines()), matches)
