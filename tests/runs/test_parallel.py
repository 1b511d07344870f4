import functools
import itertools
import os
import shutil
import signal
import stat
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from parallel_work import Constant, die_elsewhere, facts, noted, scaled, slow_pid

from idiovox import InputError, Recording, ResourceError
from idiovox.recording import Entry
from idiovox.runs import parallel, workers
from idiovox.runs.cache import recording_key
from idiovox.runs.parallel import Run, map_recordings

TESTS = Path(__file__).parents[1]


def mapped(function, items, key=None, label="Work", **options):
    results = map_recordings(function, items, run=Run(**options), label=label, key=key)
    return [str(result) if isinstance(result, InputError) else result for result in results]


def test_processes_keep_the_order_and_get_the_function_once():
    Constant.times_sent = 0
    function, items = functools.partial(scaled, Constant(3)), [*range(20), -1, 7]
    assert mapped(function, items, jobs=2) == [*range(0, 60, 3), "-1 is negative", 21]
    assert mapped(function, items, jobs=1) == [*range(0, 60, 3), "-1 is negative", 21]
    assert Constant.times_sent == 1


def test_small_work_stays_here_and_large_work_leaves(monkeypatch):
    monkeypatch.setattr(parallel, "_cores", lambda: 2)
    assert set(mapped(slow_pid, [0] * 5)) == {os.getpid()}
    pids = mapped(slow_pid, [0, 0.3] + [0] * 20)
    assert pids[:2] == [os.getpid()] * 2
    [worker] = set(pids) - {os.getpid()}
    assert not psutil.pid_exists(worker)


@pytest.mark.parametrize(("jobs", "each"), [(2, 1), (2, 3), (3, 1), (3, 2)])
def test_this_process_takes_its_share_of_a_few_long_items(monkeypatch, jobs, each):
    monkeypatch.setattr(workers.Processes, "submit", _never_finished)
    assert mapped(slow_pid, [0] * jobs * each, jobs=jobs).count(os.getpid()) == each


def _never_finished(self, item):
    self._unfinished.add(object())
    return workers.Pending(lambda: None)


@pytest.mark.parametrize("jobs", [1, 2])
def test_items_are_taken_only_as_results_are(jobs):
    items = itertools.count()
    results = map_recordings(abs, items, run=Run(jobs=jobs), label="Work")
    assert list(itertools.islice(results, 5)) == [0, 1, 2, 3, 4]
    results.close()
    assert next(items) < 50


def test_a_result_is_passed_on_when_it_is_ready_however_many_may_wait(monkeypatch):
    monkeypatch.setattr(workers.Processes, "takes_next", lambda self, left: False)
    items = itertools.count()
    results = map_recordings(abs, items, run=Run(jobs=2), label="Work")
    assert next(results) == 0
    results.close()
    assert next(items) == 1


def test_a_bug_is_raised_and_a_dead_worker_is_reported():
    with pytest.raises(TypeError):
        mapped(abs, ["a", "b"], jobs=2)
    with pytest.raises(ResourceError, match="--jobs"):
        mapped(die_elsewhere, [os.getpid()] * 40, jobs=2)


def test_progress_goes_to_standard_error(capsys):
    assert mapped(abs, [-1, 2], label="[/odd]", progress=True) == [1, 2]
    shown = capsys.readouterr()
    assert not shown.out
    assert "[/odd]" in shown.err and "2/2" in shown.err


UNGUARDED = """
import os, time
from idiovox.runs.parallel import Run, map_recordings
print("started", flush=True)
script = os.getpid()
def work(seconds):
    if os.getpid() != script:
        time.sleep(seconds)
    return os.getpid()
for pid in map_recordings(work, [0, 0] + [600] * 9, run=Run(jobs=2), label="Work"):
    print(pid, flush=True)
"""


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_script_without_a_guard_runs_once_and_leaves_no_worker(tmp_path, name):
    (tmp_path / "script.py").write_text(UNGUARDED)
    with subprocess.Popen(
        [sys.executable, tmp_path / "script.py"],
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as script:
        assert script.stdout.readline() == "started\n"
        assert script.pid not in {int(script.stdout.readline()) for _ in range(2)}
        script.send_signal(getattr(signal, name))
        assert script.communicate(timeout=50)[0] == ""  # the pipe closes when every worker has gone


def test_an_interrupted_run_resumes(tmp_path):
    log, cache = tmp_path / "log", tmp_path / "cache"
    function = functools.partial(noted, log)
    first = map_recordings(function, range(5), run=Run(cache=cache), label="Work", key=str)
    expected = [next(first), next(first)]
    first.close()
    assert mapped(function, [0, 1, 2, -1], str, cache=cache)[:2] == expected
    assert mapped(function, [2, -1], str, cache=cache)[1] == "-1 is negative"
    mapped(function, [0], str, label="Other", cache=cache)
    assert log.read_text().split() == ["0", "1", "2", "-1", "-1", "0"]
    if os.name == "posix":
        assert {stat.S_IMODE(path.stat().st_mode) for path in [cache, *cache.iterdir()]} == {0o700, 0o600}


def test_a_damaged_result_is_made_again(tmp_path):
    function, cache = functools.partial(noted, tmp_path / "log"), tmp_path / "cache"
    expected = mapped(function, [4], str, cache=cache)
    [path] = cache.iterdir()
    path.write_bytes(path.read_bytes().replace(b"4.0", b"5.0"))
    assert mapped(function, [4], str, cache=cache) == expected
    assert (tmp_path / "log").read_text().split() == ["4", "4"]


def test_a_missing_file_is_one_error_also_with_a_cache(tmp_path, examples):
    items = [Recording(tmp_path / "none.wav"), Recording(examples / "june-fr-1.flac")]
    first, second = (mapped(facts, items, recording_key, cache=tmp_path) for _ in range(2))
    assert first == second
    assert "no such file" in first[0] and first[1].codec == "flac"


def test_the_key_follows_content_and_selection_but_not_folders(tmp_path, examples):
    original = examples / "june-fr-1.flac"
    copy, labels, zeros = shutil.copy(original, tmp_path), tmp_path / "a.txt", np.zeros(8, "f")
    assert recording_key(copy) == recording_key(original)
    labels.write_text("0\t1\ta\n")
    options = [{}, {"channel": 1}, {"spans": ((0, 1),)}, {"labels": labels}, {"turns": labels}]
    items = [Recording(copy, **option) for option in options] + [Entry(Recording(copy), "a", text="b")]
    items += [(zeros, 8000), (zeros, 16000), (zeros.reshape(4, 2), 8000), (zeros.view("i"), 8000)]
    keys = [recording_key(item) for item in items]
    labels.write_text("0\t2\ta\n")
    keys.append(recording_key(items[3]))
    shutil.copy(examples / "june-fr-2.flac", copy)
    keys.append(recording_key(copy))
    assert len(set(keys)) == len(keys)


@pytest.fixture
def cluster(tmp_path):
    """A scheduler's address and two worker processes on loopback, which start in another folder."""
    distributed = pytest.importorskip("distributed")
    processes = []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", "address.json"]
        environment = os.environ | {"PYTHONPATH": str(TESTS), "DASK_TEMPORARY_DIRECTORY": str(tmp_path)}
        processes.append(subprocess.Popen(command, cwd=tmp_path, env=environment, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--nthreads", "1", "--no-nanny")
        with distributed.Client(scheduler_file=tmp_path / "address.json", set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            yield client.scheduler.address, *processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_local_results_also_when_a_worker_is_killed(cluster, examples, monkeypatch):
    address, scheduler, *members = cluster
    assert set(mapped(slow_pid, [0.05] * 12, scheduler=address)) == {worker.pid for worker in members}

    monkeypatch.chdir(examples)
    items = [Recording("june-fr-1.flac", spans=((0, 1 + index / 4),)) for index in range(40)]
    items[5] = Recording(examples / "none.wav")
    function = functools.partial(facts, pause_s=0.05)
    results = map_recordings(function, items, run=Run(scheduler=address), label="Work")
    found = [next(results) for _ in range(3)]
    members[0].kill()
    found += [str(result) if isinstance(result, InputError) else result for result in results]
    assert found == mapped(facts, items, jobs=1)

    with pytest.importorskip("dask").config.set({"distributed.comm.timeouts.connect": "2s"}):
        results = map_recordings(slow_pid, [0] + [0.5] * 99, run=Run(scheduler=address), label="Work")
        next(results)
        scheduler.kill()
        with pytest.raises(ResourceError, match="scheduler was lost"):
            list(results)
        with pytest.raises(InputError, match="no Dask scheduler"):
            mapped(abs, [1], scheduler=address)


def test_the_shared_options_load_no_numerical_library():
    code = "import sys, idiovox.cli._run; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
