"""A language model behind an OpenAI-compatible endpoint."""

import os
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from rst_coherence.errors import SettingsError, UnavailableError

_OPENAI = "https://api.openai.com/v1"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_RETRIES, _TIMEOUT_SECONDS, _MESSAGE_CHARACTERS = 4, 120, 200
# Some models refuse some of these, and some servers allow only fewer tokens.
_OPTIONS = {"logprobs": True, "top_logprobs": 20, "temperature": 0, "max_tokens": 16}
_FEWER_TOKENS = 5


class RequestError(Exception):
    """One request failed. `may_last` says that the next could well fail in the same way."""

    def __init__(self, message: str, may_last: bool) -> None:
        super().__init__(message)
        self.may_last = may_last


@dataclass(frozen=True)
class Reply:
    """`tokens` has each one's likeliest rivals and their log probabilities, if given."""

    text: str
    tokens: list[tuple[str, list[tuple[str, float]]]]


class Endpoint:
    def __init__(self, model: str) -> None:
        self._model, self._options = model, _OPTIONS
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not self._key and "OPENAI_BASE_URL" not in os.environ:
            raise SettingsError(
                f"llm:{model} needs OPENAI_BASE_URL, such as http://localhost:8080/v1 for a "
                "server of your own, or OPENAI_API_KEY."
            )
        if not (self._key.isascii() and self._key.isprintable()):
            raise SettingsError("OPENAI_API_KEY has a character that no key has; set it again.")
        self._url = os.environ.get("OPENAI_BASE_URL", _OPENAI).strip()
        try:
            parts = urlsplit(self._url)
            host, port = parts.hostname, parts.port
        except ValueError:
            host = None
        if not host or parts.scheme not in ("http", "https"):
            raise SettingsError("OPENAI_BASE_URL is not an address like http://localhost:8080/v1.")
        # These two leave out any password or key in the address.
        self.server = f"{host}:{port}" if port else host
        self.address = self.server + parts.path.rstrip("/")
        self._client = self._open_client(is_local=host in _LOOPBACK)

    def ask(self, messages: list[dict[str, str]]) -> Reply:
        """Raises RequestError, or UnavailableError if no request can succeed."""
        import openai

        try:
            return self._reply(self._complete(messages))
        except (openai.AuthenticationError, openai.PermissionDeniedError) as error:
            raise UnavailableError(
                f"{self.server} refused the request (status {error.status_code}). Check "
                "OPENAI_API_KEY."
            ) from None
        except openai.NotFoundError as error:
            raise UnavailableError(
                f"{self.server} has no model {self._model!r} at that address ({self._said(error)})"
                ". Check the name, and that OPENAI_BASE_URL ends as the server's own does (/v1)."
            ) from None
        except openai.APITimeoutError:
            raise RequestError(f"{self.server} did not answer in time.", may_last=True) from None
        except openai.APIConnectionError:
            raise UnavailableError(
                f"{self.server} cannot be reached. Check that it is running, and OPENAI_BASE_URL."
            ) from None
        except openai.APIStatusError as error:
            message = f"{self.server} answered {error.status_code}: {self._said(error)}"
            is_busy = error.status_code == 429 or error.status_code >= 500
            raise RequestError(message, may_last=is_busy) from None
        except (openai.OpenAIError, ValueError, AttributeError, TypeError, IndexError):
            # The client does not check what it is sent.
            raise RequestError(f"{self.server} sent no chat completion.", may_last=True) from None

    def _complete(self, messages: list[dict[str, str]]) -> Any:
        """Asks again without any option that the server names in a refusal."""
        import openai

        options = self._options
        while True:
            try:
                completion = self._client.chat.completions.create(
                    model=self._model, messages=messages, **options
                )
            except openai.APIStatusError as error:
                said = error.message.lower()
                # Of two names in "top_logprobs", it is the longer that was refused.
                refused = max((name for name in options if name in said), key=len, default=None)
                if not refused or error.status_code not in (400, 403, 422):
                    raise
                options = _lowered(options, refused)
            else:
                self._options = options
                return completion

    def _reply(self, completion: Any) -> Reply:
        choice = completion.choices[0]
        tokens = []
        for token in (choice.logprobs and choice.logprobs.content) or ():
            rivals = [(rival.token, float(rival.logprob)) for rival in token.top_logprobs or ()]
            tokens.append((token.token, rivals))
        return Reply(self._without_key(choice.message.content or ""), tokens)

    def _said(self, error: Any) -> str:
        message = error.body.get("message") if isinstance(error.body, dict) else None
        text = " ".join(self._without_key(str(message or error.message)).split())
        return text[:_MESSAGE_CHARACTERS]

    def _without_key(self, text: str) -> str:
        # Local servers are often given a stand-in such as "1", which is no secret.
        return text.replace(self._key, "[key]") if len(self._key) > 4 else text

    def _open_client(self, is_local: bool) -> Any:
        try:
            import openai
        except ImportError:
            raise UnavailableError(
                f"llm:{self._model} needs a client: pip install 'rst-coherence[llm]'."
            ) from None
        return openai.OpenAI(
            base_url=self._url,
            api_key=self._key or "none",  # the client insists on one
            max_retries=_RETRIES,
            timeout=_TIMEOUT_SECONDS,
            # Texts for a server on this machine must not leave it through a proxy.
            http_client=openai.DefaultHttpxClient(trust_env=not is_local),
        )


def _lowered(options: dict[str, Any], refused: str) -> dict[str, Any]:
    if refused == "top_logprobs" and options[refused] > _FEWER_TOKENS:
        return options | {refused: _FEWER_TOKENS}
    dropped = ("logprobs", "top_logprobs") if "logprobs" in refused else (refused,)
    return {name: value for name, value in options.items() if name not in dropped}
