"""Real PostgreSQL and MariaDB servers for tests and benchmarks, each on a free port of loopback."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

_PATIENCE_SECONDS = 120
_TRIES = 3


class NotInstalled(Exception):
    pass


@dataclass(frozen=True)
class Server:
    dialect: str
    port: int
    password: str

    @property
    def url(self):
        scheme = "postgresql" if self.dialect == "postgres" else "mysql"
        return f"{scheme}://tester:{quote(self.password, safe='')}@127.0.0.1:{self.port}/{self.database}"

    @property
    def database(self):
        return "postgres" if self.dialect == "postgres" else "tests"

    def connect(self):
        """A DB-API connection that commits each statement."""
        if self.dialect == "postgres":
            import psycopg

            return psycopg.connect(self.url, autocommit=True)
        import pymysql

        login = {"user": "tester", "password": self.password, "database": self.database}
        return pymysql.connect(host="127.0.0.1", port=self.port, autocommit=True, **login)

    def run(self, *statements):
        """The rows that the last statement gives."""
        with closing(self.connect()) as connection, closing(connection.cursor()) as cursor:
            for statement in statements:
                cursor.execute(statement)
            return list(cursor.fetchall()) if cursor.description else []


@contextmanager
def postgres_server():
    initdb = _program("initdb", *sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True))
    password = _password()
    with _folder() as folder:
        (folder / "password").write_text(password)
        options = ["-U", "tester", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale"]
        subprocess.run(
            [initdb, "--no-sync", *options, "data"], check=True, capture_output=True, **_in(folder)
        )
        command = [Path(initdb).with_name("postgres"), "-D", "data", "-F", "-k", "", "-h", "127.0.0.1", "-p"]
        with _serving("postgres", password, command, folder, signal.SIGQUIT) as server:
            yield server


@contextmanager
def mariadb_server():
    program = _program("mariadbd", "/usr/sbin")
    with _folder() as folder:
        (folder / "start.sql").write_text("CREATE DATABASE IF NOT EXISTS tests CHARACTER SET utf8mb4;\n")
        # An empty folder has no table of users, so any password is accepted.
        command = [program, "--no-defaults", f"--datadir={folder}", f"--tmpdir={folder}", "--socket=socket"]
        command += [f"--init-file={folder}/start.sql", "--skip-grant-tables", "--innodb-log-file-size=8M"]
        command += ["--innodb-flush-log-at-trx-commit=0", "--bind-address=127.0.0.1", "--port"]
        with _serving("mysql", _password(), command, folder, signal.SIGKILL) as server:
            yield server


def _program(name, *folders):
    program = shutil.which(name, path=os.pathsep.join([*folders, os.environ.get("PATH", "")]))
    if not program or os.name != "posix":
        raise NotInstalled(f"needs {name}, from Debian's postgresql or mariadb-server-core")
    return os.path.realpath(program)


def _password():
    return f"s3cret@/{secrets.token_hex(8)}"


def _in(folder):
    """Neither server will run as root."""
    return {"cwd": folder} | ({"user": "nobody"} if os.geteuid() == 0 else {})


@contextmanager
def _folder():
    with tempfile.TemporaryDirectory(prefix="standout-server-", ignore_cleanup_errors=True) as folder:
        if os.geteuid() == 0:
            shutil.chown(folder, "nobody")
        yield Path(folder)


@contextmanager
def _serving(dialect, password, command, folder, stop):
    """`command` lacks only the port. If another process takes that first, a second one is tried."""
    for _ in range(_TRIES):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            server = Server(dialect, probe.getsockname()[1], password)
        with (folder / "log").open("w") as log:
            process = subprocess.Popen([*command, str(server.port)], stdout=log, stderr=log, **_in(folder))
        try:
            if _is_ready(process, folder / "log"):
                yield server
                return
        finally:
            process.send_signal(stop)
            process.wait()
    raise RuntimeError(f"The {dialect} server did not start:\n{(folder / 'log').read_text()}")


def _is_ready(process, log):
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        if any(
            words in log.read_text() for words in ("ready to accept connections", "ready for connections")
        ):
            return True
        time.sleep(0.05)
    return False
