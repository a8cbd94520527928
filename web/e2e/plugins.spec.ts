import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { act, expectAccessible } from "./support/steps";
import { expect, test } from "./support/test";

/** Uploads a plugin of one action, packed by the real tar. */
async function uploadShop(page: Page, version: string, method: string) {
  const folder = test.info().outputPath("shop");
  mkdirSync(folder, { recursive: true });
  const http = { connection: "shop", method, path: "/orders" };
  const manifest = {
    name: "shop",
    version,
    description: "Our shop.",
    connections: [{ name: "shop" }],
    actions: [{ id: "shop.orders", name: "Orders", description: "All orders.", http }],
  };
  writeFileSync(`${folder}/plugin.yaml`, JSON.stringify(manifest));
  execFileSync("tar", ["czf", `${folder}.tgz`, "-C", folder, "."]);
  const chooser = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: "Upload" }).click();
  await (await chooser).setFiles(`${folder}.tgz`);
}

test("plugins are previewed, installed, upgraded, disabled and removed", async ({ admin }) => {
  const dialog = admin.getByRole("dialog");
  await admin.goto("/settings/plugins");
  await admin.getByRole("button", { name: "Install GitHub" }).click();
  await expect(dialog).toContainText("github.pull.merge: PUT");
  await expectAccessible(admin);
  await dialog.getByRole("button", { name: "Install" }).click();
  await expect(admin.getByRole("link", { name: "Create a GitHub issue" })).toBeVisible();

  await admin.getByRole("button", { name: "Connect", exact: true }).click();
  await expect(dialog.getByLabel("Address")).toHaveValue("https://api.github.com");
  await admin.keyboard.press("Escape");
  await admin.getByRole("button", { name: "Disable" }).click();
  await expect(admin.getByRole("button", { name: "Enable" })).toBeVisible();
  expect(await act(admin, "plugin.get", { name: "github" })).toMatchObject({ state: "disabled" });
  await admin.getByRole("button", { name: "Remove" }).click();
  await dialog.getByRole("button", { name: "Remove" }).click();
  await expect(admin.getByRole("button", { name: "Install GitHub" })).toBeVisible();

  await uploadShop(admin, "1", "FETCH");
  await expect(dialog.getByRole("alert")).toContainText("method");
  await admin.keyboard.press("Escape");
  await uploadShop(admin, "1", "GET");
  await dialog.getByRole("button", { name: "Install" }).click();
  await expect(admin.getByRole("heading", { name: "shop", exact: true })).toBeVisible();
  await uploadShop(admin, "2", "DELETE");
  await expect(dialog.getByRole("listitem").filter({ hasText: "DELETE" })).toContainText("New");
  await dialog.getByRole("button", { name: "Upgrade" }).click();
  await expect(admin.getByText("Version 2", { exact: false })).toBeVisible();
});
