import { json } from "node:stream/consumers";
import { listen } from "./support/loopback";
import { act, expectAccessible } from "./support/steps";
import { expect, test } from "./support/test";

test("an MCP tool is browsed, searched for and read", async ({ admin }) => {
  const inputSchema = { type: "object", properties: { city: { type: "string" } } };
  const results: Record<string, unknown> = {
    "server/discover": { supportedVersions: ["2026-07-28"], capabilities: { tools: {} } },
    "tools/list": { tools: [{ name: "forecast", description: "Get the weather.", inputSchema }] },
  };
  const peer = await listen(async (request, response) => {
    const { id, method } = (await json(request)) as { id: number; method: string };
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ jsonrpc: "2.0", id, result: results[method] }));
  });
  await act(admin, "mcp.connect", { name: "sky", url: peer.url });

  await admin.goto("/capabilities");
  const rows = admin.getByRole("main").getByRole("link");
  await admin.getByRole("radio", { name: "MCP tools" }).click();
  await expect(rows).toHaveText([/mcp\.sky\.forecast/]);

  await admin.getByRole("radio", { name: "All" }).click();
  await admin.getByRole("searchbox").fill("Get the weather. Then audit a website.");
  await expect(rows.filter({ hasText: "mcp.sky.forecast" })).toContainText("MCP tool");
  await expect(rows.filter({ hasText: "user.invite" })).toBeHidden();
  await expectAccessible(admin);

  await rows.filter({ hasText: "mcp.sky.forecast" }).click();
  await expect(admin.getByRole("row", { name: /^city\s*string/ })).toBeVisible();
});
