"""Serves every provider's API at /SCRIPT_PORT/PROVIDER/, in front of the scripted model that listens on that port.
A request that the provider would refuse is refused, and reported to the script as a mistake."""

import http.client
import json
import sys
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import completions
import updates
from claude import Claude
from dialogue import Call, Provider, Reply, Request
from gemini import Gemini
from ollama_api import Ollama
from responses import Responses
from shapes import Json, Refusal

PROVIDERS: dict[str, Provider] = {
    "anthropic": Claude(),
    "openai": completions.OpenAi(),
    "gemini": Gemini(),
    "openrouter": completions.OpenRouter(),
    "deepseek": completions.DeepSeek(),
    "groq": completions.Groq(),
    "mistral": completions.Mistral(),
    "ollama": Ollama(),
}


def ask_script(port: int, path: str, body: Any) -> tuple[int, str]:
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request("POST", path, json.dumps(body))
    response = connection.getresponse()
    return response.status, response.read().decode()


def scripted_reply(stream: str) -> Reply:
    reply = Reply()
    for line in stream.splitlines():
        chunk = json.loads(line.removeprefix("data: ")) if line.startswith("data: {") else {}
        for choice in chunk.get("choices", []):
            reply.text += choice["delta"].get("content", "")
            reply.calls += [Call(call["id"], **call["function"]) for call in choice["delta"].get("tool_calls", [])]
            reply.ending = {"tool_calls": "stop"}.get(choice.get("finish_reason"), choice.get("finish_reason"))
    return reply


def framed(event: Json, is_bare: bool) -> str:
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{json.dumps(event)}\n" if is_bare else f"{name}data: {json.dumps(event)}\n\n"


def answer(port: int, provider: Provider, request: Request) -> tuple[int, str]:
    if request.path.split("?")[0].endswith(("/models", "api/tags", "api/show")):
        return 200, json.dumps(provider.models(request))
    try:
        status, scripted = ask_script(port, "/v1/chat/completions", provider.read(request))
    except Refusal as refusal:
        if refusal.is_mistake:
            ask_script(port, "/mistake", str(refusal))
        return 400, json.dumps(provider.error(400, str(refusal)))
    if status != 200:
        return status, json.dumps(provider.error(status, json.loads(scripted)["error"]["message"]))
    events = provider.stream(request, scripted_reply(scripted))
    return 200, "".join(framed(event, isinstance(provider, Ollama)) for event in events)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        if self.path == "/messages":
            self.send(200, json.dumps(updates.samples()))
        else:
            self.do_POST()

    def do_POST(self) -> None:
        _, port, name, path = self.path.split("/", 3)
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        request = Request(path, {header.lower(): value for header, value in self.headers.items()}, body)
        provider = Responses() if path == "v1/responses" else PROVIDERS[name]
        try:
            self.send(*answer(int(port), provider, request))
        except Exception:
            ask_script(int(port), "/mistake", traceback.format_exc())
            raise

    def send(self, status: int, text: str) -> None:
        self.send_response(status)
        self.send_header("content-length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
