import errno
import itertools
import multiprocessing
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import batch_tasks
import pytest
from page_files import image, put
from PIL import Image

from htrseg.batch import machine, pool, runner
from htrseg.batch.machine import WORKER_BYTES, default_workers
from htrseg.batch.options import Options, Progress
from htrseg.batch.pool import map_items
from htrseg.batch.runner import Command, run
from htrseg.cli import progress
from htrseg.errors import InputError
from htrseg.formats.inputs import find_pages
from htrseg.formats.journal import outcomes, written_files

SHOUT = Command(task=batch_tasks.shout, outputs=lambda s: {f"{s.name}.txt": ""}, settings={"v": 1})
CHANGED = replace(SHOUT, settings={"v": 2})


@pytest.fixture
def scans(tmp_path):
    put(tmp_path / "scans/a.png", "a"), put(tmp_path / "scans/v/b.png", "b")
    return tmp_path / "scans"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def shout(scans, out, command=SHOUT, **options):
    options = Options(**options)
    return run(command, find_pages([scans]), out, options, options.light_workers)


def contents(out):
    files = (p for p in out.rglob("*") if p.is_file() and p.parent.name != ".htrseg")
    return {path.relative_to(out).as_posix(): path.read_text() for path in files}


def causes(report):
    return {Path(failure.file).name: failure.cause for failure in report.failures}


def test_a_rerun_does_only_what_is_missing_or_out_of_date(scans, out):
    assert shout(scans, out).done == ["a", "v/b"]
    assert contents(out) == {"a.txt": "A", "v/b.txt": "B"}
    assert shout(scans, out).skipped == ["a", "v/b"]
    (out / "a.txt").unlink()
    assert shout(scans, out).done == ["a"]
    os.utime(put(scans / "v/b.png", "c"), (0, 0))
    assert shout(scans, out).done == ["v/b"]
    assert contents(out) == {"a.txt": "A", "v/b.txt": "C"}
    assert shout(scans, out, CHANGED).done == ["a", "v/b"]


def test_a_corrected_file_is_kept_unless_overwriting(scans, out):
    shout(scans, out)
    put(out / "a.txt", "corrected")
    again = shout(scans, out)
    assert (again.corrected, again.done, again.failures) == (["a"], [], [])
    assert "was changed since" in causes(shout(scans, out, CHANGED))["a.png"]
    assert contents(out)["a.txt"] == "corrected"
    assert shout(scans, out, overwrite=True).done == ["a", "v/b"]
    assert contents(out)["a.txt"] == "A"


def test_a_foreign_file_is_kept(scans, out):
    put(out / "a.txt", "mine")
    assert "not written by htrseg" in causes(shout(scans, out))["a.png"]
    assert contents(out) == {"a.txt": "mine", "v/b.txt": "B"}


def test_an_input_is_kept_even_if_we_wrote_it(scans, out):
    to_png = replace(SHOUT, outputs=lambda source: {f"{source.name}.png": ""})
    shout(scans, out, to_png)
    assert "is the scan itself" in causes(shout(out, out, to_png))["a.png"]


def test_another_page_of_the_same_name_does_not_take_the_file(scans, out, tmp_path):
    shout(scans, out)
    other = put(tmp_path / "other/a.png", "other")
    assert f"is the result for {scans / 'a.png'}" in causes(shout(other, out))["a.png"]
    assert contents(out)["a.txt"] == "A"


def test_a_result_outlives_its_input(scans, out, tmp_path):
    shout(scans, out)
    scans.rename(tmp_path / "done")
    other = put(tmp_path / "next/a.png", "other")
    assert "is the result for" in causes(shout(other, out))["a.png"]
    assert contents(out)["a.txt"] == "A"


def test_inputs_that_were_moved_are_not_done_again(scans, out, tmp_path):
    shout(scans, out)
    assert shout(scans.rename(tmp_path / "moved"), out).done == []


def test_a_file_that_is_changed_while_the_run_goes_on_is_kept(scans, out):
    class Corrector(Progress):
        def begin(self, pages):
            put(out / "a.txt", "corrected")

    shout(scans, out)
    assert list(causes(shout(scans, out, CHANGED, progress=Corrector()))) == ["a.png"]
    assert contents(out)["a.txt"] == "corrected"


def test_a_run_that_is_stopped_between_journal_and_rename_continues(scans, out, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    shout(scans, out)
    put(scans / "a.png", "new")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", interrupt)
        shout(scans, out)
    assert [record.output for record in written_files(out)].count("a.txt") == 2
    assert contents(out) == {"a.txt": "A", "v/b.txt": "B"}
    put(out / ".htrseg/cut-off.jsonl", '{"output": "a.t')
    assert shout(scans, out).done == ["a"]
    assert contents(out)["a.txt"] == "NEW"


def test_a_full_disk_stops_the_run(scans, out, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        shout(scans, out)
    assert contents(out) == {}


def test_bad_pages_are_named_and_tried_again(scans, out):
    put(scans / "c.png", "raise"), put(scans / "d.png", "bug"), put(scans / "e.png", "warn")
    report = shout(scans, out)
    assert causes(report) == {
        "c.png": "it asked for it",
        "d.png": "ZeroDivisionError: division by zero",
    }
    assert (report.done, report.warnings) == (["a", "e", "v/b"], ["e: a line was lost"])
    assert causes(shout(scans, out)) == causes(report)


def test_a_dead_worker_costs_one_page(scans, out):
    put(scans / "0.png", "die"), put(scans / "1.png", "die"), put(scans / "c.png", "raise")
    failed = causes(shout(scans, out, workers=2))
    assert sorted(failed) == ["0.png", "1.png", "c.png"]
    assert "worker died (signal 9" in failed["0.png"]
    assert contents(out) == {"a.txt": "A", "v/b.txt": "B"}


def test_shards_share_out_every_page_once(scans, out):
    put(scans / "a.jpg", "j")
    done = [shout(scans, out, shard=(i, 4)).done for i in (1, 2, 3, 4)]
    assert done == [["a.jpg"], ["a.png"], ["v/b"], []]
    assert shout(scans, out).done == []


def test_workers_start_once_with_one_thread_and_their_own_device():
    results = [r for _, r in map_items(batch_tasks.describe_worker, range(50), ["one", "two"])]
    starts = {(r["pid"], r["start"], r["device"]) for r in results}
    assert len(results) == 50
    assert len(starts) == len({r["device"] for r in results}) <= 2
    assert all(r["threads"] == {1} and r["pid"] != os.getpid() for r in results)


@pytest.mark.usefixtures("guarded")
def test_one_page_needs_no_pool_and_leaves_the_process_as_it_was():
    before = dict(os.environ)
    [(_, result)] = map_items(batch_tasks.describe_worker, [0], ["cpu", "cpu"])
    assert (result["pid"], result["threads"]) == (os.getpid(), {1})
    assert dict(os.environ) == before


@pytest.mark.parametrize(
    ("task", "message"),
    [(batch_tasks.refuse_to_start, "no such model"), (batch_tasks.die_at_start, "as they start")],
)
def test_a_task_that_cannot_start_ends_the_run(task, message):
    with pytest.raises(InputError, match=message):
        list(map_items(task, range(9), ["cpu", "cpu"]))


def test_a_script_needs_no_guard(tmp_path):
    script = put(
        tmp_path / "script.py",
        "import batch_tasks\nfrom htrseg.batch.pool import map_items\n"
        "print(len(list(map_items(batch_tasks.keep_time, [1, 2], ['cpu']))))",
    )
    path = os.environ | {"PYTHONPATH": str(Path(__file__).parent)}
    assert subprocess.check_output([sys.executable, script], env=path).split() == [b"2"]


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/", {"cpu.max": "50000 100000", "memory.max": "max"}),
        ("0::/", {"cpu.max": "max 100000", "memory.max": WORKER_BYTES + 1}),
        ("0::/job/step", {"job/memory.max": WORKER_BYTES, "job/step/memory.max": "max"}),
        ("0::/", {"memory.max": 3 * WORKER_BYTES, "memory.stat": f"anon {2 * WORKER_BYTES}"}),
        ("4:memory:/job", {"memory/job/memory.limit_in_bytes": WORKER_BYTES}),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": 100, "cpu/cpu.cfs_period_us": 100}),
    ],
)
def test_a_container_or_a_job_limits_the_workers(tmp_path, monkeypatch, membership, files):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(4), raising=False)
    monkeypatch.setattr(machine.psutil, "virtual_memory", lambda: SimpleNamespace(available=1e12))
    monkeypatch.setattr(machine, "_CGROUP", tmp_path)
    monkeypatch.setattr(machine, "_MEMBERSHIP", put(tmp_path / "cgroup", membership))
    assert default_workers(["cpu"]) == 4
    for name, content in files.items():
        put(tmp_path / name, str(content))
    assert default_workers(["cpu"]) == 1


def test_a_page_that_needs_all_the_memory_is_done_alone(monkeypatch):
    monkeypatch.setattr(pool, "free_memory", lambda: 2 * WORKER_BYTES)
    extra = {20: 5 * WORKER_BYTES}
    spans = dict(
        map_items(
            batch_tasks.keep_time, range(30), ["cpu"] * 2, extra_bytes=lambda n: extra.get(n, 0)
        )
    )
    start, end = spans.pop(20)
    assert len(spans) == 29
    assert all(ended < start for n, (_, ended) in spans.items() if n < 20)
    assert all(began > end for n, (began, _) in spans.items() if n > 20)


def test_a_large_scan_is_known_by_its_header(tmp_path):
    def extra(path):
        return runner._extra_bytes(runner.Job(find_pages([path])[0], {}, {}))

    Image.new("1", (10_000, 10_000)).save(tmp_path / "sheet.png")
    assert WORKER_BYTES + extra(tmp_path / "sheet.png") > 1.2e9  # what `binarize` takes of it
    assert extra(image(tmp_path / "page.png")) == extra(put(tmp_path / "text.png", "x")) == 0


@pytest.mark.usefixtures("guarded")
def test_a_lone_worker_that_dies_or_hangs_costs_one_page(scans, out, monkeypatch):
    monkeypatch.setenv("HTRSEG_PAGE_SECONDS", "2")
    put(scans / "0.png", "die"), put(scans / "1.png", "hang")
    failed = causes(shout(scans, out, workers=1))
    assert list(failed) == ["0.png", "1.png"]
    assert "not done after 2 s" in failed["1.png"]
    assert contents(out) == {"a.txt": "A", "v/b.txt": "B"}
    assert not multiprocessing.active_children()


@pytest.mark.usefixtures("guarded")
def test_even_two_pages_are_done_in_another_process():
    results = dict(map_items(batch_tasks.describe_worker, [0, 1], ["cpu"]))
    assert results[0]["pid"] == results[1]["pid"] != os.getpid()


class After(Progress):
    """Lets something happen once the first page is done."""

    def __init__(self, event):
        self.events = [event]

    def advance(self):
        while self.events:
            self.events.pop()()


def test_a_lost_input_folder_stops_the_run(scans, out, tmp_path):
    for number in range(60):
        put(scans / f"p{number}.png", "p")
    with pytest.raises(InputError, match="20 pages in a row are gone"):
        shout(scans, out, progress=After(lambda: scans.rename(tmp_path / "away")))
    assert len(outcomes(out).failures) == 20
    (tmp_path / "away").rename(scans)
    assert len(shout(scans, out).done) == 61
    assert outcomes(out).failures == []


def test_many_bad_pages_and_one_deleted_do_not_stop_the_run(scans, out):
    for number in range(30):
        put(scans / f"p{number}.png", "raise")
    report = shout(scans, out, progress=After((scans / "p0.png").unlink))
    assert (report.done, len(report.failures)) == (["a", "v/b"], 30)


def test_nothing_is_written_beneath_a_lost_output_folder(scans, out):
    def unmount():
        shutil.rmtree(out)
        out.mkdir()

    with pytest.raises(InputError, match="was it unmounted"):
        shout(scans, out, progress=After(unmount))
    assert not list(out.iterdir())


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("suffix", [".jsonl", ".tmp"])
def test_a_disk_that_refuses_a_write_is_named(scans, out, monkeypatch, suffix):
    def opened(path, mode="r", *more, real=Path.open, **named):
        full = path.suffix == suffix and mode in ("ab", "wb")
        return real(Path("/dev/full") if full else path, mode, *more, **named)

    monkeypatch.setattr(Path, "open", opened)
    with pytest.raises(InputError, match=r"out: cannot write there \(No space left"):
        shout(scans, out)
    assert contents(out) == {}


def test_the_temporary_files_of_a_killed_run_are_removed(scans, out):
    shout(scans, out)
    put(out / "v/.0123456789abcdef.tmp", "half"), put(out / ".mine.tmp", "mine")
    shout(scans, out)
    assert contents(out) == {"a.txt": "A", "v/b.txt": "B", ".mine.tmp": "mine"}


def test_the_list_of_failures_is_of_all_shards_and_shrinks(scans, out):
    bad = [put(scans / name, "raise") for name in ("c.png", "d.png", "e.png")]
    listed = [shout(scans, out, shard=(i, 2)).failure_list for i in (1, 2)][-1]
    assert listed.read_text().splitlines() == [f"{file}: it asked for it" for file in bad]
    put(bad[0], "mended"), bad[1].unlink()
    shout(scans, out)
    assert listed.read_text() == f"{bad[2]}: it asked for it\n"
    put(bad[2], "mended")
    assert shout(scans, out).failure_list is None
    assert not listed.exists()


def test_a_failure_ends_when_the_page_is_found_done(scans, out):
    shout(scans, out)
    put(out / "a.txt", "corrected")
    shout(scans, out, CHANGED)
    assert [failure.file for failure in outcomes(out).failures] == [str(scans / "a.png")]
    shout(scans, out)
    assert outcomes(out).failures == []


def test_a_page_that_fails_within_a_file_is_named(tmp_path, out):
    (pages := [Image.new("L", (9, 9))] * 2)[0].save(tmp_path / "b.tif", append_images=pages[1:])
    failures = shout(tmp_path / "b.tif", out, replace(SHOUT, task=lambda _: lambda _: 1 / 0))
    assert [str(failure).split(": ")[1] for failure in failures.failures] == ["page 1", "page 2"]
    assert outcomes(out).failures == failures.failures


def test_a_log_gets_the_rate_and_the_time_left(monkeypatch, capsys):
    clock = SimpleNamespace(monotonic=itertools.count(0, 5).__next__)
    monkeypatch.setattr(progress, "time", clock)
    shown = progress.ShownProgress()
    shown.begin(1002)
    shown.advance(), shown.advance()
    assert capsys.readouterr().err == "2/1,002 pages, 0.20 a second, 1:23:20 left\n"
