"""The application: its guards, its errors and its static files. The addresses under /api are in routes.py."""

from collections.abc import Awaitable, Callable

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect

from idiovox.errors import InputError, ResourceError
from idiovox.report.html import render
from idiovox.web import guard
from idiovox.web.desk import Desk
from idiovox.web.routes import case_routes, result_routes, sound_routes

_MOST_JSON_BYTES = 10**7


def create_app(desk: Desk, *, key: str, most_bytes: int) -> FastAPI:
    """``key`` admits a request to the case, and each upload is at most ``most_bytes``."""
    app = FastAPI(openapi_url=None, telemetry={"auto_configure": False})  # whatever the environment says

    @app.middleware("http")
    async def guarded(request: Request, serve: Callable[[Request], Awaitable[Response]]) -> Response:
        scope = request.scope
        refused = guard.refusal(request.headers, most_bytes if request.method == "PUT" else _MOST_JSON_BYTES)
        if not refused and scope["path"].startswith("/api/"):
            refused = guard.stranger(request.headers, key, scope["client"], scope["server"])
        response = JSONResponse({"error": refused[1]}, refused[0]) if refused else await serve(request)
        response.headers.update(guard.HEADERS)
        return response

    @app.exception_handler(InputError)
    @app.exception_handler(ResourceError)
    @app.exception_handler(OSError)
    @app.exception_handler(ClientDisconnect)
    def explain(request: Request, error: Exception) -> Response:
        return JSONResponse({"error": desk.message(error)}, 400)

    @app.get("/api/settings")
    def settings() -> dict[str, int]:
        return {"most_bytes": most_bytes}

    @app.get("/report.css")
    def report_css() -> Response:
        return Response(render("report.css"), media_type="text/css")

    for routes in (case_routes, sound_routes, result_routes):
        app.include_router(routes(desk), prefix="/api")
    app.mount("/", StaticFiles(packages=[("idiovox.web", "static")], html=True))
    return app
