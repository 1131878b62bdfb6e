"""What every request passes: the token, the Host and Origin checks, and the size limit."""

import re
import secrets
from collections.abc import Callable

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from webui.core.errors import Refusal, TooLarge

MAX_REQUEST_MB = 4
# The one route that takes a file: an exported archive.
_UPLOAD_PATH, MAX_UPLOAD_MB = "/memory/settings/import", 256
# These hold no memory, so a browser may keep them and ask only whether they changed.
_STATIC = "/memory/static/"
_LOOPBACK = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self';"
        " frame-ancestors 'self'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Unauthorised(Refusal):
    status = 401


class Forbidden(Refusal):
    status = 403


class Guard:
    def __init__(self, app: ASGIApp, token: str, refuse: Callable[[Request, Refusal], Response]) -> None:
        self._app = app
        self._token = token
        self._refuse = refuse

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request = Request(scope)
        limit = MAX_UPLOAD_MB if scope["path"] == _UPLOAD_PATH else MAX_REQUEST_MB
        # Cookies ignore the port, so two servers on one machine need two names.
        cookie = f"dsh-memory-{(scope.get('server') or ('', 0))[1]}"
        in_address = self._is_token(request.query_params.get("token"))
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit << 20:
                raise TooLarge("server.too_large", limit=limit)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if scope["path"].startswith(_STATIC):
                    headers.setdefault("Cache-Control", "no-cache")
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                if in_address:
                    headers.append("Set-Cookie", f"{cookie}={self._token}; Path=/memory; HttpOnly; SameSite=Lax")
            await send(message)

        app = self._app
        if refusal := self._objection(request, limit, in_address or self._is_token(request.cookies.get(cookie))):
            app = self._refuse(request, refusal)
        elif in_address and request.method == "GET" and request.headers.get("sec-fetch-mode") == "navigate":
            app = RedirectResponse(request.url.remove_query_params("token"), 303)
        await app(scope, receive_within_limit, send_with_headers)

    def _objection(self, request: Request, limit: int, admitted: bool) -> Refusal | None:
        headers = request.headers
        host = headers.get("host", "")
        if not _LOOPBACK.fullmatch(host):
            return Forbidden("server.foreign_host")
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return Forbidden("server.foreign_origin")
        if not admitted and not self._is_token(headers.get("authorization", "").removeprefix("Bearer ")):
            return Unauthorised("server.no_token")
        if (length := headers.get("content-length", "")).isdigit() and int(length) > limit << 20:
            return TooLarge("server.too_large", limit=limit)
        return None

    def _is_token(self, given: str | None) -> bool:
        return given is not None and secrets.compare_digest(given.encode(errors="replace"), self._token.encode())
