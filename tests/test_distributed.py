import json
import os
import socket
import subprocess
import sys
import time

import psutil
import pytest
import torch
from program import call

import htrseg
from htrseg.formats.inputs import PageSource
from htrseg.training import ranks
from htrseg.training.split import page_weights

# From the bundled model, so that BatchNorm is frozen; `lines` has no dropout.
QUICK = ["data.crop=128", "data.batch=2", "precision=fp32", "validations=1", "optimiser.warmup=0"]
SETTINGS = [word for change in QUICK for word in ("--set", change)]


def state(run):
    return torch.load(run / "state.pt")


def command(sample, run, *more):
    words = ["-m", "htrseg", "train", "--data", sample, "-o", run, "--device", "cpu", *more]
    return [*map(str, words), *SETTINGS]


@pytest.fixture(scope="module")
def alone(sample, tmp_path_factory):
    run = tmp_path_factory.mktemp("alone")
    htrseg.train(
        data=sample, output=run, epochs=0.25, changes=[*QUICK, "accumulate=2"], device="cpu"
    )
    return run


def assert_same_weights(first, second):
    ours, theirs = state(first)["network"], state(second)["network"]
    start = htrseg.models.registry.open_model("lines").tensors
    moved = sum((ours[name] - torch.tensor(start[name])).abs().sum() for name in start)
    apart = sum((ours[name] - theirs[name]).abs().sum() for name in start)
    assert moved > 10 and apart < 1e-3 * moved


def test_two_processes_reach_the_weights_of_one_with_the_same_total_batch(sample, alone, tmp_path):
    result = call(*command(sample, tmp_path, "--nproc", 2, "--epochs", 0.25)[2:])
    assert result.exit_code == 0 and "2 processes" in result.stderr
    assert state(tmp_path)["standing"]["step"] == state(alone)["standing"]["step"] > 2
    assert_same_weights(alone, tmp_path)
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")


def test_two_launchers_train_as_two_nodes(sample, alone, tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nnodes=2"]
    torchrun += ["--master-addr=127.0.0.1", f"--master-port={port}"]
    nodes = [
        subprocess.Popen(
            [*torchrun, f"--node-rank={rank}", *command(sample, tmp_path, "--epochs", 0.25)],
            stdout=subprocess.PIPE,
            env=os.environ | {"OMP_NUM_THREADS": "1", "GLOO_SOCKET_IFNAME": "lo"},
        )
        for rank in range(2)
    ]
    printed = [node.communicate(timeout=240)[0] for node in nodes]
    assert [node.returncode for node in nodes] == [0, 0]
    assert b"Validation F1" in printed[0] and not printed[1]
    assert_same_weights(alone, tmp_path)


def test_a_killed_rank_ends_the_run_which_then_resumes(sample, tmp_path):
    words = command(sample, tmp_path, "--nproc", 2, "--epochs", 1000)
    words += ["--set", "validations=5000"]
    with subprocess.Popen([sys.executable, *words], stderr=subprocess.PIPE, text=True) as run:
        validations = (row for row in run.stderr if row.startswith("Epoch"))
        for _ in range(3):
            next(validations)
        children = psutil.Process(run.pid).children()
        workers = [child for child in children if "spawn_main" in " ".join(child.cmdline())]
        max(workers, key=lambda worker: worker.pid).kill()
        began, told = time.monotonic(), run.stderr.read()
    assert run.returncode == 1 and "rank 1 failed" in told and "SIGKILL" in told
    assert time.monotonic() - began < 60 and not any(worker.is_running() for worker in workers)

    before = state(tmp_path)["standing"]
    assert "nproc: 2" in call("train", "--resume", "-o", tmp_path, "--print-recipe").stdout
    result = htrseg.train(output=tmp_path, resume=True, epochs=1, nproc=1, device="cpu")
    assert state(tmp_path)["standing"]["step"] > before["step"] > 0
    assert result.before == before["before"] and result.best >= before["best"]


def test_more_processes_than_gpus_is_refused(monkeypatch, sample, tmp_path):
    monkeypatch.setattr(ranks, "resolve_devices", lambda _: ["cuda:0", "cuda:1"])
    with pytest.raises(htrseg.InputError, match="6 processes need a GPU each, but there are 2"):
        htrseg.train(data=sample, output=tmp_path, nproc=6)


def test_each_data_set_gets_the_same_share():
    names = {"big": ["a/1", "a/2", "a/3", "b/4"], "small": ["5"]}
    pages = [PageSource(name=name, dataset=key) for key, some in names.items() for name in some]
    assert list(page_weights(pages, 0).values()) == pytest.approx([1 / 8] * 4 + [1 / 2])
    assert list(page_weights(pages, 1).values()) == pytest.approx([1 / 12] * 3 + [1 / 4, 1 / 2])


def test_shots_are_nested_and_leave_the_validation_pages_alone(sample, tmp_path):
    def chosen(shots):
        run = tmp_path / str(shots)
        htrseg.train("crnn-small", data=sample, output=run, shots=shots, epochs=0.01)
        split = json.loads((run / "split.json").read_text())
        assert [page["name"] for page in split["val"]] == ["p4"]
        return {page["name"] for page in split["train"]}

    one, two = chosen(1), chosen(2)
    assert len(two) == 2 and one < two
    with pytest.raises(htrseg.InputError, match="only 3 pages"):
        chosen(4)
