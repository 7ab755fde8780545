"""Google's generateContent API."""

import base64
import json
import re

from dialogue import (
    CACHED_TOKENS,
    INPUT_TOKENS,
    OUTPUT_TOKENS,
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
from google.genai import types
from shapes import Json, built, conform_model, require

ENDINGS = {"stop": "STOP", "length": "MAX_TOKENS"}
FOREIGN = base64.b64encode(b"skip_thought_signature_validator").decode()
FIELDS = {
    "contents": types.Content,
    "systemInstruction": types.Content,
    "tools": types.Tool,
    "generationConfig": types.GenerationConfig,
}


def signed_for(part: Json) -> bytes:
    """A signature is valid only on the kind of part that it came on."""
    return b"on-call" if "functionCall" in part else b"on-text"


def event(parts: list[Json], **more: object) -> Json:
    return built(types.GenerateContentResponse, candidates=[{"content": {"role": "model", "parts": parts}} | more])


class Gemini:
    def models(self, request: Request) -> Json:
        def model(name: str, method: str) -> Json:
            listed = built(
                types.Model, name=f"models/{name}", input_token_limit=500_000, output_token_limit=64_000, thinking=True
            )
            # The SDK renames this field when it reads the list.
            return listed | {"supportedGenerationMethods": [method]}

        return {"models": [model("gemini-next", "generateContent"), model("veo-9", "predictLongRunning")]}

    def read(self, request: Request) -> Json:
        body = request.body
        found = re.fullmatch(r"v1(?:beta)?/models/([\w.-]+):streamGenerateContent\?alt=sse", request.path)
        require(found and "x-goog-api-key" in request.headers, "not found, or no key")
        for name, value in body.items():
            require(name in FIELDS, f'Unknown name "{name}"')
            for one in value if isinstance(value, list) else [value]:
                conform_model(one, FIELDS[name])
        require("thinkingBudget" not in json.dumps(body.get("generationConfig")), "Gemini 3 and later take a level")
        declarations = [declaration for tool in body.get("tools", []) for declaration in tool["functionDeclarations"]]
        for at, declaration in enumerate(declarations):
            place = f"GenerateContentRequest.tools[0].function_declarations[{at}].parameters"
            check_tool(declaration["name"], declaration["parametersJsonSchema"], place)

        messages: list[Json] = [{"role": "system", "content": body["systemInstruction"]["parts"][0]["text"]}]
        for content in body["contents"]:
            require(content["parts"], "contents.parts must not be empty")
            messages += (
                [self.read_reply(content)] if content["role"] == "model" else self.read_user(content, messages[-1])
            )
        return plain(found[1] if found else "", messages, [declaration["name"] for declaration in declarations])

    def read_reply(self, content: Json) -> Json:
        signatures = [(part, part["thoughtSignature"]) for part in content["parts"] if "thoughtSignature" in part]
        for part, signature in signatures:
            require(
                signature == FOREIGN or base64.b64decode(signature) == signed_for(part), "Corrupted thought signature"
            )
        parts = [part for part in content["parts"] if "functionCall" in part]
        require(not parts or "thoughtSignature" in parts[0], "Function call is missing a thought_signature")
        calls = [part["functionCall"] for part in parts]
        text = "".join(part.get("text", "") for part in content["parts"])
        thinking = {"thought": True} if any(signature != FOREIGN for _, signature in signatures) else {}
        return (
            plain_assistant(text, [Call(call["id"], call["name"], json.dumps(call["args"])) for call in calls])
            | thinking
        )

    def read_user(self, content: Json, previous: Json) -> list[Json]:
        responses = [part["functionResponse"] for part in content["parts"] if "functionResponse" in part]
        asked = [call["function"]["name"] for call in previous.get("tool_calls", [])]
        require(
            [response["name"] for response in responses] == asked, "each function call needs its response, in order"
        )
        results = [plain_result(response["id"], response["response"]["output"]) for response in responses]
        pictures = [part["inlineData"]["data"] for part in content["parts"] if "inlineData" in part]
        return results or [plain_user("".join(part.get("text", "") for part in content["parts"]), pictures)]

    def stream(self, request: Request, reply: Reply) -> list[Json]:
        usage = {
            "prompt_token_count": INPUT_TOKENS,
            "cached_content_token_count": CACHED_TOKENS,
            "candidates_token_count": OUTPUT_TOKENS - 10,
            "thoughts_token_count": 10,
        }
        counted = built(types.GenerateContentResponse, usage_metadata=usage)
        if reply.ending == "content_filter":
            return [
                built(types.GenerateContentResponse, prompt_feedback={"block_reason": "PROHIBITED_CONTENT"}) | counted
            ]
        calls: list[Json] = [
            {"functionCall": {"id": c.id, "name": c.name, "args": arguments_of(c)}} for c in reply.calls
        ]
        last = calls or [{"text": ""}]
        last[0]["thoughtSignature"] = signed_for(last[0])
        ending = {"finish_reason": ENDINGS[reply.ending]} if reply.ending else {}
        return [*(event([{"text": half}]) for half in halves(reply.text)), event(last, **ending) | counted]

    def error(self, status: int, message: str) -> Json:
        return {"error": {"code": status, "message": message, "status": "INVALID_ARGUMENT"}}
