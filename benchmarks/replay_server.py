"""An OpenAI-compatible server on loopback that repeats the turns of a log, after a set delay."""

import json
import os
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import msgspec

from watchglass.runs.formats.inspect_zip import read_messages

MODEL = "openai-api/replay/agent"


class _Message(msgspec.Struct):
    role: str
    content: msgspec.Raw = msgspec.Raw(b"null")


class _Request(msgspec.Struct):
    messages: list[_Message]


def _text(message):
    return message.content if isinstance(message.content, str) else "".join(part.text for part in message.content)


def _reply(message):
    calls = [
        {
            "id": call.id,
            "type": "function",
            "function": {"name": call.function, "arguments": json.dumps(call.arguments)},
        }
        for call in message.tool_calls or []
    ]
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": _text(message), "tool_calls": calls or None},
        "finish_reason": "tool_calls" if calls else "stop",
    }
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    fields = {"id": "0", "object": "chat.completion", "created": 0, "model": "agent"}
    return json.dumps({**fields, "choices": [choice], "usage": usage}).encode()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body, arrived = self.rfile.read(int(self.headers["Content-Length"])), time.monotonic()
        messages = msgspec.json.decode(body, type=_Request).messages
        turn = sum(message.role == "assistant" for message in messages)
        reply = self.server.plays[tuple(msgspec.json.decode(message.content) for message in messages[:2])][turn]
        self.server.calls.append((arrived, turn))
        time.sleep(self.server.delay)
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *arguments):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


@contextmanager
def replaying(log, delay=0):
    """Yields a list that gains the time and the turn of each call."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.delay, server.calls = delay, []
        server.plays = {
            tuple(map(_text, run.messages[:2])): [_reply(turn) for turn in run.messages if turn.role == "assistant"]
            for run in read_messages(str(log))
        }
        os.environ.update(REPLAY_BASE_URL=f"http://127.0.0.1:{server.server_port}/v1", REPLAY_API_KEY="none")
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.calls
        server.shutdown()
