"""A report of pages that opens from disk in a browser."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from htrseg.api.paths import Inputs, PathName, as_paths
from htrseg.api.scores import Scores
from htrseg.api.tallying import pair_up
from htrseg.batch.options import Options
from htrseg.batch.outputs import OutputFolder
from htrseg.batch.runner import Command, Job, Product, Report, run
from htrseg.errors import InputError
from htrseg.formats import fit_to_image
from htrseg.formats.digests import digest
from htrseg.formats.folders import absolute
from htrseg.formats.inputs import PageSource, find_pages, load_page, read_markup
from htrseg.formats.journal import Failure, journalled_above, outcomes, stamp
from htrseg.formats.questions import Sample, find_image, read_samples, samples_file
from htrseg.formats.truth import find_truth
from htrseg.metrics import TextCounts
from htrseg.page import Page
from htrseg.report import site
from htrseg.report.comparison import compare
from htrseg.report.page_data import describe, summarize

_PAGES_PER_WORKER = 10
_NO_RESULT = " (no result)"


@dataclass(frozen=True)
class _Extras:
    """What a page is shown with."""

    truth: PageSource | None = None
    has_result: bool = True
    samples: Sequence[Sample] = ()


def view(
    inputs: Inputs,
    output: PathName,
    *,
    truth: Inputs | None = None,
    options: Options | None = None,
) -> Report:
    """`htrseg view`: the report is `index.html` in the output folder."""
    paths, folder, options = as_paths(inputs), Path(output), options or Options()
    found = find_pages(paths, images=options.image_folder, exclude=folder)
    pages: dict[PageSource, _Extras] = dict.fromkeys(found, _Extras())
    notes: list[str] = []
    if truth:
        pages, notes = _with_truth(found, paths, as_paths(truth), options)
    for note in notes:
        options.progress.tell(note)
    samples = _questions(paths, options)
    extras = {s.name: replace(e, samples=samples.get(s.image, ())) for s, e in pages.items()}
    command = Command(
        task=partial(_start, extras),
        outputs=partial(_outputs, extras),
        settings={"command": "view", "version": site.VERSION},
    )
    whole = options.shard[1] == 1
    if whole:  # First, so that another's index.html is refused before the work.
        _write(folder, site.static_files().items(), options)
    report = run(command, list(pages), folder, options, partial(_workers, options))
    if whole:
        confidences, earlier = _earlier_runs(found, paths)
        failures = list(dict.fromkeys([*earlier, *report.failures]))
        shown = {*report.done, *report.skipped}
        listed = [site.Listed(s.name, confidences.get(s.xml)) for s in pages if s.name in shown]
        title = ", ".join(absolute(path).name for path in paths[:3]) + ", …" * (len(paths) > 3)
        index = site.index_files(folder, title, listed, failures, notes)
        _write(folder, index, options)
    else:
        options.progress.tell("When all shards are done, run this without --shard for the index")
    return report


def _with_truth(
    found: list[PageSource], paths: list[Path], truth: list[Path], options: Options
) -> tuple[dict[PageSource, _Extras], list[str]]:
    """As in scoring, a true page that a folder has no result for counts as missed."""
    true_pages = find_truth(truth, images=options.image_folder, exclude=paths[0])
    scores, results = Scores(TextCounts, {}), [source for source in found if source.xml]
    true_pages = [source for source in true_pages if source.xml]
    pairs = pair_up(scores, true_pages, results, paths[0], "PAGE or ALTO file", Options())
    partners = {pair.predicted: pair.truth for pair in pairs}
    pages = {}
    for source in results:
        partner = partners.get(source)
        shown = replace(source, image=partner.image) if partner and not source.image else source
        pages[shown] = _Extras(partner)
    missed = any(path.is_dir() for path in paths)
    for pair in pairs:
        if missed and not pair.predicted:
            pages[replace(pair.truth, name=pair.truth.name + _NO_RESULT)] = _Extras(
                pair.truth, False
            )
    fate = "counted as missed" if missed else "left out"
    counts = {
        f"True pages without a result, {fate}": len(scores.missing_predictions),
        "Pages without truth": len(scores.unpaired_predictions),
        "Images without XML, left out": len(found) - len(results),
    }
    return pages, [f"{what}: {count:,}" for what, count in counts.items() if count]


def _questions(paths: list[Path], options: Options) -> Mapping[Path | None, Sequence[Sample]]:
    """By image, those of the data sets among the inputs."""
    samples: dict[Path | None, list[Sample]] = defaultdict(list)
    for path in paths:
        if path.is_dir() and samples_file(path).is_file():
            for sample in read_samples(path):
                with suppress(InputError):  # No page, so nothing to show it on.
                    image = find_image(path, sample.image, options.image_folder)
                    samples[absolute(image)].append(sample)
    return samples


def _earlier_runs(
    found: list[PageSource], paths: list[Path]
) -> tuple[Mapping[Path | None, float], list[Failure]]:
    """Confidences by file, and the failures in those output folders that are inputs as a whole."""
    given = {absolute(path) for path in paths}
    places = given | {source.xml.parent for source in found if source.xml}
    confidences: dict[Path | None, float] = {}
    failures = []
    for folder in sorted({above for place in places for above in journalled_above(place)}):
        known = outcomes(folder)
        confidences.update(known.confidences.items())
        if not given.isdisjoint((folder, *folder.parents)):
            failures += known.failures
    return confidences, failures


def _workers(options: Options, pages: int) -> list[str]:
    return options.worker_devices(["cpu"], pages // _PAGES_PER_WORKER)


def _outputs(extras: Mapping[str, _Extras], source: PageSource) -> dict[str, str]:
    """A file's kind is part of its key, so a page is made again when its extras change."""
    own = extras[source.name]
    truth = own.truth and [stamp(file) for file in own.truth.files]
    return dict.fromkeys(site.page_paths(source.name), digest(ascii((truth, own.samples)).encode()))


def _start(extras: Mapping[str, _Extras], _device: str) -> Callable[[Job], Product]:
    return lambda job: _show(job, extras[job.source.name])


def _show(job: Job, extras: _Extras) -> Product:
    page, scan = load_page(job.source) if job.source.image else (read_markup(job.source), None)
    if not extras.has_result:
        page.regions = []
    comparison = compare(_fitted(read_markup(extras.truth), page), page) if extras.truth else None
    data = describe(page, scan.colour if scan else None, comparison, extras.samples)
    files = site.page_files(job.source.name, data, summarize(page, comparison))
    tallies = {"Pages shown without their scan (see --images)": int(scan is None)}
    return Product({path: files[path] for path in job.outputs}, tallies=tallies)


def _fitted(truth: Page, page: Page) -> Page:
    if not page.width or not page.height:
        return truth
    try:
        return fit_to_image(truth, round(page.width), round(page.height))
    except InputError as error:
        raise InputError(f"its truth does not fit: {error}") from error


def _write(folder: Path, files: Iterable[tuple[str, bytes]], options: Options) -> None:
    """Files that belong to no page, under the same rules as those that do."""
    output = OutputFolder(folder, (), options.overwrite)
    try:
        with closing(output.journal):
            for path, data in files:
                output.write({path: data}, PageSource(name=path), {path: digest(data)}, ())
    except OSError as error:
        raise InputError(f"{error.filename or folder}: {error.strerror}") from error
