"""Chat Completions, as OpenAI, OpenRouter, DeepSeek, Groq and Mistral each take and give it."""

import json
import re
from typing import Any

from dialogue import (
    CACHED_TOKENS,
    INPUT_TOKENS,
    OUTPUT_TOKENS,
    THOUGHT,
    Call,
    Reply,
    Request,
    check_tool,
    halves,
    plain,
    plain_assistant,
    plain_result,
    plain_user,
    signature,
)
from groq.types import chat as groq
from mistralai.client import models as mistral
from openai.types import chat as openai
from openrouter import components as openrouter
from responses import openai_error, openai_models
from shapes import Json, Refusal, built, conform, require

USAGE: Json = {
    "prompt_tokens": INPUT_TOKENS,
    "completion_tokens": OUTPUT_TOKENS,
    "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    "prompt_tokens_details": {"cached_tokens": CACHED_TOKENS},
}


def parts_of(message: Json) -> list[Json]:
    content = message.get("content") or ""
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def text_of(message: Json) -> str:
    return "".join(part["text"] for part in parts_of(message) if part["type"] == "text")


def calls_of(message: Json) -> list[Call]:
    return [Call(call["id"], **call["function"]) for call in message.get("tool_calls", [])]


def without(body: Json, *fields: str) -> Json:
    """For a field of messages that a service adds to OpenAI's."""
    return body | {"messages": [{k: v for k, v in message.items() if k not in fields} for message in body["messages"]]}


class OpenAi:
    chunk_type: Any = openai.ChatCompletionChunk

    def models(self, request: Request) -> Json:
        return openai_models()

    def check(self, body: Json) -> None:
        conform(body, openai.completion_create_params.CompletionCreateParamsStreaming)
        if body["model"].startswith("gpt-6") and body.get("tools"):
            advice = "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
            raise Refusal(f"Function tools with reasoning_effort are not supported here. {advice}", is_mistake=False)
        require(body["model"].startswith("gpt-4") or "max_tokens" not in body, "use max_completion_tokens")
        require(all(len(call.id) <= 40 for message in body["messages"] for call in calls_of(message)), "id too long")

    def has_thought(self, message: Json) -> bool:
        return False

    def read(self, request: Request) -> Json:
        body = request.body
        self.check(body)
        functions = [tool["function"] for tool in body.get("tools", [])]
        require(len(functions) <= 128, "too many tools")
        for function in functions:
            check_tool(function["name"], function["parameters"], f"Invalid schema for function '{function['name']}'")
        return plain(
            body["model"], [self.read_message(one) for one in body["messages"]], [f["name"] for f in functions]
        )

    def read_message(self, message: Json) -> Json:
        if message["role"] == "assistant":
            thinking = {"thought": True} if self.has_thought(message) else {}
            return plain_assistant(text_of(message), calls_of(message)) | thinking
        if message["role"] == "tool":
            return plain_result(message["tool_call_id"], text_of(message))
        pictures = [part["image_url"]["url"] for part in parts_of(message) if part["type"] == "image_url"]
        return plain_user(text_of(message), pictures) | {"role": message["role"]}

    def chunk(self, delta: Json, finish_reason: str | None = None, **more: Any) -> Json:
        choices = [{"index": 0, "delta": delta, "finish_reason": finish_reason}]
        return built(
            self.chunk_type, id="1", object="chat.completion.chunk", created=1, model="m", choices=choices, **more
        )

    def thinking(self, request: Request) -> list[Json]:
        return []

    def call_deltas(self, index: int, call: Call) -> list[Json]:
        first = {"index": index, "id": call.id, "type": "function", "function": {"name": call.name, "arguments": ""}}
        return [first, *({"index": index, "function": {"arguments": half}} for half in halves(call.arguments))]

    def ending(self, request: Request, reason: str) -> list[Json]:
        is_counted = request.body.get("stream_options", {}).get("include_usage")
        return [self.chunk({}, reason), *([self.chunk({}, usage=USAGE) | {"choices": []}] if is_counted else [])]

    def stream(self, request: Request, reply: Reply) -> list[Json]:
        chunks = [*self.thinking(request), *(self.chunk({"content": half}) for half in halves(reply.text))]
        for index, call in enumerate(reply.calls):
            chunks += [self.chunk({"tool_calls": [delta]}) for delta in self.call_deltas(index, call)]
        if reply.ending:
            chunks += self.ending(request, "tool_calls" if reply.calls and reply.ending == "stop" else reply.ending)
        return chunks

    def error(self, status: int, message: str) -> Json:
        return openai_error(message)


class DeepSeek(OpenAi):
    """DeepSeek has no SDK of its own: its docs add `reasoning_content` to OpenAI's types."""

    def check(self, body: Json) -> None:
        conform(without(body, "reasoning_content"), openai.completion_create_params.CompletionCreateParamsStreaming)
        replies = [message for message in body["messages"] if message["role"] == "assistant"]
        is_passed_back = all(reply.get("reasoning_content") for reply in replies)
        require(is_passed_back or not body.get("tools"), "reasoning_content must be passed back to the API")

    def has_thought(self, message: Json) -> bool:
        return bool(message.get("reasoning_content") == THOUGHT)

    def thinking(self, request: Request) -> list[Json]:
        chunks = [self.chunk({}) for _ in halves(THOUGHT)]
        for chunk, half in zip(chunks, halves(THOUGHT), strict=True):
            chunk["choices"][0]["delta"]["reasoning_content"] = half
        return chunks


class Groq(OpenAi):
    chunk_type = groq.ChatCompletionChunk

    def check(self, body: Json) -> None:
        conform(body, groq.completion_create_params.CompletionCreateParams)

    def has_thought(self, message: Json) -> bool:
        return bool(message.get("reasoning") == THOUGHT)

    def thinking(self, request: Request) -> list[Json]:
        return [self.chunk({"reasoning": half}) for half in halves(THOUGHT)]

    def ending(self, request: Request, reason: str) -> list[Json]:
        return [self.chunk({}, reason, x_groq={"usage": USAGE})]


class Mistral(OpenAi):
    def check(self, body: Json) -> None:
        conform(body, mistral.ChatCompletionStreamRequestTypedDict)
        ids = [call.id for message in body["messages"] for call in calls_of(message)]
        require(all(re.fullmatch(r"[A-Za-z0-9]{9}", one) for one in ids), "a tool call id must have a length of 9")
        roles = " ".join(message["role"] for message in body["messages"])
        require("tool user" not in roles, "Unexpected role 'user' after role 'tool'")

    def has_thought(self, message: Json) -> bool:
        return any(part["type"] == "thinking" for part in parts_of(message))

    def chunk(self, delta: Json, finish_reason: str | None = None, **more: Any) -> Json:
        choices = [{"index": 0, "delta": delta, "finish_reason": finish_reason}]
        chunk: Json = mistral.CompletionChunk(id="1", model="m", choices=choices, **more).model_dump(mode="json")
        return chunk

    def thinking(self, request: Request) -> list[Json]:
        return [self.chunk({"content": [{"type": "thinking", "thinking": [{"type": "text", "text": THOUGHT}]}]})]

    def call_deltas(self, index: int, call: Call) -> list[Json]:
        function = {"name": call.name, "arguments": call.arguments}
        return [{"index": index, "id": signature(call.id)[:9], "function": function}]

    def ending(self, request: Request, reason: str) -> list[Json]:
        return [self.chunk({}, reason, usage=USAGE)]


class OpenRouter(OpenAi):
    """With Claude behind it."""

    chunk_type = openrouter.ChatStreamChunk

    def models(self, request: Request) -> Json:
        pricing = built(openrouter.PublicPricing, prompt="0.000007", completion="0.00003", input_cache_read="0.000001")
        top_provider = built(openrouter.TopProviderInfo, is_moderated=False, max_completion_tokens=64_000)
        model = {"context_length": 500_000, "pricing": pricing, "top_provider": top_provider, "created": 1}
        with_tools = model | {"id": "anthropic/claude-next", "supported_parameters": ["tools", "reasoning"]}
        return {"data": [with_tools, model | {"id": "acme/poet", "supported_parameters": ["temperature"]}]}

    def binding(self, body: Json, before: int) -> str:
        said = [(text_of(message), message.get("tool_calls")) for message in body["messages"][:before]]
        return signature(body["model"], body.get("tools"), said)

    def check(self, body: Json) -> None:
        conform(body, openrouter.ChatRequestTypedDict)
        require(1 <= json.dumps(body).count('"cache_control"') <= 4, "Claude is cached only with 1 to 4 marks")
        for at, message in enumerate(body["messages"]):
            for detail in message.get("reasoning_details", []):
                require(detail["text"] == THOUGHT, f"messages.{at}: thinking cannot be modified")
                require(detail["signature"] == self.binding(body, at), f"messages.{at}: bound to another conversation")

    def has_thought(self, message: Json) -> bool:
        return "reasoning_details" in message

    def thinking(self, request: Request) -> list[Json]:
        detail = {"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0}
        deltas: list[Json] = [
            {"reasoning": half, "reasoning_details": [detail | {"text": half}]} for half in halves(THOUGHT)
        ]
        signed = self.binding(request.body, len(request.body["messages"]))
        return [self.chunk(delta) for delta in [*deltas, {"reasoning_details": [detail | {"signature": signed}]}]]
