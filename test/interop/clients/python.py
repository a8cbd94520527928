"""Uses Atrium through the official Python SDK. Its argument is the atrium command."""

import asyncio
import os
import sys

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.oauth import BrowserAuth

env = dict(os.environ)
LONG_ID = 9007199254740993
browsing = set()


async def as_person(action, **fields):
    async with httpx2.AsyncClient(timeout=60, headers={"Authorization": f"Bearer {env['PERSON_TOKEN']}"}) as http:
        response = await http.post(f"{env['ATRIUM_URL']}/api/actions/{action}", json=fields)
    assert response.status_code == 200, response.text
    return response.json()["data"]


async def consent(url):
    """Does what the person's browser would."""
    async with httpx2.AsyncClient(timeout=60) as browser:
        screen = (await browser.get(url)).headers["location"]
        back = await as_person("oauth.decide", query=screen.partition("?")[2], approve=True, agent=env["AGENT"])
        await browser.get(back["redirect"])


async def open_url(url):
    browsing.add(asyncio.create_task(consent(url)))


async def use(transport, client):
    async with client:
        assert "seo_scan_website" in [tool.name for tool in (await client.list_tools()).tools]

        page = {"parent": env["SPACE"], "title": f"{transport} {client.protocol_version}", "markdown": "你好"}
        asked = (await client.call_tool("page_create", page)).structured_content
        await as_person("approval.decide", id=asked["approvalId"], approve=True)
        made = await client.call_tool("resume", {"handle": asked["handle"], "waitSeconds": 45})
        read = await client.read_resource(f"atrium://pages/{made.structured_content['id']}")
        assert "你好" in read.contents[0].text

        await client.call_tool("table_upsert", {"table": env["TABLE"], "rows": [{"order": LONG_ID}]})
        rows = await client.call_tool("table_query", {"table": env["TABLE"]})
        assert {int(row["values"]["order"]) for row in rows.structured_content["items"]} == {LONG_ID}
        assert "seo.website.audit" in [prompt.name for prompt in (await client.list_prompts()).prompts]


async def main():
    auth = BrowserAuth("Interop", open_url=open_url)
    for mode in ("legacy", "auto"):
        await use("http", Client(f"{env['ATRIUM_URL']}/api/mcp", auth=auth, mode=mode))
    await use("stdio", Client(StdioServerParameters(command=sys.argv[1], args=["mcp"], env=env)))


asyncio.run(main())
