"""Messages of every kind that people send, as aiogram's types write them."""

from typing import Any

from aiogram import types
from shapes import Json, extra_fields, require

FILE: Json = {"file_id": "none", "file_unique_id": "u"}
PLACE = {"latitude": 56.9496, "longitude": 24.1052}


def message(**content: Any) -> Json:
    """Without what a test's own sender fills in."""
    whole = types.Message(message_id=1, date=1, chat={"id": 1, "type": "private"}, **content)
    require(not extra_fields(whole), f"a message has no field {extra_fields(whole)}")
    fields: Json = whole.model_dump(
        mode="json", by_alias=True, exclude_none=True, exclude={"message_id", "date", "chat"}
    )
    return fields


def paragraph(text: Any) -> Json:
    return {"type": "paragraph", "text": text}


def rich() -> Json:
    def cells(*texts: str) -> list[Json]:
        return [{"text": text, "align": "left", "valign": "top"} for text in texts]

    link = {"type": "url", "text": {"type": "bold", "text": "the trip"}, "url": "https://example.org/trip"}
    blocks = [
        {"type": "heading", "text": "May", "size": 1},
        paragraph(["Plan ", link, " ", {"type": "custom_emoji", "custom_emoji_id": "1", "alternative_text": "🚆"}]),
        {
            "type": "list",
            "items": [{"label": "1.", "blocks": [paragraph("tickets")], "has_checkbox": True, "is_checked": True}],
        },
        {"type": "table", "cells": [cells("Riga", "30"), cells("Tartu", "35")], "caption": "Fares"},
        {
            "type": "details",
            "summary": "More",
            "blocks": [{"type": "blockquote", "blocks": [paragraph("Pack light")], "credit": "Ann"}],
        },
        {"type": "pre", "text": "seat = 12"},
        {"type": "mathematical_expression", "expression": "30+35"},
    ]
    return message(rich_message={"blocks": blocks})


def samples() -> Json:
    options = [{"persistent_id": text, "text": text, "voter_count": 2} for text in ("Pizza", "Soup")]
    flags = dict.fromkeys(
        ("is_closed", "is_anonymous", "allows_multiple_answers", "allows_revoting", "members_only"), False
    )
    tasks = [{"id": 1, "text": "milk", "completion_date": 5}, {"id": 2, "text": "eggs"}]
    sizes = {"width": 1, "height": 1}
    elsewhere = {"origin": {"type": "hidden_user", "date": 1, "sender_user_name": "A neighbour"}}
    return {
        "rich": rich(),
        "location": message(location=PLACE),
        "venue": message(location=PLACE, venue={"location": PLACE, "title": "Central Market", "address": "Negu 7"}),
        "contact": message(
            contact={"phone_number": "+37120000000", "first_name": "Plumber", "vcard": "EMAIL:p@example.org"}
        ),
        "sticker": message(
            sticker=FILE | sizes | {"type": "regular", "is_animated": False, "is_video": False, "emoji": "👍"}
        ),
        "poll": message(
            poll=flags
            | {"id": "1", "question": "Lunch?", "options": options, "total_voter_count": 4, "type": "regular"}
        ),
        "checklist": message(checklist={"title": "Shop", "tasks": tasks}),
        "gif": message(animation=FILE | sizes | {"duration": 1}, document=FILE, caption="so true"),
        "external_reply": message(
            text="is it so?", external_reply=elsewhere, quote={"text": "Rents fell", "position": 0}
        ),
    }
