import signal
import socket
import subprocess
import sys
import urllib.request

import pytest

from explorer.serving import FAULTS
from standout.cli import main


def test_the_printed_address_serves_the_file_and_ctrl_c_leaves_nothing(page, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    command = [
        sys.executable,
        "-m",
        "standout",
        "explore",
        FAULTS,
        "--no-browser",
        "--types",
        "torque=category",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:")
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as response:
                assert "default-src 'self'" in response.headers["content-security-policy"]
            page.goto(address)
            assert page.get_by_label("Type of torque").input_value() == "category"
            assert list(tmp_path.glob("standout-*"))
            server.send_signal(signal.SIGINT)
            assert server.wait(30) == 130 and "Traceback" not in server.stderr.read()
            assert not list(tmp_path.glob("standout-*"))
        finally:
            server.kill()


def complaint(capsys, *arguments):
    with pytest.raises(SystemExit, match="2"):
        main(["explore", "--no-browser", *map(str, arguments)])
    return capsys.readouterr().err


def test_bad_input_is_explained(capsys, tmp_path):
    assert "There is no file" in complaint(capsys, tmp_path / "absent.csv")
    assert "Did you mean 'torque'" in complaint(capsys, FAULTS, "--types", "torqe=category")
    assert "port must be" in complaint(capsys, "--port", 70000)
    assert "need a FILE" in complaint(capsys, "--sheet", "one")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Choose another with --port" in complaint(capsys, "--port", taken.getsockname()[1])


def test_a_missing_extra_says_how_to_install_it(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert "pip install 'standout[explore]'" in complaint(capsys)
