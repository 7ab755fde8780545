"""Checks what the tests recorded in a folder: every call to Telegram and every request to a model, against aiogram's and
OpenAI's types, and the messages that the stand-in for Telegram made up, against aiogram's."""

import collections
import json
import sys
from pathlib import Path
from typing import Any

from aiogram import methods, types
from completions import without
from openai.types.chat import completion_create_params
from shapes import Json, Refusal, conform, conform_model, require

METHODS = {name.lower(): getattr(methods, name) for name in methods.__all__}
# The stand-in keeps an upload's caption as its text, and notes the file beside it.
CAPTION = {"text": "caption", "entities": "caption_entities"}
FILE_NOTES = ("file_name", "file_id", "file_size")


def as_sent(method: str, upload: Json) -> Json:
    fields = {name: value for name, value in upload.items() if name not in FILE_NOTES}
    if method == "editmessagemedia":
        return {name: value for name, value in fields.items() if name not in CAPTION}
    return {CAPTION.get(name, name): value for name, value in fields.items()} | {method.removeprefix("send"): "file"}


def check_call(method: str, fields: Json) -> None:
    require(method in METHODS, f"the Bot API has no method {method}")
    conform_model(as_sent(method, fields) if "file_name" in fields else fields, METHODS[method])


def check_request(body: Json) -> None:
    """A compatible server gets back the reasoning fields that it sent itself."""
    conform(
        without(body, "reasoning_content", "reasoning_details"),
        completion_create_params.CompletionCreateParamsStreaming,
    )


def check(kind: str, value: Any) -> None:
    if kind == "call":
        check_call(*value)
    elif kind == "request":
        check_request(value)
    else:
        conform_model(value, types.Message)


def main() -> None:
    counts: collections.Counter[str] = collections.Counter()
    faults: collections.Counter[str] = collections.Counter()
    for file in Path(sys.argv[1]).iterdir():
        for kind, value in json.loads(file.read_text()):
            counts[kind] += 1
            try:
                check(kind, value)
            except Refusal as refusal:
                faults[f"{kind} in {file.name}: {refusal}"] += 1
    print(*(f"{count} × {fault}" for fault, count in faults.most_common(20)), dict(counts), sep="\n")
    sys.exit(bool(faults) or len(counts) < 3)


if __name__ == "__main__":
    main()
