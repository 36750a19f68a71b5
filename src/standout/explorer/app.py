"""The routes: the page's files, uploads, and one POST for each of the actions."""

import contextlib
import inspect
import json
import mimetypes
from collections.abc import AsyncIterator
from pathlib import Path

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from standout.errors import InputError
from standout.explorer.actions import ACTIONS
from standout.explorer.dataset import Dataset
from standout.explorer.guard import Guard
from standout.explorer.search import fault_text
from standout.explorer.uploads import TooLargeError, Uploads
from standout.explorer.workspace import Workspace
from standout.present.embedding import vega_bundle

_STATIC = Path(__file__).parent / "static"


def create_app(workspace: Workspace, token: str, upload_limit: int) -> Starlette:
    # Windows may know .js as plain text, and a browser then refuses to run it.
    mimetypes.add_type("text/javascript", ".js")
    uploads = Uploads(upload_limit)

    async def act(request: Request) -> Response:
        try:
            action, arguments = ACTIONS[request.path_params["action"]], await request.json()
            inspect.signature(action).bind(workspace, **arguments)
        except (KeyError, TypeError, ValueError):
            return JSONResponse({"error": "The explorer has no such action."}, 400)
        # Off the event loop, so that a slow answer holds up no other.
        answer = await run_in_threadpool(action, workspace, **arguments)
        # As ASCII, since a file's name need not be valid Unicode.
        return Response(json.dumps(answer, allow_nan=False), media_type="application/json")

    async def upload(request: Request) -> Response:
        path = await uploads.receive(request)
        workspace.dataset = await run_in_threadpool(Dataset.read, path, path.name, {})
        uploads.keep_only(workspace.files())
        return JSONResponse({})

    @contextlib.asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        with contextlib.closing(uploads), contextlib.closing(workspace):
            yield

    return Starlette(
        routes=[
            Route("/api/limit", lambda _: JSONResponse(uploads.limit()), methods=["POST"]),
            Route("/api/upload", upload, methods=["POST"]),
            Route("/api/{action}", act, methods=["POST"]),
            Route("/vega.js", lambda _: Response(vega_bundle(), media_type="text/javascript")),
            Mount("/", StaticFiles(directory=_STATIC, html=True)),
        ],
        middleware=[Middleware(Guard, token=token)],
        exception_handlers={InputError: _bad_input, Exception: _fault},
        lifespan=lifespan,
    )


def _bad_input(_: Request, error: Exception) -> Response:
    """A half-typed condition is an ordinary answer, which a browser should not log as a failure."""
    return JSONResponse({"error": str(error)}, 413 if isinstance(error, TooLargeError) else 200)


def _fault(_: Request, error: Exception) -> Response:
    return JSONResponse({"error": fault_text(error)}, 500)
