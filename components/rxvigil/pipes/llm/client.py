"""Yes-or-no questions over Ollama's HTTP API. Its Python client hides `truncate`, `shift` and `remote_host`."""

import json
import re
import ssl
import time
from functools import cache
from typing import Any, NamedTuple

import httpx

from rxvigil.errors import RxvigilError
from rxvigil.pipes.llm.settings import Connection

OLDEST = (0, 12, 6)  # earlier servers ignore `truncate`, and cut a long prompt without saying so
# Ollama hands these names to its cloud, even to describe them.
CLOUD_NAME = re.compile(r":\s*(?:[^:/]*-)?cloud\s*$", re.IGNORECASE)
TOO_LONG = re.compile(r"exceeds? .*context|context .*exceeded", re.IGNORECASE)
FIRST_PAUSE, LONGEST_PAUSE = 0.5, 8.0
MOST_OUTAGES = 5  # questions in a row that the server may leave unanswered

PROMPT_TOO_LONG, ANSWER_CUT_OFF, UNREADABLE = "prompt too long", "answer cut off", "unreadable answer"
TIMED_OUT, SERVER_ERROR = "timed out", "server error"


class Answer(NamedTuple):
    """`present` is None exactly when there is a `failure`."""

    present: bool | None
    reason: str = ""
    failure: str | None = None


def _failed(cause: str) -> Answer:
    return Answer(None, failure=cause)


@cache
def _system_trust() -> ssl.SSLContext:
    return ssl.create_default_context()


def _body(response: httpx.Response) -> dict[str, Any]:
    try:
        body = response.json()
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}


def _address(host: str) -> httpx.URL:
    """As Ollama reads OLLAMA_HOST: with no scheme, it is HTTP on Ollama's own port."""
    try:
        url = httpx.URL(host if "://" in host else f"http://{host}")
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or url.query or not 0 < (url.port or 1) < 2**16:
        raise RxvigilError("The host of rxvigil_llm is not an address such as http://127.0.0.1:11434.")
    return url if "://" in host or re.search(r":\d+(?:/|$)", host) else url.copy_with(port=11434)


class Ollama:
    """Holds no open connection, so a forked or pickled copy is safe. No message quotes a reply to a note."""

    def __init__(self, settings: Connection) -> None:
        self.settings, self._url, self._outages = settings, _address(settings.host.strip()), 0
        self._name = f"{self._url.scheme}://{self._url.netloc.decode()}"  # without any password
        if CLOUD_NAME.search(settings.model):
            raise self._cloud_error()

    def check(self) -> None:
        """Refuses a server or a model that a note must not go to. Sends only the model's name."""
        version = self._describe("GET", "version").get("version")
        if not (numbers := re.match(r"(\d+)\.(\d+)\.(\d+)", str(version))):
            raise RxvigilError(f"{self._name}: this is not an Ollama server.")
        if (0, 0, 0) < tuple(map(int, numbers.groups())) < OLDEST:  # a build from source is 0.0.0
            oldest = ".".join(map(str, OLDEST))
            raise RxvigilError(f"{self._name}: Ollama {numbers[0]} cuts long prompts silently. Use {oldest} or later.")
        description = self._describe("POST", "show", {"model": self.settings.model})
        self._refuse_remote(description)
        if not description.get("details"):
            raise RxvigilError(f"{self._name}: it does not say where {self.settings.model} runs, so no note was sent.")

    def ask(self, instructions: str, sentence: str) -> Answer:
        """Call `check` first."""
        try:
            response = self._request("POST", "chat", self._question(instructions, sentence))
        except httpx.TimeoutException:
            answer = _failed(TIMED_OUT)
        except httpx.HTTPError:
            answer = _failed(SERVER_ERROR)
        else:
            answer = self._read(response)
        self._outages = self._outages + 1 if answer.failure in (TIMED_OUT, SERVER_ERROR) else 0
        if self._outages >= MOST_OUTAGES:
            advice = "Raise the timeout." if answer.failure == TIMED_OUT else "See the server's log."
            raise RxvigilError(f"{self._name}: {self._outages} questions in a row failed ({answer.failure}). {advice}")
        return answer

    def _question(self, instructions: str, sentence: str) -> dict[str, Any]:
        settings = self.settings
        fields = {
            "answer": {"type": "string", "enum": ["yes", "no"]},
            "reason": {"type": "string", "maxLength": settings.reason_length},
        }
        return {
            "model": settings.model,
            "messages": [{"role": "system", "content": instructions}, {"role": "user", "content": sentence}],
            "format": {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False},
            "options": settings.model_dump(include={"temperature", "seed", "num_ctx", "num_predict"}),
            "think": settings.think,
            "stream": False,
            "truncate": False,
            "shift": False,
        }

    def _read(self, response: httpx.Response) -> Answer:
        body = _body(response)
        self._refuse_remote(body)
        if TOO_LONG.search(str(body.get("error"))[:1000]) or response.status_code == 413:
            return _failed(PROMPT_TOO_LONG)
        if response.is_client_error and response.status_code != 429:
            raise self._refusal(response)
        if not response.is_success or "error" in body:
            return _failed(SERVER_ERROR)
        try:
            if body.get("prompt_eval_count", 0) >= self.settings.num_ctx:
                return _failed(PROMPT_TOO_LONG)
            if body["done_reason"] != "stop":
                return _failed(ANSWER_CUT_OFF)
            content = json.loads(body["message"]["content"])
            return Answer({"yes": True, "no": False}[content["answer"]], str(content.get("reason", "")))
        except (KeyError, TypeError, ValueError):
            return _failed(UNREADABLE)

    def _describe(self, method: str, endpoint: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
        try:
            response = self._request(method, endpoint, body)
        except httpx.HTTPError as error:
            raise RxvigilError(f"{self._name}: the server did not answer ({type(error).__name__}).") from None
        if response.is_error and (response.status_code, endpoint) != (404, "version"):
            raise self._refusal(response)
        return _body(response)

    def _request(self, method: str, endpoint: str, body: dict[str, Any] | None) -> httpx.Response:
        """Tries again only where that can help: a lost connection, a time-out, or a busy or failing server."""
        for attempt in range(self.settings.retries):
            try:
                response = self._send(method, endpoint, body)
                if not response.is_server_error and response.status_code != 429:
                    return response
            except httpx.TransportError:
                pass
            time.sleep(min(FIRST_PAUSE * 2**attempt, LONGEST_PAUSE))
        try:
            return self._send(method, endpoint, body)
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise RxvigilError(f"{self._name}: cannot connect ({error}). Is `ollama serve` running there?") from None

    def _send(self, method: str, endpoint: str, body: dict[str, Any] | None) -> httpx.Response:
        # A proxy from the environment, or a redirect, would take the note to a host that the user did not name.
        response = httpx.request(
            method,
            f"{str(self._url).rstrip('/')}/api/{endpoint}",
            json=body,
            timeout=self.settings.timeout,
            trust_env=False,
            follow_redirects=False,
            verify=_system_trust(),
        )
        if response.is_redirect:
            raise RxvigilError(f"{self._name}: the server redirects, which is not followed. Name the final address.")
        return response

    def _refusal(self, response: httpx.Response) -> RxvigilError:
        model = self.settings.model
        if response.status_code == 404:
            return RxvigilError(f"{self._name}: there is no model {model}. Get it with: ollama pull {model}")
        return RxvigilError(
            f"{self._name}: a request for {model} got HTTP {response.status_code}. See the server's log."
        )

    def _refuse_remote(self, body: dict[str, Any]) -> None:
        if body.get("remote_host") or body.get("remote_model"):
            raise self._cloud_error()

    def _cloud_error(self) -> RxvigilError:
        return RxvigilError(f"{self.settings.model}: Ollama forwards this model to another host. Use a local model.")
