"""OpenAI's Responses API."""

from dialogue import (
    CACHED_TOKENS,
    INPUT_TOKENS,
    OUTPUT_TOKENS,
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
from openai import types
from openai.types import responses
from shapes import Json, built, conform, require

INCOMPLETE = {"length": "max_output_tokens", "content_filter": "content_filter"}


def openai_models() -> Json:
    def model(name: str, created: int, shutdown_date: str | None = None) -> Json:
        return built(
            types.Model, id=name, created=created, object="model", owned_by="system", shutdown_date=shutdown_date
        )

    listed = [
        model("gpt-5", 1, "2020-12-11"),
        model("gpt-next", 3),
        model("whisper-1", 2),
        model("text-embedding-3", 4),
    ]
    return {"object": "list", "data": listed}


def openai_error(message: str) -> Json:
    return {"error": built(types.ErrorObject, message=message, type="invalid_request_error")}


class Responses:
    def models(self, request: Request) -> Json:
        return openai_models()

    def read(self, request: Request) -> Json:
        body = request.body
        conform(body, responses.response_create_params.ResponseCreateParamsStreaming)
        require("summary" not in body.get("reasoning", {}), "Your organization must be verified")
        require(body.get("store") is False, "the conversation would be stored")
        for tool in body.get("tools", []):
            require(tool["type"] == "function", "a built-in tool is not expected")
            require(tool["strict"] is False, "every optional argument would become required")
            check_tool(tool["name"], tool["parameters"], f"Invalid schema for function '{tool['name']}'")

        messages: list[Json] = [{"role": "system", "content": body["instructions"]}]
        for item in body["input"]:
            self.read_item(item, messages, body["model"])
        return plain(body["model"], messages, [tool["name"] for tool in body.get("tools", [])])

    def read_item(self, item: Json, messages: list[Json], model: str) -> None:
        kind = item.get("type", item.get("role"))
        if kind == "user":
            text = "".join(part.get("text", "") for part in item["content"])
            messages.append(plain_user(text, [part["image_url"] for part in item["content"] if "image_url" in part]))
            return
        if kind == "function_call_output":
            messages.append(plain_result(item["call_id"], item["output"]))
            return
        if messages[-1]["role"] != "assistant":
            messages.append(plain_assistant("", []))
        reply = messages[-1]
        if kind == "reasoning":
            require(item.get("encrypted_content") == signature(model), "the encrypted content could not be verified")
            reply["thought"] = True
        elif kind == "function_call":
            require(len(item["call_id"]) <= 64, "call_id is too long")
            reply["tool_calls"] += plain_assistant("", [Call(item["call_id"], item["name"], item["arguments"])])[
                "tool_calls"
            ]
        else:
            require("phase" in item or "thought" not in reply, "the phase of this model's own message was dropped")
            reply["content"] += item["content"]

    def stream(self, request: Request, reply: Reply) -> list[Json]:
        is_included = "reasoning.encrypted_content" in request.body.get("include", [])
        sealed = signature(request.body["model"]) if is_included else None
        items: list[Json] = [{"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": sealed}]
        if reply.text:
            content = [{"type": "output_text", "text": reply.text, "annotations": []}]
            message = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": content}
            items.append(message | {"phase": "commentary" if reply.calls else "final_answer"})
        for call in reply.calls:
            items.append({"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments})

        events: list[Json] = []
        for index, item in enumerate(items):
            place = {"output_index": index, "item_id": "item"}
            events.append({"type": "response.output_item.added", "output_index": index, "item": self.begun(item)})
            for half in halves(reply.text if item["type"] == "message" else ""):
                events.append(
                    {"type": "response.output_text.delta", "delta": half, "content_index": 0, "logprobs": []} | place
                )
            for half in halves(item.get("arguments", "")):
                events.append({"type": "response.function_call_arguments.delta", "delta": half} | place)
            events.append({"type": "response.output_item.done", "output_index": index, "item": item})
        if reply.ending:
            events.append(self.last_event(request, items, INCOMPLETE.get(reply.ending)))
        return [built(responses.ResponseStreamEvent, sequence_number=at, **one) for at, one in enumerate(events)]

    def begun(self, item: Json) -> Json:
        return item | {name: type(item[name])() for name in ("content", "arguments") if name in item}

    def last_event(self, request: Request, items: list[Json], reason: str | None) -> Json:
        status = "incomplete" if reason else "completed"
        usage = {
            "input_tokens": INPUT_TOKENS,
            "input_tokens_details": {"cached_tokens": CACHED_TOKENS, "cache_write_tokens": 0},
            "output_tokens": OUTPUT_TOKENS,
            "output_tokens_details": {"reasoning_tokens": 10},
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        }
        response = {
            "id": "resp_1",
            "object": "response",
            "created_at": 1,
            "model": request.body["model"],
            "status": status,
            "incomplete_details": reason and {"reason": reason},
            "output": items,
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
            "usage": usage,
        }
        return {"type": f"response.{status}", "response": response}

    def error(self, status: int, message: str) -> Json:
        return openai_error(message)
