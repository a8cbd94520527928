// Uses Atrium through both lines of the official TypeScript SDK. Its argument is the atrium command.
import assert from "node:assert/strict";
import * as v2 from "@modelcontextprotocol/client";
import { StdioClientTransport as Stdio2 } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as Stdio1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const { ATRIUM_URL, PERSON_TOKEN, AGENT, SPACE } = process.env;
const info = { name: "interop", version: "1" };
const command = { command: process.argv[2], args: ["mcp"], env: process.env };

async function asPerson(action, input) {
  const headers = { Authorization: `Bearer ${PERSON_TOKEN}` };
  const response = await fetch(`${ATRIUM_URL}/api/actions/${action}`, { method: "POST", headers, body: JSON.stringify(input) });
  const { data, error } = await response.json();
  assert.equal(error, undefined);
  return data;
}

/** Keeps what the SDK asks it to, and answers the consent screen as the person would. */
function provider() {
  const kept = {};
  const redirectUrl = "http://localhost:4711/callback";
  return {
    kept,
    redirectUrl,
    clientMetadata: { client_name: "Interop", redirect_uris: [redirectUrl] },
    clientInformation: () => kept.client,
    saveClientInformation: (client) => void (kept.client = client),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => void (kept.tokens = tokens),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
    async redirectToAuthorization(url) {
      const { redirect } = await asPerson("oauth.decide", { query: url.search.slice(1), approve: true, agent: AGENT });
      kept.back = new URL(redirect).searchParams;
    },
  };
}

async function overHTTP(name, newClient, Transport) {
  const authProvider = provider();
  const { kept } = authProvider;
  const transport = () => new Transport(new URL(`${ATRIUM_URL}/api/mcp`), { authProvider });
  const first = transport();
  await assert.rejects(newClient().connect(first));
  await first.finishAuth(kept.back.get("code"), kept.back.get("iss"));

  const { refresh_token: spent } = kept.tokens;
  kept.tokens.access_token = "expired";
  await use(name, newClient(), transport());
  assert.notEqual(kept.tokens.refresh_token, spent);
}

async function use(title, client, transport) {
  await client.connect(transport);
  const { tools } = await client.listTools();
  assert(tools.some(({ name }) => name === "seo_scan_website"));

  const asked = await client.callTool({ name: "page_create", arguments: { parent: SPACE, title, markdown: "你好" } });
  const { approvalId, handle } = asked.structuredContent;
  await asPerson("approval.decide", { id: approvalId, approve: true });
  const made = await client.callTool({ name: "resume", arguments: { handle, waitSeconds: 45 } });

  const uri = `atrium://pages/${made.structuredContent.id}`;
  assert((await client.listResources()).resources.some((resource) => resource.uri === uri));
  assert.match((await client.readResource({ uri })).contents[0].text, /你好/);
  assert((await client.listPrompts()).prompts.some(({ name }) => name === "seo.website.audit"));
  assert.equal((await client.callTool({ name: "page_get", arguments: { id: "none" } })).isError, true);
  await client.close();
}

const modern = () => new v2.Client(info, { versionNegotiation: { mode: { pin: "2026-07-28" } } });

await overHTTP("v1 http", () => new Client(info), StreamableHTTPClientTransport);
await overHTTP("v2 http legacy", () => new v2.Client(info), v2.StreamableHTTPClientTransport);
await overHTTP("v2 http 2026-07-28", modern, v2.StreamableHTTPClientTransport);
await use("v1 stdio", new Client(info), new Stdio1(command));
await use("v2 stdio 2026-07-28", modern(), new Stdio2(command));
