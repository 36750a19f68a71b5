"""Connect through whichever driver the source needs, and fetch a query's rows in batches.

A connection that is opened here cannot write, and lasts for one query. The user's own connection is never
committed or closed, and a transaction that is open on it stays open.
"""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import polars as pl

from standout.errors import InputError
from standout.table.addresses import Url, as_url, file_engine, without_password
from standout.table.databases.cells import arrow_frame, rows_frame
from standout.table.names import distinct_names

_PYTHON_CELLS = 500_000
_ARROW_CELLS = 4_000_000
_CONNECT_SECONDS = 15
# By a word in the name of a driver's module, a URL's scheme or ADBC's vendor. The first match counts.
_DIALECTS = {
    "sqlite": ("sqlite",),
    "duckdb": ("duckdb",),
    "postgres": ("postgres", "psycopg", "pg8000"),
    "mysql": ("mysql", "mariadb"),
    "snowflake": ("snowflake",),
    "bigquery": ("bigquery",),
}


def dialect_of(source: Any) -> str:
    """ "standard" for an engine that is not known here."""
    if url := as_url(source):
        name = url.scheme
    elif engine := file_engine(source):
        name = engine
    elif hasattr(source, "adbc_get_info"):
        name = source.adbc_get_info()["vendor_name"]
    elif _comes_from(source, "sqlalchemy"):
        name = (source.get_bind() if hasattr(source, "get_bind") else source).dialect.name
    else:
        name = " ".join(kind.__module__ for kind in type(source).__mro__)
    found = (dialect for dialect, words in _DIALECTS.items() if any(word in name.lower() for word in words))
    return next(found, "standard")


def fetch(source: Any, dialect: str, sql: str) -> Generator[pl.DataFrame, None, None]:
    """The query's rows, in at least one frame."""
    with database_errors(source), ExitStack() as stack:
        connection = _connection(source, dialect, stack)
        if hasattr(connection, "from_arrow"):
            # DuckDB's own cursor is another connection, with no temporary tables.
            cursor = connection.sql(sql) if find_spec("pyarrow") else connection.execute(sql)
        else:
            cursor = _cursor(connection, stack)
            cursor.execute(sql)
        if hasattr(cursor, "adbc_statement"):
            yield from _arrow_frames(cursor.fetch_record_batch())
        elif hasattr(cursor, "to_arrow_reader") and find_spec("pyarrow"):
            yield from _arrow_frames(cursor.to_arrow_reader(_ARROW_CELLS // len(cursor.description) + 1))
        else:
            yield from _python_frames(cursor, dialect)


@contextmanager
def database_errors(source: object) -> Iterator[None]:
    """Drivers share no class of error. Theirs is not chained to ours, as it may quote the password."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        url = as_url(source)
        cause = url.scrubbed(str(error)) if url else str(error)
        cause = cause.strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise InputError(f"Cannot read {label(source)}: {cause}.") from None


def label(source: object) -> str:
    """What to call the database in a message."""
    url = as_url(source)
    return without_password(url.text) if url else str(source) if file_engine(source) else "the database"


def _arrow_frames(reader: Any) -> Iterator[pl.DataFrame]:
    names = distinct_names(reader.schema.names)[0]
    yield arrow_frame(names, reader.schema.empty_table())
    for batch in reader:
        yield arrow_frame(names, batch)


def _python_frames(cursor: Any, dialect: str) -> Iterator[pl.DataFrame]:
    # A cursor on the server may describe its rows only once it has some.
    first = cursor.fetchmany(1) if cursor.description is None else []
    names = distinct_names([str(column[0]) for column in cursor.description])[0]
    size = _PYTHON_CELLS // len(names) + 1
    yield rows_frame(names, [*first, *cursor.fetchmany(size)], dialect)
    while rows := cursor.fetchmany(size):
        yield rows_frame(names, rows, dialect)


def _connection(source: Any, dialect: str, stack: ExitStack) -> Any:
    """A DB-API connection, which the stack closes if it is not the user's."""
    url = as_url(source)
    if url and url.scheme not in ("sqlite", "duckdb"):
        return _server_connection(url, dialect, stack)
    if url or file_engine(source):
        path = unquote(url.rest.partition("?")[0].removeprefix("/")) if url else source
        return stack.enter_context(closing(_file_connection(Path(path).expanduser(), dialect)))
    if not _comes_from(source, "sqlalchemy"):
        return source
    if hasattr(source, "raw_connection"):
        return stack.enter_context(closing(source.raw_connection())).driver_connection
    return (source.connection() if hasattr(source, "get_bind") else source).connection.driver_connection


def _file_connection(path: Path, dialect: str) -> Any:
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    if dialect == "sqlite":
        return import_module("sqlite3").connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)
    duckdb = _driver("DuckDB", "'standout[duckdb]'", "duckdb")
    try:
        return duckdb.connect(str(path), read_only=True)
    except duckdb.ConnectionException:
        raise InputError(
            f"This program has {path} open for writing. Pass that connection as the data."
        ) from None


def _server_connection(url: Url, dialect: str, stack: ExitStack) -> Any:
    if dialect == "postgres":
        adbc = (
            ["adbc_driver_postgresql.dbapi"] if find_spec("pyarrow") and "psycopg" not in url.driver else []
        )
        driver = _driver("PostgreSQL", "'standout[postgres]'", *adbc, "psycopg", "psycopg2")
        patience = f"{'&' if '?' in url.rest else '?'}connect_timeout={_CONNECT_SECONDS}"
        connection = driver.connect(
            f"postgresql://{url.rest}{patience * ('connect_timeout' not in url.rest)}"
        )
        guard = "SET TRANSACTION READ ONLY"
    elif dialect == "mysql":
        parts = urlsplit(url.text)
        login = {"user": parts.username, "password": parts.password, "database": parts.path[1:]}
        settings: dict[str, Any] = {name: unquote(given) for name, given in login.items() if given}
        settings |= {name: _setting(given) for name, given in parse_qsl(parts.query)}
        driver = _driver("MySQL or MariaDB", "'standout[mysql]'", "pymysql")
        connection = driver.connect(**{"host": parts.hostname, "port": parts.port or 3306} | settings)
        guard = "START TRANSACTION READ ONLY"
    else:
        engine = _driver(url.scheme, "sqlalchemy", "sqlalchemy").create_engine(url.text)
        stack.callback(engine.dispose)
        return _connection(engine, dialect, stack)
    stack.callback(_quietly, connection.close)
    with closing(connection.cursor()) as cursor:
        cursor.execute(guard)
    return connection


def _setting(text: str) -> object:
    return int(text) if text.isdigit() else {"true": True, "false": False}.get(text.lower(), text)


def _driver(engine: str, requirement: str, *modules: str) -> Any:
    """The first of the modules that is installed."""
    for module in modules:
        with suppress(ImportError):
            return import_module(module)
    raise InputError(f"Reading from {engine} needs a driver. Install it with: pip install {requirement}")


def _cursor(connection: Any, stack: ExitStack) -> Any:
    """One that leaves the rows on the server until they are asked for, where the driver has such a kind."""
    if _comes_from(connection, "psycopg"):
        stack.enter_context(connection.transaction(force_rollback=True))
        connection.execute("SET TRANSACTION READ ONLY")
        connection.execute("SET LOCAL cursor_tuple_fraction = 1")  # Plan to fetch every row.
        cursor = connection.cursor("standout")
    elif _comes_from(connection, "psycopg2"):
        if connection.info.transaction_status == 0:  # Idle, so the transaction that follows is ours.
            stack.callback(_quietly, connection.rollback)
        cursor = connection.cursor("standout", withhold=connection.autocommit)
    elif _comes_from(connection, "pymysql"):
        cursor = connection.cursor(import_module("pymysql.cursors").SSCursor)
    else:
        cursor = connection.cursor()
    stack.callback(_quietly, cursor.close)
    return cursor


def _quietly(close: Any) -> None:
    """Closing fails once the link is down, which would hide the error that says so."""
    with suppress(Exception):
        close()


def _comes_from(source: object, package: str) -> bool:
    return any(kind.__module__.partition(".")[0] == package for kind in type(source).__mro__)
