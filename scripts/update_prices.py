#!/usr/bin/env python3
"""Writes data/prices.tsv from the newest release of LiteLLM, which it downloads with pip."""

import json
import re
import subprocess
import sys
import tempfile
import zipfile
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

Entry = dict[str, Any]

TABLE = Path(__file__).resolve().parent.parent / "data" / "prices.tsv"
# Of two makers that serve a model under one name, the earlier one's figures are taken.
MAKERS = ["anthropic", "openai", "gemini", "deepseek", "xai", "moonshot", "zai", "minimax", "mistral", "groq"]
OTHER_USES = re.compile(r"^ft:|audio|realtime|search|robotics|lyria|guard|container|image|tts")
# Clouds and routers go on serving a model for a while after its maker has retired it.
GRACE = timedelta(days=90)


def download() -> tuple[str, dict[str, Entry]]:
    """LiteLLM's version, and its entries by name."""
    with tempfile.TemporaryDirectory() as folder:
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary", ":all:"]
        subprocess.run([*pip, "--dest", folder, "litellm"], check=True)
        wheel = next(Path(folder).glob("litellm-*.whl"))
        with zipfile.ZipFile(wheel) as archive:
            entries = json.loads(archive.read("litellm/model_prices_and_context_window_backup.json"))
        return wheel.name.split("-")[1], entries


def is_wanted(name: str, entry: Entry, oldest: str) -> bool:
    has_figures = all(field in entry for field in ("input_cost_per_token", "output_cost_per_token", "max_input_tokens"))
    return (
        has_figures
        and entry.get("mode") in ("chat", "responses")
        and bool(entry.get("supports_function_calling"))
        and entry.get("deprecation_date", oldest) >= oldest
        and not OTHER_USES.search(name)
    )


def reasoning(name: str, entry: Entry) -> str:
    """How the model is told how hard to think."""
    if not entry.get("supports_reasoning") or entry.get("supports_low_reasoning_effort") is False:
        return "none"
    maker = entry["litellm_provider"]
    if maker == "anthropic":
        return "effort" if entry.get("supports_adaptive_thinking") else "budget"
    if maker == "gemini" and name.startswith("gemini-2"):
        return "budget"
    return "none" if name.startswith("gemma") or maker == "openai" and "-pro" in name else "effort"


def row(name: str, entry: Entry) -> str:
    fresh = entry["input_cost_per_token"]
    prices = [
        fresh,
        entry["output_cost_per_token"],
        entry.get("cache_read_input_token_cost") or fresh,
        entry.get("cache_creation_input_token_cost") or fresh,
    ]
    sizes = [int(entry["max_input_tokens"]), int(entry.get("max_output_tokens", 0)) or "-"]
    return "\t".join([name, *(f"{price * 1e6:.6g}" for price in prices), *map(str, sizes), reasoning(name, entry)])


def main() -> None:
    version, entries = download()
    oldest = (datetime.now(UTC) - GRACE).date().isoformat()
    rows: dict[str, str] = {}
    for maker in MAKERS:
        for key, entry in entries.items():
            name = key.rsplit("/", 1)[-1].lower()
            if entry.get("litellm_provider") == maker and is_wanted(name, entry, oldest):
                rows.setdefault(name, row(name, entry))
    header = [
        f"# Figures from LiteLLM {version}'s model_prices_and_context_window.json (MIT licence, Berri AI).",
        "# model; US dollars for a million tokens in, out, cache read, cache write; context; longest reply; thinking",
    ]
    TABLE.write_text("\n".join([*header, *sorted(rows.values()), ""]))
    print(f"{len(rows)} models from LiteLLM {version}")


if __name__ == "__main__":
    main()
