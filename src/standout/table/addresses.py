"""Tell a database from other data, and keep its password out of sight. It imports no driver."""

import os
import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

_URL = re.compile(r"(?:jdbc:)?(?P<scheme>[a-z][a-z0-9_]+)(?P<driver>\+\w+)?://(?P<rest>.*)", re.I | re.S)
_FILE_SCHEMES = {
    "file",
    "http",
    "https",
    "ftp",
    "s3",
    "s3a",
    "gs",
    "gcs",
    "az",
    "abfs",
    "abfss",
    "hdfs",
    "hf",
}
# A password as people type it may hold any sign, so it ends at the last @ that is in no setting.
_LOGIN = re.compile(
    r"(?P<user>[^:/?]*):(?!\d+(?:/[^@?]*)?\?\w+=)(?P<password>.*?)@(?=[^@?]*(?:\?\w+=.*)?$)", re.S
)
_SECRET_SETTING = re.compile(
    r"(?i)([?&;][\w.-]*(?:pass|pwd|token|secret|key|credential|odbc)[\w.-]*=)([^&]*)"
)
# Addresses that are no URL here: a driver's own settings, and a URL with a slash or its scheme lost.
_SERVER_KEYWORD = re.compile(r"(?i)(?:^|[\s;])(?:host|server|dbname|driver|dsn|data source)\s*=")
_PASSWORD_KEYWORD = re.compile(
    r"""(?i)\b((?:password|pwd)\s*=\s*)(?:'(?:\\.|[^'])*'|"[^"]*"|\{(?:\}\}|[^}])*\}|[^;]*(?=;)|.*)"""
)
_BARE_LOGIN = re.compile(r"^((?:[\w+]{2,}:/)?[\w.-]{2,}:)(?![/\\])\S+(?=@[^@\s]+$)")
_HIDDEN = "***"


class Url(NamedTuple):
    """`rest` follows the ://, with its password escaped."""

    scheme: str
    driver: str
    rest: str

    def __repr__(self) -> str:
        return f"Url({without_password(self.text)!r})"

    @property
    def text(self) -> str:
        return f"{self.scheme}{self.driver}://{self.rest}"

    def scrubbed(self, message: str) -> str:
        """A driver's message without this address's secrets."""
        login = _LOGIN.match(self.rest)
        secrets = [login["password"]] if login else []
        secrets += [setting[2] for setting in _SECRET_SETTING.finditer(self.rest)]
        for secret in sorted({*secrets, *map(unquote, secrets)} - {""}, key=len, reverse=True):
            message = message.replace(secret, _HIDDEN)
        return message


def as_url(source: object) -> Url | None:
    """The address of a database, if that is what the source is."""
    if render := getattr(type(source), "render_as_string", None):  # SQLAlchemy's URL.
        source = render(source, hide_password=False)
    parts = _URL.fullmatch(source.strip()) if isinstance(source, str) else None
    if not parts or parts["scheme"].lower() in _FILE_SCHEMES:
        return None
    rest = parts["rest"]
    if login := _LOGIN.match(rest):
        user, password = (quote(unquote(login[name]), safe="") for name in ("user", "password"))
        rest = f"{user}:{password}@{rest[login.end() :]}"
    return Url(parts["scheme"].lower(), parts["driver"] or "", rest)


def without_password(text: str) -> str:
    """A text that is safe to show: if it ends in a database's address, that has stars for its password."""
    start, mark, rest = text.partition("://")
    if _SERVER_KEYWORD.search(start):
        return _PASSWORD_KEYWORD.sub(rf"\1{_HIDDEN}", text)
    if not mark:
        return _BARE_LOGIN.sub(rf"\1{_HIDDEN}", text)
    if login := _LOGIN.match(rest):
        rest = f"{login['user']}:{_HIDDEN}@{rest[login.end() :]}"
    return start + mark + _SECRET_SETTING.sub(rf"\1{_HIDDEN}", rest)


def file_engine(source: object) -> str | None:
    """ "sqlite" or "duckdb" for a file that starts as theirs do."""
    if not isinstance(source, str | os.PathLike):
        return None
    try:
        path = Path(source).expanduser()
        if not path.is_file():  # A pipe can be read only once.
            return None
        with path.open("rb") as file:
            start = file.read(20)
    except (OSError, ValueError, RuntimeError):  # The reader of files says what is wrong.
        return None
    if start.startswith(b"SQLite format 3\0"):
        return "sqlite"
    return "duckdb" if start[8:12] == b"DUCK" and start.endswith(b"\0") else None


def is_connection(source: object) -> bool:
    """Whether it is a DB-API or ADBC connection, or SQLAlchemy's engine, connection or session."""
    kind: type = type(source)  # A frame may have a column called cursor.
    return _has_connection_methods(kind)


@lru_cache(maxsize=16)
def _has_connection_methods(kind: type) -> bool:
    return any(
        hasattr(kind, method) for method in ("cursor", "raw_connection", "exec_driver_sql", "get_bind")
    )


def is_database(source: object) -> bool:
    return is_connection(source) or bool(as_url(source) or file_engine(source))
