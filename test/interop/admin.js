// The conformance suite runs this once for each client scenario. It speaks no MCP: it plays an
// admin who adds the scenario's server to a running Atrium, signs in when asked, and calls its tools.
import { randomUUID } from "node:crypto";

const { ATRIUM_URL, ATRIUM_TOKEN, MCP_CONFORMANCE_CONTEXT } = process.env;
const context = JSON.parse(MCP_CONFORMANCE_CONTEXT ?? "{}");
const headers = { Authorization: `Bearer ${ATRIUM_TOKEN}` };
const name = `peer-${randomUUID().slice(0, 8)}`;
let signInsLeft = 3;

async function call(action, input) {
  const url = `${ATRIUM_URL}/api/actions/${action}`;
  const reply = await fetch(url, { method: "POST", headers, body: JSON.stringify(input) });
  const { data, error } = await reply.json();
  if (error) throw new Error(`${action}: ${error.message}`);
  return data;
}

async function signInIfAsked() {
  let asked = false;
  while ((await call("mcp.get", { id: name })).status === "signed_out") {
    if (signInsLeft-- === 0) throw new Error("no sign-in satisfies this server");
    const { url } = await call("mcp.signin", { id: name });
    const granted = await fetch(url, { redirect: "manual" });
    const { pathname, search } = new URL(granted.headers.get("location"));
    const back = await fetch(ATRIUM_URL + pathname + search, { headers, redirect: "manual" });
    if (back.status !== 303) throw new Error(await back.text());
    asked = true;
  }
  return asked;
}

async function use(action, input) {
  try {
    await call(action, input);
  } catch (error) {
    if (await signInIfAsked()) return use(action, input);
    throw error;
  }
}

async function exampleFor(tool) {
  const { inputSchema } = await call("capability.get", { id: tool.id });
  const examples = { string: "text", number: 5, integer: 5, boolean: true, object: {} };
  const fields = (inputSchema.required ?? []).map((field) => [field, examples[inputSchema.properties[field].type]]);
  return Object.fromEntries(fields);
}

const auth = context.client_id && { type: "oauth2", clientId: context.client_id, secret: context.client_secret };
await call("mcp.connect", { name, url: process.argv.at(-1), auth, acceptDefaults: true });
try {
  await signInIfAsked();
  const { tools, resources, status, problem } = await call("mcp.get", { id: name });
  if (status !== "ready") throw new Error(problem);
  for (const { name: wanted, arguments: input } of context.toolCalls ?? []) {
    await use(tools.find((tool) => tool.name === wanted).id, input);
  }
  for (const tool of context.toolCalls ? [] : tools) {
    // One scenario's tool has a schema that refers to the network, and is rightly refused.
    await use(tool.id, await exampleFor(tool)).catch((error) => {
      if (!error.message.includes("schema is faulty")) throw error;
    });
  }
  for (const { uri } of resources) await use(`mcp.${name}.resources.read`, { uri });
} finally {
  await call("mcp.remove", { id: name });
}
