"""The routes: the page's files, uploads, and one POST for each command and query."""

import asyncio
import contextlib
import inspect
import json
import mimetypes
from collections.abc import AsyncIterator
from functools import partial
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from standout.errors import InputError
from standout.explorer import saving
from standout.explorer.commands import COMMANDS, open_file, start
from standout.explorer.dataset import DataFile
from standout.explorer.examples import find_example
from standout.explorer.guard import Guard
from standout.explorer.miners import page_text
from standout.explorer.queries import QUERIES
from standout.explorer.saved import SUFFIX
from standout.explorer.search import failure_text
from standout.explorer.snapshot import snapshot
from standout.explorer.uploads import TooLargeError, Uploads
from standout.explorer.workspace import Workspace
from standout.present.embedding import vega_bundle

_STATIC = Path(__file__).parent / "static"
_COMMANDS_KEPT = 200


class Endpoints:
    def __init__(self, workspace: Workspace, uploads: Uploads) -> None:
        self._workspace, self._uploads = workspace, uploads
        self._commands = {**COMMANDS, "open_example": self._open_example}
        # The latest commands by their ids: one that is sent again, since its answer was lost, is done once.
        self._done: dict[str, asyncio.Future[Any]] = {}

    async def act(self, request: Request) -> Response:
        name = request.path_params["action"]
        try:
            action, arguments = QUERIES.get(name) or self._commands[name], await request.json()
            inspect.signature(action).bind(self._workspace, **arguments)
        except (KeyError, TypeError, ValueError):
            return JSONResponse({"error": "The explorer has no such action."}, 400)
        # Off the event loop, so that a slow answer holds up no other.
        work = partial(run_in_threadpool, action, self._workspace, **arguments)
        if name in QUERIES:
            return _json(await work())
        if not (key := request.query_params.get("id")):
            return await self._with_state(request, await work())
        if key not in self._done:
            self._done = dict(list(self._done.items())[-_COMMANDS_KEPT:]) | {key: asyncio.create_task(work())}
        return await self._with_state(request, await asyncio.shield(self._done[key]))

    async def upload(self, request: Request) -> Response:
        space, name = self._workspace, request.query_params.get("name") or "upload"
        is_saved, opened = name.endswith(SUFFIX), False
        with contextlib.ExitStack() as stack:
            open_it = None if is_saved else stack.enter_context(space.opening(name))
            file = DataFile(await self._uploads.receive(request, name), name)
            stack.callback(lambda: self._uploads.release(file.path, space.paths()))
            try:
                if open_it is None:
                    await run_in_threadpool(saving.load, space, file.path)
                elif opened := await run_in_threadpool(open_it, file):
                    await run_in_threadpool(saving.take_up, space, file)
            except InputError as error:
                raise InputError(file.named(page_text(error))) from None
        return await self._with_state(request, {"opened": opened})

    def _open_example(self, space: Workspace, name: str) -> dict[str, Any]:
        example = find_example(name)
        path = self._uploads.place_for(name)
        path.write_text(example.text(), encoding="utf-8")
        answer = open_file(space, DataFile(path, name))
        self._uploads.release(path, space.paths())
        return start(space, example.miner, example.values) if answer["opened"] else answer

    async def _with_state(self, request: Request, answer: dict[str, Any] | None) -> Response:
        space, asked = self._workspace, request.query_params
        is_ours = asked.get("workspace") == space.identity
        known = [
            int(asked[name]) if is_ours and asked.get(name, "").isdecimal() else 0
            for name in ("version", "revision")
        ]
        state = await run_in_threadpool(snapshot, space, *known)
        return _json({**(answer or {}), "workspace": space.identity, "state": state})


def create_app(workspace: Workspace, token: str, upload_limit: int) -> Starlette:
    # Windows may know .js as plain text, and a browser then refuses to run it.
    mimetypes.add_type("text/javascript", ".js")
    uploads = Uploads(upload_limit)
    endpoints = Endpoints(workspace, uploads)

    @contextlib.asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        with contextlib.closing(uploads), contextlib.closing(workspace):
            yield

    return Starlette(
        routes=[
            Route("/api/limit", lambda _: JSONResponse(uploads.limit()), methods=["POST"]),
            Route("/api/upload", endpoints.upload, methods=["POST"]),
            Route("/api/{action}", endpoints.act, methods=["POST"]),
            Route("/vega.js", lambda _: Response(vega_bundle(), media_type="text/javascript")),
            Mount("/", StaticFiles(directory=_STATIC, html=True)),
        ],
        middleware=[Middleware(Guard, token=token)],
        exception_handlers={InputError: _bad_input, Exception: _failure},
        lifespan=lifespan,
    )


def _json(answer: object, status: int = 200) -> Response:
    # As ASCII, since a file's name need not be valid Unicode.
    return Response(json.dumps(answer, allow_nan=False), status, media_type="application/json")


def _bad_input(_: Request, error: Exception) -> Response:
    """A half-typed condition is an ordinary answer, which a browser should not log as a failure."""
    return _json({"error": page_text(error)}, 413 if isinstance(error, TooLargeError) else 200)


def _failure(_: Request, error: Exception) -> Response:
    return _json({"error": failure_text(error)}, 500)
