import type { Page } from "@playwright/test";
import { act } from "./steps";

/** Makes an app, in the person's own space unless it names a parent, and signs it. */
export async function publishApp(page: Page, app: object) {
  const { space } = await act(page, "user.me");
  const { id } = await act(page, "app.create", { parent: space, name: "Tool", ...app });
  await act(page, "app.publish", { id });
  return id;
}

/** An app's page, which is two frames down. */
export const pageOf = (page: Page) => page.frameLocator("main iframe").frameLocator("iframe");

export const openTab = (page: Page, name: string) => page.getByRole("radio", { name }).click();

/** Runs an action that may be refused, and gives the whole reply. */
export async function attempt(page: Page, action: string, data: object) {
  const response = await page.request.post(`/api/actions/${action}`, { data });
  return { status: response.status(), text: await response.text() };
}
