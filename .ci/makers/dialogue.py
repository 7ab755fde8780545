"""What every provider's stand-in shares. Each turns its request into plain Chat Completions for a test's scripted model,
and that model's reply into its own stream."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from typing import Any, Protocol

from shapes import Json, Refusal, require

THOUGHT = "Let me think."
INPUT_TOKENS = 1000
CACHED_TOKENS = 400
OUTPUT_TOKENS = 100


@dataclass
class Call:
    id: str
    name: str
    arguments: str


@dataclass
class Reply:
    text: str = ""
    calls: list[Call] = field(default_factory=list)
    # "stop", "length" or "content_filter". With none, the stream ends early.
    ending: str | None = None


@dataclass
class Request:
    path: str
    headers: dict[str, str]
    body: Json


class Provider(Protocol):
    def models(self, request: Request) -> Json:
        """Its list of models."""

    def read(self, request: Request) -> Json:
        """Refuses what the service would, and gives the messages and tools in plain form."""

    def stream(self, request: Request, reply: Reply) -> list[Json]:
        """The events of the reply."""

    def error(self, status: int, message: str) -> Json:
        """The body of an error."""


def plain(model: str, messages: list[Json], tool_names: list[str]) -> Json:
    return {"model": model, "messages": messages, "tools": [{"function": {"name": name}} for name in tool_names]}


def plain_assistant(text: str, calls: list[Call]) -> Json:
    tool_calls = [{"id": call.id, "function": {"name": call.name, "arguments": call.arguments}} for call in calls]
    return {"role": "assistant", "content": text, "tool_calls": tool_calls}


def plain_user(text: str, pictures: list[str]) -> Json:
    """Each picture is in base64, bare or as a data URL."""
    return {"role": "user", "content": text + "".join(f"\n<picture {data.split(',')[-1]}>" for data in pictures)}


def plain_result(call_id: str, text: str) -> Json:
    return {"role": "tool", "tool_call_id": call_id, "content": text}


def halves(text: str) -> list[str]:
    return [half for half in (text[: len(text) // 2], text[len(text) // 2 :]) if half]


def arguments_of(call: Call) -> Any:
    """A service that sends a call in one piece sends no broken JSON."""
    try:
        return json.loads(call.arguments)
    except ValueError:
        return {}


def signature(*bound_to: Any) -> str:
    return hashlib.sha256(json.dumps(without_marks(bound_to), sort_keys=True).encode()).hexdigest()


def without_marks(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: without_marks(inner) for name, inner in value.items() if name != "cache_control"}
    return [without_marks(item) for item in value] if isinstance(value, list | tuple) else value


def check_tool(name: str, schema: Json, place: str) -> None:
    """The rules that all the makers state. `place` is how the service names the tool in an error."""
    require(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name), f"{place}: the name does not match the pattern")
    require(schema.get("type") == "object" and "properties" in schema, f"{place}: the schema is not an object")
    unions = {"oneOf", "anyOf", "allOf", "enum", "not"} & set(schema)
    require(not unions, f"{place}: the schema does not support {unions} at the top level")
    for key, inner in schema["properties"].items():
        require(inner.get("type") != "array" or "items" in inner, f"{place}: array schema missing items")
        if inner.get("type", "string") not in ("string", "number", "integer", "boolean", "array", "object", "null"):
            raise Refusal(f"{place}: invalid schema for property {key}", is_mistake=False)
