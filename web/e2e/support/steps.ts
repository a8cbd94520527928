import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Locator, type Page } from "@playwright/test";

// Things that many tests do.

/** Runs an action as the page's person, to arrange what a test is not about. */
export async function act(page: Page, action: string, input: object = {}) {
  const response = await page.request.post(`/api/actions/${action}`, { data: input });
  await expect(response).toBeOK();
  return ((await response.json()) as { data: { id: string } & Record<string, string> }).data;
}

export async function startGoal(page: Page, description: string) {
  await page.getByRole("textbox", { name: "Goal" }).fill(description);
  await page.getByRole("button", { name: "Start" }).click();
  await expect(page.getByRole("heading", { level: 1, name: description })).toBeVisible();
}

export async function expectStatus(page: Page, status: string) {
  await expect(page.locator("main header").getByRole("status")).toHaveText(status);
}

/** Opens a picker and chooses from it by name. */
export async function pick(control: Locator, name: string) {
  const page = control.page();
  await control.click();
  await page.keyboard.type(name);
  await page.getByRole("listbox").getByText(name, { exact: true }).click();
}

export async function signIn(page: Page, person: { email: string; password: string }) {
  await page.getByLabel("Email").fill(person.email);
  await page.getByLabel("Password").fill(person.password);
  await page.getByRole("button", { name: "Sign in" }).click();
}

/** Checks the screen, once it has loaded, with axe and for sideways scrolling. */
export async function expectAccessible(page: Page) {
  await expect(page.locator("h1").first()).toBeAttached();
  await expect(page.locator("[aria-busy=true]")).toHaveCount(0);

  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  const serious = violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  expect(serious, page.url()).toEqual([]);

  const overflow = await page
    .locator("html")
    .evaluate((html) => html.scrollWidth - html.clientWidth);
  expect(overflow, `sideways scrolling on ${page.url()}`).toBe(0);
}
