"""The page's addresses."""

import asyncio
import json
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse, JSONResponse, StreamingResponse
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect

from idiovox.engine.file import SystemLike, load_system
from idiovox.errors import InputError, ResourceError
from idiovox.report.html import SYSTEM_NAME, stylesheet
from idiovox.web import guard
from idiovox.web.uploads import Uploads
from idiovox.web.work import Case, Desk

_MOST_JSON_BYTES = 10**7


def create_app(system: SystemLike, *, most_bytes: int) -> FastAPI:
    """The application. Its uploads last from its start to its end, and each is at most ``most_bytes``."""
    loaded = load_system(system)
    system_name = Path(system).name if isinstance(system, str | os.PathLike) else SYSTEM_NAME

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[dict[str, Desk]]:
        desk = Desk(Uploads(), loaded, system_name)
        try:
            yield {"desk": desk}
        finally:
            desk.uploads.delete_all()

    app = FastAPI(lifespan=lifespan, openapi_url=None)

    @app.middleware("http")
    async def guarded(request: Request, serve: Callable[[Request], Awaitable[Response]]) -> Response:
        refused = guard.refusal(request.headers, most_bytes if request.method == "PUT" else _MOST_JSON_BYTES)
        response = JSONResponse({"error": refused[1]}, refused[0]) if refused else await serve(request)
        response.headers.update(guard.HEADERS)
        return response

    @app.exception_handler(InputError)
    @app.exception_handler(OSError)
    @app.exception_handler(ClientDisconnect)
    def explain(request: Request, error: Exception) -> Response:
        return JSONResponse({"error": request.state.desk.message(error)}, 400)

    @app.get("/settings")
    def settings() -> dict[str, Any]:
        return {"most_bytes": most_bytes}

    @app.get("/report.css")
    def report_css() -> Response:
        return Response(stylesheet(), media_type="text/css")

    @app.put("/recordings")
    async def add(request: Request, name: str) -> dict[str, str]:
        uploads = request.state.desk.uploads
        with uploads.adding(name) as key, uploads.path(key).open("wb") as file:
            async for chunk in request.stream():
                file.write(chunk)
        return {"key": key}

    @app.get("/recordings/{key}")
    def look(request: Request, key: str, channel: int | None = None) -> Response:
        return JSONResponse(request.state.desk.look(key, channel))

    @app.get("/recordings/{key}/{channel}.wav")
    def audio(request: Request, key: str, channel: int) -> Response:
        path = request.state.desk.uploads.playable(key, channel)
        return FileResponse(path, media_type="audio/wav", stat_result=path.stat())

    @app.delete("/recordings/{key}", status_code=204)
    def delete(request: Request, key: str) -> None:
        request.state.desk.uploads.delete(key)

    @app.post("/compare")
    def compare(request: Request, case: Case) -> Response:
        return StreamingResponse(_progress(request.state.desk, case), media_type="application/x-ndjson")

    app.mount("/", StaticFiles(packages=[("idiovox.web", "static")], html=True))
    return app


async def _progress(desk: Desk, case: Case) -> AsyncIterator[str]:
    """Lines of JSON: a ``step`` as each begins, and last the ``result`` or an ``error``."""
    loop, steps = asyncio.get_running_loop(), asyncio.Queue[str | None]()
    work = loop.run_in_executor(
        None, desk.compared, case, lambda step: loop.call_soon_threadsafe(steps.put_nowait, step)
    )
    work.add_done_callback(lambda _: steps.put_nowait(None))
    while step := await steps.get():
        yield json.dumps({"step": step}) + "\n"
    try:
        yield json.dumps({"result": work.result()}) + "\n"
    except (InputError, ResourceError, OSError) as error:
        yield json.dumps({"error": desk.message(error)}) + "\n"
