"""What the page can ask of the desk. A change names the revision that it was made on, and returns nothing."""

import asyncio
import json
from collections.abc import AsyncIterator
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import FileResponse, JSONResponse, StreamingResponse

from idiovox.errors import InputError, ResourceError
from idiovox.io.audio.reader import open_sound
from idiovox.io.audio.sound import MAX_DURATION_S
from idiovox.io.labels import read_labels
from idiovox.recording import Recording
from idiovox.web import edits
from idiovox.web.desk import Desk

Seconds = Annotated[float, Query(ge=0, le=2 * MAX_DURATION_S)]
Role = Literal["turns", "labels"]


def case_routes(desk: Desk) -> APIRouter:
    routes = APIRouter()

    @routes.get("/case")
    def state() -> Response:
        return JSONResponse(desk.state())

    @routes.put("/uploads")
    async def upload(request: Request, name: str) -> dict[str, str]:
        with desk.uploads.adding(name) as key, desk.uploads.paths[key].open("wb") as file:
            async for chunk in request.stream():
                file.write(chunk)
        return {"upload": key}

    @routes.patch("/case")
    def describe(revision: str, values: dict[str, Any]) -> None:
        with desk.editing(revision) as file:
            file.change(edits.with_details(file.case, values))

    @routes.post("/case/questioned-as-one")
    def questioned_as_one(revision: str, one: bool) -> None:
        with desk.editing(revision) as file:
            file.change(edits.with_questioned_as_one(file.case, one))

    @routes.post("/case/save")
    def save(revision: str, path: str) -> None:
        with desk.editing(revision):
            desk.save_as(path)

    @routes.post("/case/{step}")
    def take(revision: str, step: Literal["undo", "redo", "seal", "close"]) -> None:
        with desk.editing(revision) as file:
            {"undo": file.undo, "redo": file.redo, "seal": desk.seal, "close": desk.close}[step]()

    @routes.post("/exhibits")
    def add(revision: str, side: Literal["known", "questioned"], upload: str) -> None:
        with desk.uploads.taking(upload) as audio, desk.editing(revision) as file:
            open_sound(Recording(audio))  # what is not audio never reaches the case's folder
            file.change(edits.with_exhibit(file.case, side, file.kept(audio)))

    @routes.patch("/exhibits/{key}")
    def edit(revision: str, key: str, values: dict[str, Any]) -> None:
        with desk.editing(revision) as file:
            file.change(edits.with_fields(file.case, key, values, {}))

    @routes.delete("/exhibits/{key}")
    def remove(revision: str, key: str) -> None:
        with desk.editing(revision) as file:
            file.change(edits.without_exhibit(file.case, key))

    @routes.post("/exhibits/{key}/{role}")
    def attach(revision: str, key: str, role: Role, upload: str, values: dict[str, Any]) -> None:
        with desk.uploads.taking(upload) as labels, desk.editing(revision) as file:
            read_labels(labels, audio_name=edits.exhibit_of(file.case, key).path.stem)
            file.change(edits.with_fields(file.case, key, values, {role: file.kept(labels)}))

    @routes.delete("/exhibits/{key}/{role}")
    def detach(revision: str, key: str, role: Role) -> None:
        with desk.editing(revision) as file:
            file.change(edits.with_fields(file.case, key, {}, {role: None}))

    return routes


def sound_routes(desk: Desk) -> APIRouter:
    routes = APIRouter()

    @routes.get("/exhibits/{key}/sound")
    def waveform(key: str) -> Response:
        return JSONResponse(desk.sound(key))

    @routes.get("/exhibits/{key}/inspection")
    def inspection(key: str, sound: str) -> Response:
        return JSONResponse(desk.inspection(key, sound))

    @routes.get("/sounds/{sound}/samples")
    def samples(sound: str) -> Response:
        file = desk.sounds[sound].file
        return FileResponse(file, media_type="application/octet-stream", stat_result=file.stat())

    @routes.get("/sounds/{sound}/spectrogram")
    def spectrogram(
        sound: str, start: Seconds, end: Seconds, columns: Annotated[int, Query(ge=1, le=4000)]
    ) -> Response:
        return Response(desk.sounds[sound].spectrogram(start, end, columns).tobytes())

    return routes


def result_routes(desk: Desk) -> APIRouter:
    routes = APIRouter()

    @routes.post("/results")
    def work() -> Response:
        return StreamingResponse(_progress(desk), media_type="application/x-ndjson")

    @routes.get("/results/{key}")
    def overview(key: str) -> Response:
        with desk.result(key) as worked:
            return JSONResponse(worked.overview())

    @routes.get("/results/{key}/findings/{number}")
    def finding(key: str, number: int) -> Response:
        with desk.result(key) as worked:
            return JSONResponse(worked.finding(number))

    @routes.get("/results/{key}/files")
    def download(key: str, name: str) -> Response:
        with desk.result(key) as worked:
            return Response(worked.file(name), media_type="application/octet-stream")

    return routes


async def _progress(desk: Desk) -> AsyncIterator[str]:
    """Lines of JSON: a ``step`` as each begins, and last ``done`` or an ``error``."""
    loop, steps = asyncio.get_running_loop(), asyncio.Queue[str | None]()
    work = loop.run_in_executor(
        None, desk.work, lambda step: loop.call_soon_threadsafe(steps.put_nowait, step)
    )
    work.add_done_callback(lambda _: steps.put_nowait(None))
    while step := await steps.get():
        yield json.dumps({"step": step}) + "\n"
    try:
        work.result()
        yield json.dumps({"done": True}) + "\n"
    except (InputError, ResourceError, OSError) as error:
        yield json.dumps({"error": desk.message(error)}) + "\n"
