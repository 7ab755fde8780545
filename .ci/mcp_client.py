"""Uses a hub's MCP server with the official SDK, over HTTP and through the stdio bridge, and prints what it found.

Takes the server's address and the hub's binary. The key is in ADJUTANT_MCP_KEY.
"""

import asyncio
import os
import sys

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client


async def use(way: str, client: Client) -> None:
    async with client:
        tools = (await client.list_tools()).tools
        page = await client.call_tool("search_knowledge", {"query": "rollback"})
        change = await client.call_tool("create_page", {"title": way, "content": "Hello."})
        prompt = await client.get_prompt((await client.list_prompts()).prompts[0].name)
        print(
            f"{way}: {len(tools)} tools, read {'red button' in str(page)},",
            f"proposed {'not yet accepted' in str(change)}, prompt {'What happened' in str(prompt)},",
            f"revision {client.protocol_version}",
        )


async def main(url: str, binary: str) -> None:
    key = os.environ["ADJUTANT_MCP_KEY"]
    async with httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"}, trust_env=False) as http:
        for mode in ("legacy", "auto"):
            await use(f"http {mode}", Client(streamable_http_client(url, http_client=http), mode=mode))
    bridge = StdioServerParameters(command=binary, args=["mcp", "--url", url], env={"ADJUTANT_MCP_KEY": key})
    for mode in ("legacy", "auto"):
        await use(f"stdio {mode}", Client(stdio_client(bridge), mode=mode))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
