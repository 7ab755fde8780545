"""Ollama's own API."""

import json

from dialogue import (
    INPUT_TOKENS,
    OUTPUT_TOKENS,
    THOUGHT,
    Call,
    Reply,
    Request,
    arguments_of,
    check_tool,
    halves,
    plain,
    plain_assistant,
    plain_result,
    plain_user,
)
from ollama import _types as types
from shapes import Json, built, conform_model, require


def event(message: Json, **more: object) -> Json:
    return built(types.ChatResponse, message={"role": "assistant", "content": ""} | message, **{"done": False} | more)


class Ollama:
    def models(self, request: Request) -> Json:
        if request.path == "api/show":
            return built(
                types.ShowResponse, model_info={"general.architecture": "qwen", "qwen.context_length": 262_144}
            )
        # The SDK reads `model`; the server sends `name` too.
        return {"models": [built(types.ListResponse.Model, model="qwen-next:8b") | {"name": "qwen-next:8b"}]}

    def read(self, request: Request) -> Json:
        body = request.body
        require(request.path == "api/chat", "404 page not found")
        conform_model(body, types.ChatRequest)
        # The server has `truncate`, which the SDK has not taken up.
        require(set(body) <= {*types.ChatRequest.model_fields, "truncate"}, "an unknown field")
        require(set(body["options"]) <= set(types.Options.model_fields), "an unknown option")
        require(
            "num_ctx" in body["options"] and body.get("truncate") is False, "old messages would be dropped silently"
        )
        functions = [tool["function"] for tool in body.get("tools", [])]
        for function in functions:
            # Ollama does not say which tool it means.
            check_tool(function["name"], function["parameters"], "tools.function.parameters")

        messages: list[Json] = []
        open_ids: list[str] = []
        for at, message in enumerate(body["messages"]):
            require(set(message) <= set(types.Message.model_fields), "an unknown field of a message")
            if message["role"] == "assistant":
                wanted = enumerate(call["function"] for call in message.get("tool_calls", []))
                calls = [Call(f"{at}-{n}", call["name"], json.dumps(call["arguments"])) for n, call in wanted]
                open_ids = [call.id for call in calls]
                thinking = {"thought": True} if message.get("thinking") == THOUGHT else {}
                messages.append(plain_assistant(message["content"], calls) | thinking)
            elif message["role"] == "tool":
                messages.append(plain_result(open_ids.pop(0), message["content"]))
            else:
                messages.append(plain_user(message["content"], message.get("images", [])) | {"role": message["role"]})
        return plain(body["model"], messages, [function["name"] for function in functions])

    def stream(self, request: Request, reply: Reply) -> list[Json]:
        events = [event({"thinking": THOUGHT}), *(event({"content": half}) for half in halves(reply.text))]
        for call in reply.calls:
            events.append(event({"tool_calls": [{"function": {"name": call.name, "arguments": arguments_of(call)}}]}))
        if reply.ending:
            counts = {"prompt_eval_count": INPUT_TOKENS, "eval_count": OUTPUT_TOKENS}
            events.append(event({}, done=True, done_reason=reply.ending, **counts))
        return events

    def error(self, status: int, message: str) -> Json:
        return {"error": message}
