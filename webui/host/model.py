"""Calling a model through DSH. The host keeps the API keys; this process only ever holds the bridge's token."""

from dataclasses import asdict, dataclass
from typing import Any, Protocol

from webui.core.errors import Refusal

CONTEXT_TOO_LONG = "CONTEXT_WINDOW_EXCEEDED"
UNREACHABLE = "UNREACHABLE"
TIMEOUT = "TIMEOUT"
_EXPLAINED = {"MISSING_CREDENTIAL": "host.model_no_key", "AUTH": "host.model_bad_key", "QUOTA": "host.model_no_credit"}


@dataclass(frozen=True)
class Route:
    provider: str
    model: str


@dataclass(frozen=True)
class ModelRequest:
    """With no provider, the host's default route answers. With a provider and no model, one of its models does."""

    system: str
    prompt: str
    max_tokens: int
    provider: str | None = None
    model: str | None = None


@dataclass(frozen=True)
class ModelReply:
    text: str
    cut_short: bool = False
    input_tokens: int = 0
    """All that the model read, from the provider's cache or not."""
    output_tokens: int = 0


class ModelFault(Refusal):
    """A call failed. `code` is the host's (AUTH, QUOTA, RATE_LIMIT, SERVER, NO_ADAPTER...), UNREACHABLE or TIMEOUT."""

    status = 424

    def __init__(self, code: str, detail: str = "") -> None:
        super().__init__(_EXPLAINED.get(code, "host.model_failed"), code=code, detail=detail)
        self.code = code

    @property
    def too_long(self) -> bool:
        """The prompt does not fit the model, so a shorter one may work."""
        return self.code == CONTEXT_TOO_LONG


class Model(Protocol):
    """Each method blocks, makes one attempt, and raises ModelFault."""

    def complete(self, request: ModelRequest) -> ModelReply: ...

    def default_route(self) -> Route | None: ...

    def routes(self) -> list[Route]: ...


class BridgeModel:
    """The models of the DSH process that started us. Safe to share between threads."""

    def __init__(self, url: str, token: str, timeout: float = 180) -> None:
        self._url = url
        self._token = token
        self._timeout = timeout

    def complete(self, request: ModelRequest) -> ModelReply:
        return ModelReply(**self._post("complete", asdict(request)))

    def default_route(self) -> Route | None:
        route = self._post("default-route", {})["route"]
        return Route(**route) if route else None

    def routes(self) -> list[Route]:
        return [Route(**route) for route in self._post("routes", {})["routes"]]

    def _post(self, action: str, body: dict[str, Any]) -> dict[str, Any]:
        import httpx

        try:
            # The user's proxy must see neither the token nor the prompt. The address is plain HTTP on loopback,
            # so `verify=False` only saves loading the certificate store on every call.
            response = httpx.post(
                f"{self._url}/{action}",
                json=body,
                headers={"Authorization": f"Bearer {self._token}"},
                timeout=self._timeout,
                trust_env=False,
                verify=False,
            )
            reply: dict[str, Any] = response.json()
        except httpx.TimeoutException as error:
            raise ModelFault(TIMEOUT, str(error)) from error
        except (httpx.HTTPError, ValueError) as error:
            raise ModelFault(UNREACHABLE, str(error)) from error
        if response.is_error:
            raise ModelFault(reply["code"], reply["error"])
        return reply
