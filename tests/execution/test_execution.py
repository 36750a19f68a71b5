import os
import subprocess
import sys
import time

import pytest

from standout import InputError
from standout.execution.files import replacing
from standout.execution.run import Run

CALLEE = "from standout.execution.kernel import step\n@step\ndef answer():\n    return {}\n"
CALLER = """
from callee import answer
from standout.execution.kernel import kernel
from standout.execution.kernel import on_first_compile
@kernel
def ask():
    return answer()
with on_first_compile(lambda: print("compiling")):
    print(ask())
"""


def run(folder, prelude=""):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}
    command = [sys.executable, "-B", "-c", prelude + "import caller"]
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, check=True
    ).stdout.split()


def test_a_kernel_is_cached_until_what_it_calls_changes(tmp_path):
    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(1))
    assert run(tmp_path) == ["compiling", "1"]
    assert run(tmp_path) == ["1"]
    (tmp_path / "callee.py").write_text(CALLEE.format(22))
    assert run(tmp_path) == ["compiling", "22"]


def test_kernels_work_with_no_writable_folder(tmp_path):
    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(1))
    # Permissions do not bind root, so the refusal comes from the call that numba probes folders with.
    refuse = (
        "import tempfile, unittest.mock as m; tempfile.TemporaryFile = m.Mock(side_effect=PermissionError); "
    )
    assert run(tmp_path, refuse) == run(tmp_path, refuse) == ["compiling", "1"]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "kept.txt"
    path.write_text("old")
    with pytest.raises(InputError, match="disk is full"), replacing(path) as draft:
        draft.write_text("half")
        raise OSError("The disk is full")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("how", [{}, {"small": True}, {"brief": True}])
def test_map_keeps_the_order_and_passes_errors_on(how):
    with Run(threads=3) as call:
        assert call.map(lambda number: -number, range(200), **how) == list(range(0, -200, -1))
        with pytest.raises(ZeroDivisionError):
            call.map(lambda number: 1 / (number - 7), range(200), **how)


def test_the_bar_appears_only_for_a_slow_call(capsys, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    for quiet_seconds, shows in ((60, False), (0, True)):
        monkeypatch.setattr("standout.execution.progress._QUIET_SECONDS", quiet_seconds)
        with Run(progress=True) as call:
            call.report("Searching", 0.5)
        assert ("Searching" in capsys.readouterr().err) == shows


def test_a_progress_function_can_cancel_work_that_reports_nothing():
    stages = []

    def progress(stage, _):
        stages.append(stage)
        if len(stages) > 1:
            raise KeyboardInterrupt

    def work(_):
        while not call.stop[0]:
            time.sleep(0.001)

    with pytest.raises(KeyboardInterrupt), Run(time_limit=30, progress=progress) as call:
        call.report("Waiting")
        call.map(work, [0])
    assert stages == ["Waiting"] * 2
