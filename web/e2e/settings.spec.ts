import { act, expectAccessible, pick } from "./support/steps";
import { expect, test } from "./support/test";

test("editing an agent changes what was touched and keeps the rest", async ({ admin }) => {
  const { id } = await act(admin, "agent.create", {
    name: "Writer",
    instructions: "Write plainly.",
    deniedCapabilities: ["web.fetch"],
    budget: { maxMoney: 2 },
  });
  await admin.goto(`/agents/${id}`);
  await admin.getByRole("link", { name: "Edit" }).click();
  await admin.getByRole("button", { name: "Remove Read a web page" }).click();
  await pick(admin.getByLabel("Allowed capabilities"), "All of “page”");
  await admin.getByLabel("Minutes of work").fill("5");
  await admin.getByRole("button", { name: "Save" }).click();

  await expect(admin.getByRole("region", { name: "Profile" })).toContainText("Minutes of work: 5");
  const { budget, ...agent } = await act(admin, "agent.get", { id });
  expect(budget).toEqual({ maxMoney: 2, maxExecutionTimeMs: 300_000 });
  expect(agent).toMatchObject({
    instructions: "Write plainly.",
    allowedCapabilities: ["page.*"],
    deniedCapabilities: [],
  });
});

test("a provider is added, given a role, checked and removed", async ({ admin, model }) => {
  await admin.goto("/models");
  const dialog = admin.getByRole("dialog");
  await admin.getByRole("button", { name: "Add provider" }).click();
  await dialog.getByLabel("Provider").selectOption("OpenAI-compatible server");
  await dialog.getByLabel("Address").fill(model.url);
  await dialog.getByRole("button", { name: "Save" }).click();

  const roles = admin.getByRole("region", { name: "Roles" });
  await roles.getByRole("button", { name: "Edit" }).click();
  await pick(dialog.getByLabel("Fast"), "local/scripted");
  await expectAccessible(admin);
  await dialog.getByRole("button", { name: "Save" }).click();

  const fast = roles.getByRole("listitem").filter({ hasText: "Fast" });
  await fast.getByRole("button", { name: "Check" }).click();
  await expect(dialog).toContainText("local/scripted works");
  await admin.keyboard.press("Escape");
  await expect(fast.getByRole("button", { name: "Check" })).toBeFocused();

  await admin.getByRole("button", { name: "Actions for local" }).click();
  await admin.getByRole("menuitem", { name: "Remove" }).click();
  await dialog.getByRole("button", { name: "Remove" }).click();
  await expect(fast).toContainText("openai/scripted");
});
