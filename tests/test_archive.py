"""The real program on small pages, however it is disturbed or shared out."""

import os
import random
import re
import signal
import subprocess
import sys
import time
from contextlib import closing

import batch_tasks
import psutil
import pytest
from page_files import page_xml, put
from PIL import Image
from program import call

import htrseg
from htrseg.api.demo import DEMO_PAGE
from htrseg.batch import cluster as dask_runs
from htrseg.batch.options import Options
from htrseg.batch.runner import Command, run
from htrseg.errors import InputError
from htrseg.formats.inputs import find_pages
from htrseg.formats.journal import outcomes

PAGES = 48
FORMATS = ("-f", "page", "-f", "txt", "-f", "hiertext")


@pytest.fixture(scope="module")
def scans(tmp_path_factory):
    folder, sample = tmp_path_factory.mktemp("scans"), Image.open(DEMO_PAGE)
    for n in range(PAGES):
        (volume := folder / f"v{n % 3}").mkdir(exist_ok=True)
        sample.crop((140, 235 + 9 * n, 400, 315 + 9 * n)).save(volume / f"{n:02}.jpg")
    return folder


@pytest.fixture(scope="module")
def undisturbed(scans, tmp_path_factory):
    out = tmp_path_factory.mktemp("undisturbed")
    assert start(scans, out).wait() == 0
    assert len(files(out)) == 3 * PAGES + 1
    assert sum(bool(file.read_text()) for file in out.rglob("*.txt")) > PAGES / 2
    return files(out)


def start(scans, out, *more, **how):
    command = [sys.executable, "-m", "htrseg", "transcribe", scans, "-o", out, *FORMATS, *more]
    return subprocess.Popen([*command, "--workers", "1"], **how)


def files(out):
    """Hidden ones too, but for the journals, and without timestamps."""
    return {
        path.relative_to(out): re.sub(rb"<(Created|LastChange)>[^<]*", b"", path.read_bytes())
        for path in out.rglob("*")
        if path.is_file() and path.suffix != ".jsonl"
    }


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def written(out):
    return len(list(out.glob("v?/*.xml")))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_run_that_is_killed_five_times_gives_the_same_files(scans, undisturbed, tmp_path):
    chance = random.Random(7)
    for _ in range(5):
        process, goal = start(scans, tmp_path), written(tmp_path) + chance.randint(1, 4)
        until(lambda goal=goal: written(tmp_path) >= goal)
        workers = psutil.Process(process.pid).children()
        time.sleep(chance.uniform(0, 0.02))
        process.kill()
        assert process.wait() == -signal.SIGKILL
        until(lambda workers=workers: all(map(has_ended, workers)))
    assert start(scans, tmp_path).wait() == 0
    assert files(tmp_path) == undisturbed


def test_three_shards_at_once_give_the_same_files(scans, undisturbed, tmp_path):
    shards = [start(scans, tmp_path, "--shard", f"{n}/3") for n in (1, 2, 3)]
    assert [shard.wait() for shard in shards] == [0, 0, 0]
    assert files(tmp_path) == undisturbed
    confidences = outcomes(tmp_path).confidences
    assert all(0 <= confidences[file] <= 1 for file in tmp_path.glob("v?/*.xml"))


def test_ctrl_c_stops_the_run_and_leaves_whole_files(scans, undisturbed, tmp_path):
    # A program that runs in the background would hand down its deafness to Ctrl-C.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = start(scans, tmp_path, stderr=subprocess.PIPE, process_group=0)
    signal.signal(signal.SIGINT, before)
    until(lambda: written(tmp_path))
    os.killpg(process.pid, signal.SIGINT)
    assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert files(tmp_path).items() < undisturbed.items()


def test_lines_that_cross_themselves_or_lie_outside_are_not_dropped(scans, tmp_path):
    boxes = [(5, 5, 250, 40), (5, 40, 250, 75), (900, 900, 950, 950), (9, 9, 9, 9)]
    xml = page_xml(tmp_path / "00.xml", [(box, "") for box in boxes], (260, 80), "00.jpg")
    put(xml, xml.read_text().replace("250,5 250,40", "250,40 250,5"))
    result = call("recognize", xml, "--images", scans, "-o", tmp_path / "out")
    assert result.exit_code == 0
    assert re.search(r"00: [12] of 4 lines mark no part of the image", result.stderr)
    assert len(htrseg.read(tmp_path / "out/00.xml").lines) == 4


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        worker_dashboard_address=None,
    ) as local:
        yield local


def test_a_cluster_that_loses_a_worker_gives_the_same_files(scans, undisturbed, cluster, tmp_path):
    process = start(scans, tmp_path, "--scheduler", cluster.scheduler_address)
    until(lambda: written(tmp_path) >= 3)
    os.kill(cluster.workers[0].pid, signal.SIGKILL)
    assert written(tmp_path) < PAGES
    assert process.wait() == 0
    assert files(tmp_path) == undisturbed


def test_a_page_that_kills_or_hangs_costs_a_cluster_that_page(cluster, tmp_path, monkeypatch):
    monkeypatch.setenv("HTRSEG_PAGE_SECONDS", "2")
    pages = [put(tmp_path / f"in/{text}.png", text) for text in ("a", "die", "hang", "raise", "z")]
    command = Command(task=batch_tasks.shout, outputs=lambda s: {s.name: ""}, settings={})
    options = Options(scheduler=cluster.scheduler_address)
    report = run(command, find_pages(pages), tmp_path / "out", options, options.light_workers)
    assert sorted(report.done) == ["a", "z"]
    died, hung, _ = outcomes(tmp_path / "out").failures
    assert ("worker died" in died.cause, "not done after 2 s" in hung.cause) == (True, True)


def test_a_cluster_loads_once_a_worker_and_holds_few_pages(cluster):
    address, results = cluster.scheduler_address, []
    for _, result in dask_runs.map_on_cluster(
        batch_tasks.describe_worker, range(40), "cpu", address, print
    ):
        results.append(result)
        # Twice the pages in flight, as the scheduler forgets the last ones a moment later.
        assert len(cluster.scheduler.tasks) <= 2 * 2 * 2
    assert len(results) == 40
    assert len({result["start"] for result in results}) <= 2
    assert all(result["threads"] == {1} for result in results)
    assert not any(psutil.pid_exists(result["pid"]) for result in results)


def test_a_task_that_cannot_start_ends_the_run_on_a_cluster(cluster):
    task, address = batch_tasks.refuse_to_start, cluster.scheduler_address
    with pytest.raises(InputError, match="cannot start: no such model"):
        list(dask_runs.map_on_cluster(task, range(9), "cpu", address, print))


def test_a_lost_scheduler_ends_the_run(cluster):
    """Last, as it closes the cluster."""
    address = cluster.scheduler_address
    results = dask_runs.map_on_cluster(batch_tasks.keep_time, range(99), "cpu", address, print)
    with closing(results), pytest.raises(InputError, match="was lost"):
        next(results)
        cluster.close()
        list(results)
