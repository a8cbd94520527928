import { createHash } from "node:crypto";
import type { Page } from "@playwright/test";
import { expectAccessible, pick } from "./support/steps";
import { expect, test } from "./support/test";

function listTools(page: Page, token: string) {
  return page.request.post("/api/mcp", {
    headers: { Authorization: `Bearer ${token}`, Accept: "application/json, text/event-stream" },
    data: { jsonrpc: "2.0", id: 1, method: "tools/list" },
  });
}

test("a client is let in as an agent, and revoked; a snippet's token works", async ({
  admin,
  site,
  atrium,
}) => {
  const redirect_uri = `${site.url}/callback`;
  const registered = await admin.request.post("/api/oauth/register", {
    data: { client_name: "Editor", redirect_uris: [redirect_uri] },
  });
  const { client_id } = (await registered.json()) as { client_id: string };
  const code_verifier = "v".repeat(43);
  const state = "12345678901234567890e1";
  const query = new URLSearchParams({
    response_type: "code",
    client_id,
    redirect_uri,
    state,
    code_challenge_method: "S256",
    code_challenge: createHash("sha256").update(code_verifier).digest("base64url"),
  });

  await admin.route(`${redirect_uri}?*`, (route) => route.fulfill({ body: "Signed in." }));
  await admin.goto(`/oauth/authorize?${query.toString()}`);
  await expect(admin.getByText("“Editor” wants to work")).toBeVisible();
  await pick(admin.getByLabel("Acts as"), "SEO");
  await expectAccessible(admin);
  await admin.getByRole("button", { name: "Allow" }).click();
  await admin.waitForURL(`${redirect_uri}?*`);
  const back = new URL(admin.url()).searchParams;
  expect(back.get("state")).toBe(state);

  const code = back.get("code") ?? "";
  const tokens = await admin.request.post("/api/oauth/token", {
    form: { grant_type: "authorization_code", code, client_id, redirect_uri, code_verifier },
  });
  const { access_token } = (await tokens.json()) as { access_token: string };
  await expect(await listTools(admin, access_token)).toBeOK();

  await admin.goto("/account");
  const dialog = admin.getByRole("dialog");
  const row = admin.getByRole("listitem").filter({ hasText: "Editor" });
  await expect(row).toContainText("SEO");
  await row.getByRole("button", { name: "Revoke" }).click();
  await dialog.getByRole("button", { name: "Revoke" }).click();
  await expect(row).toHaveCount(0);
  expect((await listTools(admin, access_token)).status()).toBe(401);

  await admin.getByRole("button", { name: "Connect an MCP client" }).click();
  await expect(dialog.getByLabel("Run this in a terminal")).toHaveValue(
    `claude mcp add --transport http atrium '${atrium.url}/api/mcp'`,
  );
  await dialog.getByRole("radio", { name: "Cursor" }).click();
  await expectAccessible(admin);
  await dialog.getByRole("button", { name: "Create token" }).click();
  const snippet = dialog.getByLabel("Put this in ~/.cursor/mcp.json");
  await expect(snippet).toHaveValue(/Bearer/);
  const [token = ""] = /atr_\w+/.exec(await snippet.inputValue()) ?? [];
  expect(await (await listTools(admin, token)).text()).toContain("seo_scan_website");
});
