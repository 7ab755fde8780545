"""Anthropic's Messages API."""

import json
import re

from anthropic import types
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
from shapes import Json, built, conform, require

ENDINGS = {"stop": "end_turn", "length": "max_tokens", "content_filter": "refusal"}
ERRORS = {400: "invalid_request_error", 401: "authentication_error", 404: "not_found_error", 429: "rate_limit_error"}


def binding(body: Json, before: int) -> str:
    """Thinking is bound to the instructions, the tools and every message before it."""
    return signature(body["model"], body.get("system"), body.get("tools"), body["messages"][:before])


def of_type(message: Json, kind: str) -> list[Json]:
    return [block for block in message["content"] if block["type"] == kind]


def event(**fields: object) -> Json:
    return built(types.RawMessageStreamEvent, **fields)


class Claude:
    def models(self, request: Request) -> Json:
        def model(name: str, made: str, lifecycle: str) -> Json:
            sizes = {"max_input_tokens": 500_000, "max_tokens": 64_000}
            facts = {"id": name, "display_name": name, "created_at": made, "lifecycle": lifecycle}
            return built(types.ModelInfo, type="model", **facts, **sizes)

        old = model("claude-sonnet-4-5", "2025-09-29T00:00:00Z", "retired")
        return {"data": [old, model("claude-next", "2027-05-01T00:00:00Z", "active")], "has_more": False}

    def read(self, request: Request) -> Json:
        body = request.body
        require(request.path == "v1/messages", "not found")
        require("x-api-key" in request.headers and "anthropic-version" in request.headers, "a header is missing")
        conform(body, types.message_create_params.MessageCreateParamsStreaming)
        require(1 <= json.dumps(body).count('"cache_control"') <= 4, "there must be 1 to 4 cache marks")
        require(body.get("thinking", {}).get("type") != "enabled", "this model takes only adaptive thinking")
        require(body["messages"][0]["role"] == body["messages"][-1]["role"] == "user", "a user begins and ends")
        for at, tool in enumerate(body.get("tools", [])):
            require("input_schema" in tool, "a server's own tool is not expected")
            check_tool(tool["name"], tool["input_schema"], f"tools.{at}.custom.input_schema")
        ids = [block["id"] for message in body["messages"] for block in of_type(message, "tool_use")]
        require(len(set(ids)) == len(ids), "tool_use ids must be unique")
        require(all(re.fullmatch(r"[\w-]+", one) for one in ids), "a tool_use id does not match the pattern")

        messages = [{"role": "system", "content": "".join(block["text"] for block in body["system"])}]
        for at in range(len(body["messages"])):
            messages += self.read_message(body, at)
        return plain(body["model"], messages, [tool["name"] for tool in body.get("tools", [])])

    def read_message(self, body: Json, at: int) -> list[Json]:
        message = body["messages"][at]
        texts = [block["text"] for block in of_type(message, "text")]
        require(message["content"] and all(text.strip() for text in texts), f"messages.{at}: empty content")
        for block in of_type(message, "thinking"):
            require(block["signature"] == binding(body, at), f"messages.{at}: bound to a different conversation")
            require(block["thinking"] == THOUGHT, f"messages.{at}: thinking cannot be modified")
        if message["role"] == "assistant":
            calls = [Call(use["id"], use["name"], json.dumps(use["input"])) for use in of_type(message, "tool_use")]
            thinking = {"thought": True} if of_type(message, "thinking") else {}
            return [plain_assistant("".join(texts), calls) | thinking]
        results = [plain_result(block["tool_use_id"], block["content"]) for block in of_type(message, "tool_result")]
        pictures = [block["source"]["data"] for block in of_type(message, "image")]
        return results or [plain_user("".join(texts), pictures)]

    def stream(self, request: Request, reply: Reply) -> list[Json]:
        usage = {"input_tokens": INPUT_TOKENS - CACHED_TOKENS, "cache_read_input_tokens": CACHED_TOKENS}
        message = {"id": "msg_1", "type": "message", "role": "assistant", "model": request.body["model"], "content": []}
        signed = binding(request.body, len(request.body["messages"]))
        thinking = [{"type": "thinking_delta", "thinking": THOUGHT}, {"type": "signature_delta", "signature": signed}]
        blocks: list[tuple[Json, list[Json]]] = [({"type": "thinking", "thinking": "", "signature": ""}, thinking)]
        if reply.text:
            deltas = [{"type": "text_delta", "text": half} for half in halves(reply.text)]
            blocks.append(({"type": "text", "text": ""}, deltas))
        for call in reply.calls:
            deltas = [{"type": "input_json_delta", "partial_json": half} for half in halves(call.arguments)]
            blocks.append(({"type": "tool_use", "id": f"toolu_{call.id}", "name": call.name, "input": {}}, deltas))

        events = [event(type="message_start", message=message | {"usage": usage | {"output_tokens": 1}})]
        for index, (block, deltas) in enumerate(blocks):
            events.append(event(type="content_block_start", index=index, content_block=block))
            events += [event(type="content_block_delta", index=index, delta=delta) for delta in deltas]
            events.append(event(type="content_block_stop", index=index))
        if reply.ending:
            reason = "tool_use" if reply.calls and reply.ending == "stop" else ENDINGS[reply.ending]
            delta = {"stop_reason": reason}
            events.append(event(type="message_delta", delta=delta, usage={"output_tokens": OUTPUT_TOKENS}))
            events.append(event(type="message_stop"))
        return events

    def error(self, status: int, message: str) -> Json:
        error = {"type": ERRORS.get(status, "overloaded_error"), "message": message}
        return built(types.ErrorResponse, type="error", error=error)
