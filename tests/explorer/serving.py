"""An explorer on a thread of the test's own process, and a client that asks as its page does."""

import http.client
import json
import threading
import time
from pathlib import Path
from urllib.parse import quote, urlsplit

from standout.explorer.dataset import DataFile
from standout.explorer.form import Form
from standout.explorer.server import Explorer
from standout.explorer.workspace import Workspace

FAULTS = Path(__file__).parents[2] / "examples" / "faults.csv"


class Refused(Exception):
    pass


class Served:
    def __init__(self, path=None, **options):
        self.workspace = Workspace()
        if path:
            self.workspace.open_first(DataFile(str(path), str(path)))
        self._explorer = Explorer(self.workspace, **options)
        self.address, self.link = self._explorer.address, self._explorer.link
        self.host = urlsplit(self.address).netloc
        self.token = self.link.partition("#token=")[2]
        self._thread = threading.Thread(target=self._explorer.run)
        self._thread.start()

    def stop(self):
        self._explorer.stop()
        self._thread.join()

    def request(self, method, path, body=None, **headers):
        connection = http.client.HTTPConnection(self.host, timeout=120)
        try:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return response.status, response.read()
        finally:
            connection.close()

    def send(self, path, body):
        answer = json.loads(
            self.request("POST", f"/api/{path}", body, authorization=f"Bearer {self.token}")[1]
        )
        if "error" in answer:
            raise Refused(answer["error"])
        return answer

    def ask(self, action, /, **arguments):
        return self.send(action, json.dumps(arguments))

    def upload(self, name, content):
        return self.send(f"upload?name={quote(name, safe='')}", content)

    def state(self):
        """As the page has it, once the file is read."""
        self.workspace.settled()
        return self.ask("sync")["state"]

    def start(self, column=None, value=None, miner="subgroups", kind="column", **options):
        """From an empty form. A model's `column` is a list."""
        names = [column] if isinstance(column, str) else column or []
        values = {"target.kind": kind, **{f"target.{at}": name for at, name in enumerate(names)}}
        values |= {} if value is None else {"target.value": value}
        self.workspace.change(form=Form())
        return self.ask("start", miner=miner, values=values | options)["run"]

    def ended(self, run):
        while (summary := self.workspace.state.search(run).summary())["state"] == "running":
            time.sleep(0.01)
        return summary

    def search(self, *arguments, **options):
        run = self.start(*arguments, **options)
        assert self.ended(run)["error"] is None
        return run
