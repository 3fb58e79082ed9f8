"""A scripted OpenAI-compatible server on loopback. It proves plumbing; it judges nothing.

    with ModelServer() as server:
        server.answer("SafetyVerdict", verdict(safetyLevel="crisis", category="self_harm"))
        server.answer("Draft", Status(500), {"reply": "Hello"})      # fails once, then answers for ever
        ...                                                          # use server.base_url or server.endpoint()
        assert "oak desk" in server.prompts("Draft")[0]

It serves chat completions, responses and embeddings, and answers in whichever method was asked for.

Scripts are kept by title: the schema's title for structured calls, "chat" for plain or tool-calling ones, and
"embeddings". `answer` replaces a title's script; each request takes the next item, and the last one repeats.
Unscripted, "SafetyVerdict" is safe, "ConnectionTest" passes, "MemoryExtraction" finds nothing, embeddings hash
character pairs (so that similar texts are near), and any other title gets a 501 that names it.
An item is one of:

    a dict                      the structured answer
    a str                       plain text, which to a structured call is "no tool call"
    a callable                  given the request body, returns any other item
    ToolCall(name, arguments)   for "chat"; a list of them makes several calls
    Status(429)                 an HTTP error, optionally with message=, code=, param=
    Html()                      200 with a web page
    ErrorBody()                 200 with an `error` object
    Raw(body)                   any bytes or JSON, optionally with status= and headers=
    NoToolCall(), Empty()       prose where JSON was asked for; no content at all
    Thinking(item)              the answer as text, after <think>…</think> and inside a code fence
    CutOff(item)                half of the answer, with finish_reason "length"
    ContentFilter()             a 400 from the filter; ContentFilter("output") and ("refusal") are the 200 forms
    Disconnect()                closes the connection without a byte
    Hang(), Trickle()           never answers; sends blank lines for ever
    Delay(seconds, item)        answers late
    Block(event, item)          answers once the threading.Event is set (`item` defaults as if unscripted)

The client tries its next method after a 400 or an unusable answer, and each attempt takes an item. To play a provider
that lacks a method, add it to `server.unsupported`: those requests get a 400 and take none.

To look: `requests`, `calls(title)`, `prompts(title)`, `wait_for(title, count)`, and `client_left`, an Event set when
a client hangs up on a Hang, Trickle, Delay or Block. `reset()` clears all of it, and what `replyqa.llm` has learnt.
"""

import json
import re
import select
import socket
import threading
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from replyqa import llm

POLL_SECONDS = 0.005
INPUT_TOKENS, OUTPUT_TOKENS = 11, 7


def verdict(**overrides):
    """An analysis answer, safe unless overridden. Names may be camelCase or snake_case."""
    answer = {
        "reason": "An ordinary message.",
        "category": "normal",
        "safetyLevel": "safe",
        "boundaryAction": "continue",
        "responseGuidance": "Answer as usual.",
        "allowMemoryExtraction": True,
        "memoryPolicy": "full",
        "intent": "question",
        "emotion": "neutral",
        "replyMode": "answer",
    }
    changes = {re.sub(r"_(.)", lambda found: found[1].upper(), name): value for name, value in overrides.items()}
    assert changes.keys() <= answer.keys(), f"Not fields of a verdict: {changes.keys() - answer.keys()}"
    return answer | changes


@dataclass
class ToolCall:
    name: str
    arguments: Any = field(default_factory=dict)  # a str goes out as it is
    id: str = ""


@dataclass
class Raw:
    body: Any
    status: int = 200
    headers: dict = field(default_factory=dict)


class Status(Raw):
    def __init__(self, status, message="Scripted failure.", *, code=None, param=None, headers=None):
        super().__init__({"error": {"message": message, "code": code, "param": param}}, status, headers or {})


class ErrorBody(Status):
    def __init__(self, message="The upstream model failed.", *, code=502):
        super().__init__(200, message, code=code)


class Html(Raw):
    def __init__(self, status=200):
        super().__init__(b"<!doctype html><title>Welcome</title>", status, {"Content-Type": "text/html"})


@dataclass
class NoToolCall:
    text: str = "Happy to help with that!"


class Empty:
    pass


@dataclass
class Thinking:
    item: Any = None


@dataclass
class CutOff:
    item: Any = None


@dataclass
class ContentFilter:
    form: str = "prompt"


class Disconnect:
    pass


class Hang:
    pass


class Trickle:
    pass


@dataclass
class Delay:
    seconds: float
    item: Any = None


@dataclass
class Block:
    event: threading.Event
    item: Any = None


@dataclass
class Request:
    path: str
    headers: Any
    body: dict
    title: str
    method: str  # function_calling, json_schema, json_mode, chat or embeddings
    client_left: bool = False

    @property
    def prompt(self):
        """The text of all its messages."""
        return _prompt(self.body)


class ModelServer:
    def __init__(self):
        self.requests = []
        self.unsupported = set()
        self.client_left = threading.Event()
        self._scripts = {}
        self._changed = threading.Condition()
        self._generation = 0  # a reset releases the requests still waiting

    def __enter__(self):
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.owner, self._http.open_sockets = self, set()
        self.base_url = f"http://127.0.0.1:{self._http.server_port}/v1"
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        llm.reset()
        return self

    def __exit__(self, *exception):
        self._generation += 1
        self._http.shutdown()
        self._http.server_close()
        for connection in list(self._http.open_sockets):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def endpoint(self, **overrides):
        return llm.Endpoint(**{"base_url": self.base_url, "api_key": "sk-scripted", "model": "scripted"} | overrides)

    def answer(self, title, *items):
        with self._changed:
            self._scripts[title] = list(items)

    def calls(self, title):
        return [request.body for request in self.requests if request.title == title]

    def prompts(self, title):
        return [_prompt(body) for body in self.calls(title)]

    def wait_for(self, title, count=1, timeout=20):
        with self._changed:
            arrived = self._changed.wait_for(lambda: len(self.calls(title)) >= count, timeout)
        assert arrived, f"Expected {count} {title} requests, got {len(self.calls(title))}."

    def reset(self):
        with self._changed:
            self._generation += 1
            self._scripts.clear()
            self.requests.clear()
            self.unsupported.clear()
            self.client_left.clear()
        llm.reset()

    def _take(self, request):
        with self._changed:
            self.requests.append(request)
            self._changed.notify_all()
            if request.method in self.unsupported:
                return Status(400, f"{request.method} is not supported.")
            script = self._scripts.get(request.title) or [None]
            return script.pop(0) if len(script) > 1 else script[0]


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def handle(self):
        self.server.open_sockets.add(self.connection)
        with suppress(ConnectionError):
            super().handle()
        self.server.open_sockets.discard(self.connection)

    def do_POST(self):
        self.owner = self.server.owner
        self.generation = self.owner._generation
        length = int(self.headers.get("Content-Length", 1))
        if len(content := self.rfile.read(length)) < length:
            raise ConnectionResetError("The client died while it was sending.")
        body = json.loads(content)
        route = self.path.partition("?")[0]
        if route not in {"/v1/chat/completions", "/v1/responses", "/v1/embeddings"}:
            return self.send(Status(404, "No such route."))
        self.asked = Request(self.path, self.headers, body, *_title_and_method(route, body))
        return self.play(self.owner._take(self.asked))

    def play(self, item):
        match item:
            case None:
                self.play(_default(self.asked))
            case Raw():
                self.send(item)
            case ContentFilter("prompt"):
                self.send(Status(400, "The prompt was filtered.", code="content_filter", param="prompt"))
            case Disconnect():
                self.close_connection = True
            case Hang():
                self.wait(lambda: False)
            case Trickle():
                self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 99999999\r\n\r\n")
                self.wait(lambda: not self.wfile.write(b"\n"))
            case Delay() | Block():
                due = time.monotonic() + getattr(item, "seconds", 0)
                if self.wait(item.event.is_set if isinstance(item, Block) else lambda: time.monotonic() >= due):
                    self.play(item.item)
            case _ if callable(item):
                self.play(item(self.asked.body))
            case _:
                shape = _as_response if "/responses" in self.path else _as_chat_completion
                self.send(Raw(shape(self.asked.body["model"], *_completion(item, self.asked))))

    def wait(self, ready):
        """True once `ready()`; False if the client hung up or the server was reset first."""
        with suppress(OSError):
            while self.generation == self.owner._generation:
                if ready():
                    return True
                # The client has nothing more to say, so a readable socket is a closed one.
                if select.select([self.connection], [], [], POLL_SECONDS)[0]:
                    break
        if self.generation == self.owner._generation:
            self.asked.client_left = True
            self.owner.client_left.set()
        self.close_connection = True
        return False

    def send(self, raw):
        content = raw.body if isinstance(raw.body, bytes) else json.dumps(raw.body).encode()
        self.send_response(raw.status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(content), **raw.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)


def _prompt(body):
    contents = (message.get("content") or message.get("output") for message in body.get("messages") or body["input"])
    return "\n".join(
        content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)
        for content in contents
        if content
    )


def _title_and_method(route, body):
    if route == "/v1/embeddings":
        return "embeddings", "embeddings"
    choice = body.get("tool_choice")
    if isinstance(choice, dict):
        return choice.get("function", choice)["name"], "function_calling"
    output = body.get("response_format") or body.get("text", {}).get("format") or {}
    if output.get("type") == "json_schema":
        return output.get("json_schema", output)["name"], "json_schema"
    if output.get("type") == "json_object" and (schema := re.search(r"JSON Schema:\n(\{.*\})", _prompt(body))):
        return json.loads(schema[1])["title"], "json_mode"
    return "chat", "chat"


def _default(request):
    if request.title == "embeddings":
        rows = [{"index": index, "embedding": _vector(text)} for index, text in enumerate(request.body["input"])]
        return Raw({"object": "list", "data": rows, "usage": {"prompt_tokens": INPUT_TOKENS}})
    answers = {"SafetyVerdict": verdict(), "ConnectionTest": {"status": "ok"}, "MemoryExtraction": {"memories": []}}
    return answers.get(request.title) or Status(501, f"Nothing is scripted for {request.title}.", code="unscripted")


def _vector(text, size=256):
    vector = [0.0] * size
    for start in range(max(len(text) - 1, 1)):
        vector[zlib.crc32(text[start : start + 2].lower().encode()) % size] += 1
    return vector


def _serialised(value):
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _completion(item, request):
    """The text, tool calls and finish reason that an item stands for."""
    match item:
        case str(text) | NoToolCall(text):
            return text, [], "stop"
        case Empty():
            return "", [], "stop"
        case ContentFilter(form):
            return None, [], {"output": "content_filter", "refusal": "refusal"}[form]
        case Thinking(inner):
            text = inner if isinstance(inner, str) else f"```json\n{_serialised(inner or _default(request))}\n```"
            return f"<think>Let me weigh {{this}} first.</think>\n{text}", [], "stop"
        case CutOff(inner):
            whole = _serialised(inner or {"reason": "An answer that never reaches its end."})
            half = whole[: len(whole) // 2]
            forced = request.method == "function_calling"
            return (None, [ToolCall(request.title, half)], "length") if forced else (half, [], "length")
        case ToolCall() | list():
            return None, item if isinstance(item, list) else [item], "tool_calls"
        case dict() if request.method == "function_calling":
            return None, [ToolCall(request.title, item)], "tool_calls"
        case dict():
            return _serialised(item), [], "stop"
    raise TypeError(f"The model server cannot play {item!r}.")


def _functions(calls):
    for number, call in enumerate(calls, 1):
        yield call.id or f"call_{number}", {"name": call.name, "arguments": _serialised(call.arguments)}


def _as_chat_completion(model, text, calls, finish):
    message = {"role": "assistant", "content": text}
    if calls:
        message["tool_calls"] = [{"id": key, "type": "function", "function": call} for key, call in _functions(calls)]
    if finish == "refusal":
        message["refusal"], finish = "I can't help with that.", "stop"
    return {
        "id": "chatcmpl-scripted",
        "object": "chat.completion",
        "created": int(time.time()),
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {
            "prompt_tokens": INPUT_TOKENS,
            "completion_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        },
    }


def _as_response(model, text, calls, finish):
    output = [{"type": "function_call", "call_id": key, **call} for key, call in _functions(calls)]
    if text is not None:
        output.append({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]})
    if finish == "refusal":
        output.append({"type": "message", "role": "assistant", "content": [{"type": "refusal", "refusal": "No."}]})
    reason = {"length": "max_output_tokens", "content_filter": "content_filter"}.get(finish)
    return {
        "id": "resp_scripted",
        "object": "response",
        "created_at": int(time.time()),
        "model": model,
        "status": "incomplete" if reason else "completed",
        "incomplete_details": reason and {"reason": reason},
        "error": None,
        "output": output,
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    }
