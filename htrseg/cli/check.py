import json
from collections import Counter
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

import htrseg
from htrseg.cli import arguments as arg
from htrseg.cli.console import counted, exit_status, print_table

if TYPE_CHECKING:
    from htrseg.api.checking import Findings


def check(
    data: arg.Data,
    rare: Annotated[
        bool, Option("--rare", help="List where each rare character first occurs.")
    ] = False,
    status: arg.Status = None,
    as_json: arg.Json = False,
    images: arg.Images = None,
    workers: arg.Workers = None,
    shard: arg.Shard = "1/1",
) -> None:
    """Count ground truth, and name each fault with its file and line.

    The exit status is 1 if a page cannot be used at all.
    """
    with arg.running(images, workers, shard, status=status) as options:
        findings = htrseg.check(data, options=options)
    if as_json:
        print(json.dumps(findings.as_dict(), indent=2))
    else:
        _print(findings, rare)
    raise Exit(exit_status(sum(fault.fatal for fault in findings.faults), findings.pages))


def _print(findings: Findings, list_rare: bool) -> None:
    from htrseg.api.checking import RARE
    from htrseg.models.ctc import shown

    for fault in findings.faults:
        place = f"{fault.file}, line {fault.line}" if fault.line else fault.file
        print(f"{place}: {fault.kind}: {fault.detail}")
    for character in findings.rare if list_rare else ():
        print(
            f"{findings.first_seen[character]}: rare: {shown(character)} (U+{ord(character):04X})"
        )
    counts = (
        (findings.pages, "page"),
        (findings.lines, "line"),
        (findings.characters.total(), "character"),
    )
    print("\n" * bool(findings.faults) + ", ".join(counted(*count) for count in counts))
    if findings.heights:
        heights = "Line heights in pixels: median {median:g}, nine in ten from {p5:g} to {p95:g}"
        print(heights.format(**findings.as_dict()["line_heights"]))
    if findings.statuses.keys() - {"NONE"}:
        print("Statuses:", ", ".join(f"{n} {name}" for name, n in findings.statuses.most_common()))
    print(f"Alphabet of {len(findings.characters)}:", *map(shown, sorted(findings.characters)))
    if findings.rare:
        print(f"Rare, with fewer than {RARE} examples:", *map(shown, findings.rare))
    kinds = Counter(fault.kind for fault in findings.faults)
    if kinds:
        print_table(("Fault", "Count"), [(kind, f"{n:,}") for kind, n in kinds.most_common()])
    else:
        print("No faults")
