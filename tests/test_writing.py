"""A file is written whole or not at all, whatever else goes on."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from helpers import GATHER
from joincheck import InputError, check
from joincheck.baseline import Baseline
from joincheck.documents import files_in, write_document
from joincheck.documents.limits import MAX_BYTES
from joincheck.files import sole_writer, write_bytes, write_json

resource = pytest.importorskip("resource")


def python(code, *arguments):
    code = (
        f"import sys, pathlib, joincheck.files as files\npath = pathlib.Path(sys.argv[1])\n{code}"
    )
    return subprocess.Popen([sys.executable, "-c", code, *map(str, arguments)])


def test_a_full_disk_leaves_each_earlier_file_and_no_draft(tmp_path):
    reports = {"--json": "r.json", "--junit": "r.xml", "--markdown": "r.md", "--html": "r.html"}
    earlier = dict.fromkeys(reports.values(), "good") | {"b.json": '{"version": 1}'}
    for name, text in earlier.items():
        (tmp_path / name).write_text(text)
    command = [sys.executable, "-B", "-m", "joincheck", "run", GATHER, "--no-config", "--cases=0"]
    command += ["--only=termination", "--baseline=b.json", "--update-baseline"]
    done = subprocess.run(
        command + [f"{option}={name}" for option, name in reports.items()],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20)),
    )
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)
    assert "cannot write r.json: File too large" in done.stderr
    assert {each.name: each.read_text() for each in tmp_path.iterdir() if each.is_file()} == earlier


def test_a_kill_in_mid_write_leaves_the_earlier_file_and_nothing_that_is_read(tmp_path):
    write_json(path := tmp_path / "termination-01234567.json", {"good": True})
    dying = python(
        "import os, resource, signal\n"
        "signal.signal(signal.SIGXFSZ, lambda *_: os.kill(os.getpid(), signal.SIGKILL))\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))\n"
        "files.write_bytes(path, b'x' * 100_000)",
        path,
    )
    assert dying.wait() == -signal.SIGKILL
    assert sorted(each.stat().st_size for each in tmp_path.iterdir()) == [15, 1000]
    assert json.loads(path.read_text()) == {"good": True}
    assert files_in([tmp_path]) == list(tmp_path.glob("*.json")) == [path]


def test_processes_and_threads_can_write_one_file_while_it_is_read(tmp_path):
    write_bytes(path := tmp_path / "report.json", b"a" * 100_000)
    code = "for _ in range(30): files.write_bytes(path, sys.argv[2].encode() * 100_000)"
    children = [python(code, path, letter) for letter in "bc"]

    def write_and_read(letter):
        write_bytes(path, bytes([letter]) * 100_000)
        content = path.read_bytes()
        assert content == content[:1] * 100_000

    with ThreadPoolExecutor(4) as threads:
        while any(each.poll() is None for each in children):
            list(threads.map(write_and_read, b"defg"))
    assert [each.returncode for each in children] == [0, 0]
    assert list(tmp_path.iterdir()) == [path]


def test_a_file_keeps_its_mode_and_its_link_and_a_new_one_follows_the_umask(tmp_path):
    path, link, plain = tmp_path / ("x" * 250), tmp_path / "link", tmp_path / "plain"
    plain.touch()
    write_bytes(path, b"1")
    assert path.stat().st_mode == plain.stat().st_mode
    path.chmod(0o600)
    link.symlink_to(path)
    write_bytes(link, b"2")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"2", 0o600)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor() as threads:
        received = threads.submit(pipe.read_bytes)
        write_bytes(pipe, b"report")
    assert (received.result(), pipe.is_fifo()) == (b"report", True)


@pytest.mark.parametrize("name", ["b.json", "b.yaml"])
def test_runs_that_update_one_baseline_at_once_keep_each_others_entries(name, tmp_path):
    file, names = tmp_path / name, ["conflict-exact", "isolation", "termination"]
    runs = [(Baseline.read(file, True), check(GATHER, cases=0, only=n), [n]) for n in names]
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda run: Baseline.update(*run), runs))
    merged = Baseline.read(file)
    assert (sorted(merged.cases), merged.passing) == (names[:2], {"termination"})
    assert list(tmp_path.iterdir()) == [file]


def test_a_killed_writer_does_not_keep_the_lock(tmp_path):
    holder = python("import os\nwith files.sole_writer(path): os.kill(os.getpid(), 9)", tmp_path)
    assert holder.wait() == -signal.SIGKILL
    with sole_writer(tmp_path):
        write_json(tmp_path / "b.json", {})


@pytest.mark.parametrize("name", ["b.json", "b.yaml"])
def test_a_baseline_is_not_replaced_by_one_too_large_to_read(name, tmp_path):
    (file := tmp_path / name).write_text('{"version": 1}')
    with pytest.raises(InputError, match="would be refused: larger than the limit"):
        write_document(file, {"version": 1, "known": {"termination": "x" * MAX_BYTES}})
    assert file.read_text() == '{"version": 1}'
