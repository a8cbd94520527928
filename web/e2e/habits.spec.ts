import { gate } from "./support/loopback";
import { calls } from "./support/model";
import { act, expectAccessible, expectStatus, startGoal } from "./support/steps";
import { expect, test } from "./support/test";

test("repeated work is suggested, drafted, replayed and published, and shows its savings", async ({
  admin,
  model,
}) => {
  const { space } = await act(admin, "user.me");
  const log = await act(admin, "page.create", { parent: space, title: "Log", markdown: "" });
  for (let run = 0; run < 3; run++) {
    model.script(calls("page.append", { id: log.id, markdown: "Checked" }), { text: "All well." });
    await admin.goto("/");
    await startGoal(admin, "Note the check");
    await expectStatus(admin, "Completed");
  }
  await expect(admin.getByRole("button", { name: "Make this an automation" })).toBeVisible();

  const writes = (markdown: string) =>
    `export async function run(input, { call }) {\n  await call("page.append", ${JSON.stringify({ id: log.id, markdown })});\n}`;
  const proposes = (markdown: string) => ({
    text: JSON.stringify({
      judgement: "report",
      reason: "Saying that all is well was an opinion.",
      name: "Daily check",
      description: "Notes the check.",
      code: writes(markdown),
    }),
  });
  const mended = gate();
  model.script(proposes("Wrong"), { ...proposes("Checked"), hold: mended.opened });
  await admin.goto("/goals");
  const suggestion = admin.getByRole("article", { name: /the same way 3 times/ });
  await expect(suggestion).toContainText("tokens (cost unknown)");
  await expectAccessible(admin);
  await suggestion.getByRole("button", { name: "Make this an automation" }).click();
  await admin.getByRole("button", { name: "Draft the script" }).click();

  await expect(admin.getByText("The replay does not match the run")).toBeVisible();
  await expect(admin.getByText("Mending the script (attempt 2)")).toBeVisible();
  mended.open();
  await expect(admin.getByText("The replay matches the run")).toBeVisible();
  await expect(admin.getByText("Saying that all is well was an opinion.")).toBeVisible();
  await admin.setViewportSize({ width: 375, height: 800 });
  await expectAccessible(admin);

  await admin.getByRole("link", { name: "Review and publish" }).click();
  await expect(admin.getByRole("heading", { level: 1 })).toHaveText("Daily check");
  await expect(admin.getByRole("article", { name: "Drafted from a run" })).toContainText("Same");
  await expectAccessible(admin);
  const id = new URL(admin.url()).pathname.split("/").at(-1);
  const edit = (code: string) =>
    act(admin, "automation.update", { id, target: { kind: "script", code } });
  await edit(writes("Edited"));
  await expect(admin.getByText("The replay does not match the run")).toBeVisible();
  await edit(writes("Checked"));
  await expect(admin.getByText("The replay matches the run")).toBeVisible();

  await act(admin, "automation.publish", { id });
  await act(admin, "automation.run", { id });
  const figure = (label: string) => admin.locator(`dt:text-is("${label}") + dd`);
  await expect(figure("Runs completed")).toHaveText("1");
  await expect(figure("Tokens saved")).toHaveText(/^[1-9]/);
  await expect(figure("Money saved")).toHaveText(/unknown/i);
});
