"""A scripted OpenAI-compatible chat server on loopback."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest


def says(text, finish="stop", **message):
    return completion({"content": text, **message}, finish)


def calls(*tools, text=None):
    """Each tool is a name and its arguments: a dictionary, or raw text to send as it is."""
    tool_calls = [
        {
            "id": f"call_{number}",
            "type": "function",
            "function": {"name": name, "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments)},
        }
        for number, (name, arguments) in enumerate(tools)
    ]
    return completion({"content": text, "tool_calls": tool_calls}, "tool_calls")


def refuses():
    return says(None, refusal="I can't help with that.")


def fails(status, message, code=None):
    return status, {"error": {"message": message, "type": "invalid_request_error", "code": code}}


def completion(message, finish, **choice):
    return 200, {
        "id": "reply",
        "object": "chat.completion",
        "created": 0,
        "model": "scripted",
        "choices": [{"index": 0, "message": {"role": "assistant", **message}, "finish_reason": finish, **choice}],
        "usage": {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15},
    }


def in_turn(*replies):
    """A model that gives the nth reply on the nth turn of each conversation, and the last from then on."""

    def model(request):
        turn = sum(message["role"] == "assistant" for message in request["messages"])
        return replies[min(turn, len(replies) - 1)]

    return model


def prompt_of(request):
    return "\n".join(str(message.get("content")) for message in request["messages"])


class ModelServer(ThreadingHTTPServer):
    """`models` maps a model's name to a function from a request to a status and a body."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.models = {}
        self.requests = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    @contextmanager
    def serving(self, **models):
        """Meanwhile these models, and no others, answer to `openai-api/local/NAME`."""
        self.models, self.requests = models, []
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("LOCAL_BASE_URL", self.url)
            patch.setenv("LOCAL_API_KEY", "test-key")
            # Plain HTTP needs no certificates, and each new client would spend 50 ms on loading them.
            patch.delenv("SSL_CERT_FILE", raising=False)
            patch.setenv("SSL_CERT_DIR", str(Path(__file__).parent))
            yield self

    def handle_error(self, request, client_address):
        """A client that was killed on purpose is no fault of the server's."""

    def asked(self, model):
        return [request for request in self.requests if request["model"] == model]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        model = self.server.models.get(request["model"])
        status, body = model(request) if model else fails(404, f"The model {request['model']} does not exist.")
        content = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass
