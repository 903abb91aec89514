import errno
import os
from dataclasses import replace
from pathlib import Path

import batch_tasks
import pytest
from page_files import put

from htrseg.batch.machine import WORKER_BYTES, default_workers
from htrseg.batch.options import Options, Progress
from htrseg.batch.pool import map_items
from htrseg.batch.runner import Command, run
from htrseg.errors import InputError
from htrseg.formats.inputs import find_pages
from htrseg.formats.journal import written_files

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
    files = (p for p in out.rglob("*") if p.is_file() and p.suffix != ".jsonl")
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


@pytest.mark.parametrize(
    ("cpu", "memory"), [("50000 100000", "max"), ("max 100000", str(WORKER_BYTES + 1))]
)
def test_a_container_limits_the_workers(tmp_path, cpu, memory):
    put(tmp_path / "cpu.max", cpu), put(tmp_path / "memory.max", memory)
    assert default_workers(["cpu"], tmp_path) == 1
