import gzip
import lzma
import os
from pathlib import Path

import pytest

from explorer.serving import FAULTS, Refused, Served
from standout.explorer import guard

TABLE = b"x,y\n1,a\n2,b\n"


@pytest.fixture(scope="module")
def served():
    explorer = Served(FAULTS)
    yield explorer
    explorer.stop()


def test_it_listens_on_loopback_only(served):
    assert served._explorer._socket.getsockname()[0] == "127.0.0.1"


@pytest.mark.parametrize("path", ["/", "/js/main.js", "/api/sync"])
@pytest.mark.parametrize(
    "header",
    [
        {"host": "example.test"},
        {"host": "localhost.example.test:80"},
        {"host": "127.0.0.1.example.test"},
        {"origin": "http://example.test"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused_even_with_the_token(served, path, header):
    method, key = "POST" if "api" in path else "GET", f"Bearer {served.token}"
    assert served.request(method, path, "{}", authorization=key)[0] == 200
    status, body = served.request(method, path, "{}", authorization=key, **header)
    assert status == 403 and b"faults" not in body


def test_a_tunnel_may_change_the_name_and_port(served):
    headers = {
        "host": "localhost:9",
        "origin": "http://localhost:9",
        "authorization": f"Bearer {served.token}",
    }
    assert served.request("POST", "/api/sync", "{}", **headers)[0] == 200


@pytest.mark.skipif(not guard.knows_users(), reason="the system does not list its sockets")
def test_its_own_user_needs_no_token_and_another_does(served, monkeypatch):
    assert served.request("POST", "/api/sync", "{}")[0] == 200
    another = os.geteuid() + 1
    monkeypatch.setattr(os, "geteuid", lambda: another)
    assert served.request("POST", "/api/sync", "{}")[0] == 403
    assert served.state()["dataset"]["rows"] == 2000


@pytest.mark.parametrize("key", ["", "Bearer ", "Bearer wrong", "Bearer é"])
def test_without_a_list_of_sockets_only_the_token_will_do(served, monkeypatch, tmp_path, key):
    monkeypatch.setattr(guard, "_SOCKETS", tmp_path / "absent")
    for path in ("/api/sync", "/api/upload?name=a.csv", "/api/limit"):
        assert served.request("POST", path, "{}", authorization=key)[0] == 403
    status, page = served.request("GET", "/")
    assert status == 200 and served.token.encode() not in page


def test_no_request_can_name_a_file(served):
    for path in ("/../app.py", "/%2e%2e/app.py", "/js/..%2f..%2fapp.py"):
        assert served.request("GET", path)[0] == 404
    with pytest.raises(Refused, match="no option 'model'"):
        served.start(miner="itemsets", model=str(FAULTS))
    with pytest.raises(Refused, match="no reading option 'source'"):
        served.ask("read_again", reading={"source": str(FAULTS)})
    with pytest.raises(Refused, match="no such action"):
        served.ask("sync", path=str(FAULTS))


def test_an_upload_is_kept_private_whatever_its_name_and_removed_at_the_end(serve, tmp_path):
    served, paths = serve(), []
    for name in (str(tmp_path / "a.csv"), "../b.csv", "..", "*", "", "é" * 300 + ".csv", "c\0[1].csv"):
        served.upload(name, TABLE)
        assert served.state()["dataset"]["rows"] == 2
        paths.append(Path(served.workspace.state.dataset.file.path))
    (folder,) = {path.parents[1] for path in paths}
    assert folder.stat().st_mode & 0o077 == 0 and not any(tmp_path.iterdir())
    for _ in range(20):  # As many steps as can be undone.
        served.upload("later.csv", TABLE)
    assert [path.exists() for path in paths] == [False] * 6 + [True]
    served.stop()
    assert not folder.exists()


@pytest.mark.parametrize(
    "content",
    [TABLE * 100, [TABLE * 100], gzip.compress(TABLE * 100), lzma.compress(TABLE * 100)],
    ids=["sized", "chunked", "gzip", "xz"],
)
def test_an_upload_over_the_limit_is_refused_and_costs_nothing(serve, content):
    served = serve(upload_limit=1000)
    served.upload("small.csv.gz", gzip.compress(TABLE))
    with pytest.raises(Refused, match=r"up to 0\.001 MB"):
        served.upload("large.csv", content)
    assert served.state()["dataset"]["name"] == "small.csv.gz"
    assert len(list(Path(served.workspace.state.dataset.file.path).parents[1].iterdir())) == 1
