import { calls } from "./support/model";
import { act, expectAccessible, expectStatus, startGoal } from "./support/steps";
import { expect, test } from "./support/test";
import {
  choose,
  clickAfter,
  editorOf,
  expectSaved,
  holdSaves,
  newPage,
  teamSpace,
} from "./support/workspace";

test("two people edit one page at once", async ({ admin, visitor }) => {
  const space = await teamSpace(admin, visitor, "editor");
  const id = await newPage(admin, "Tea\n\nCoffee\n\n- cups\n- lids\n", space);
  await Promise.all([admin.goto(`/pages/${id}`), visitor.goto(`/pages/${id}`)]);

  await test.step("each sees the other's words, and neither caret moves", async () => {
    await Promise.all([clickAfter(admin, "Tea"), clickAfter(visitor, "Coffee")]);
    await Promise.all([
      admin.keyboard.type(" comes from Fujian", { delay: 90 }),
      visitor.keyboard.type(" comes from Yunnan", { delay: 90 }),
    ]);
    await expect(editorOf(admin)).toContainText("Coffee comes from Yunnan");
    await expect(editorOf(visitor)).toContainText("Tea comes from Fujian");
    await Promise.all([admin.keyboard.type("."), visitor.keyboard.type("!")]);
    await expectSaved(admin, id).toBe(
      "Tea comes from Fujian.\n\nCoffee comes from Yunnan!\n\n- cups\n- lids\n",
    );
  });

  await test.step("what is typed during a save outlasts the merge, even in one list", async () => {
    const release = await holdSaves(admin);
    const sent = admin.waitForRequest("**/page.save");
    await clickAfter(admin, "cups");
    await admin.keyboard.type(" 200");
    await sent;
    await clickAfter(visitor, "lids");
    await visitor.keyboard.type(" 300");
    await expectSaved(admin, id).toContain("lids 300");
    await admin.keyboard.type(" large");
    release();
    await expectSaved(admin, id).toContain("- cups 200 large\n- lids 300\n");
  });

  await test.step("a save that arrives while Chinese is being composed waits for it", async () => {
    const ime = await admin.context().newCDPSession(admin);
    await clickAfter(admin, "Tea");
    await ime.send("Input.imeSetComposition", { text: "茶", selectionStart: 1, selectionEnd: 1 });
    await clickAfter(visitor, "Coffee");
    await visitor.keyboard.type(" Dark.");
    await expectSaved(admin, id).toContain("Dark.");
    await ime.send("Input.insertText", { text: "茶叶" });
    await expect(editorOf(admin)).toContainText("Dark.");
    await expectSaved(admin, id).toContain("Fujian.茶叶\n\nCoffee comes from Yunnan! Dark.");
  });

  await test.step("a clash keeps both sides, and says so", async () => {
    await expect(editorOf(visitor)).toContainText("茶叶");
    const release = await holdSaves(admin);
    const sent = admin.waitForRequest("**/page.save");
    await clickAfter(admin, "Coffee");
    await admin.keyboard.type(" Buy it.");
    await sent;
    await clickAfter(visitor, "Coffee");
    await visitor.keyboard.type(" Skip it.");
    await expectSaved(admin, id).toContain("Skip it.");
    release();
    await expect(admin.getByText("Someone else changed the same text")).toBeVisible();
    for (const page of [admin, visitor]) {
      await expect(editorOf(page)).toContainText("Buy it.");
      await expect(editorOf(page)).toContainText("Skip it.");
    }
    await expectAccessible(admin);
  });
});

const awkward = `---
title:   Odd
---
Setext
======
Edit me
* star   item
    * _nested_ __twice__


1) one
1) one again

<div onclick="document.title='ran'"><script>document.title='ran'</script></div>

|a|b|
|:-|--:|
|1|2|3|

~~~js meta
let x
~~~

    indented code

  A note[^1], a [reference][r], <kbd>keys</kbd> &amp; \\* trailing${"  "}
break

[^1]: The footnote.

[r]: <https://example.com>  'Title'
***
- [x] done
- mixed`;

for (const [ending, newline] of Object.entries({ LF: "\n", CRLF: "\r\n" })) {
  test(`editing one block changes no other byte (${ending})`, async ({ admin }) => {
    const markdown = awkward.replaceAll("\n", newline);
    const id = await newPage(admin, markdown);
    await admin.goto(`/pages/${id}`);
    await expect(editorOf(admin)).toContainText("<script>");
    await expect(editorOf(admin)).toContainText("[^1]: The footnote.");

    await clickAfter(admin, "Edit me");
    await admin.keyboard.type("!");
    await expectSaved(admin, id).toBe(markdown.replace("Edit me", "Edit me!"));
    expect((await act(admin, "page.get", { id })).version, "opening saved nothing").toBe(2);
    await admin.keyboard.press("Backspace");
    await expectSaved(admin, id).toBe(markdown);

    await clickAfter(admin, "A note");
    await admin.keyboard.type("!");
    await expectSaved(admin, id).toContain("A note[^1], a [reference][r], <kbd>keys</kbd>");
    await expectSaved(admin, id).toContain("trailing!");
    await expect(admin).toHaveTitle("Plan · Atrium");
  });
}

test("a page is written with shortcuts and menus", async ({ admin }) => {
  const { space = "" } = await act(admin, "user.me");
  const columns = [{ name: "Supplier", type: "text" }];
  const table = await act(admin, "table.create", { parent: space, name: "Suppliers", columns });
  await act(admin, "table.upsert", { table: table.id, rows: [{ Supplier: "Wuyi Estate" }] });
  await admin.goto(`/spaces/${space}`);
  await choose(admin.getByRole("button", { name: "New", exact: true }), "Page");
  await admin.getByRole("textbox", { name: "Title" }).fill("Launch");
  await admin.keyboard.press("Enter");
  const id = admin.url().split("/").at(-1) ?? "";
  const option = (name: string) => admin.getByRole("option", { name, exact: true });

  await admin.keyboard.type("## Goals\nSell **more** tea\n/to");
  await expect(option("To-do list")).toBeVisible();
  await admin.keyboard.type("\nOrder cups\n\nSee @Supp");
  await option("Suppliers").click();
  await admin.keyboard.type("\n/embed");
  await option("Embed a table").click();
  await admin.getByRole("dialog").getByLabel("Table").click();
  await option("Suppliers").click();
  await admin.getByRole("button", { name: "Insert" }).click();
  await expect(admin.getByText("Wuyi Estate")).toBeAttached();

  await admin.getByRole("checkbox", { name: "Order cups" }).check();
  await clickAfter(admin, "Goals");
  await admin.keyboard.press("Shift+Home");
  await admin.getByRole("button", { name: "Italic" }).click();
  const link = `[Suppliers](/tables/${table.id}`;
  const rest = `- [x] Order cups\n\nSee ${link})\n\n${link}?embed=1)\n`;
  await expectSaved(admin, id).toBe(`## *Goals*\n\nSell **more** tea\n\n${rest}`);

  await editorOf(admin).getByText("Sell").hover();
  await admin
    .getByRole("button", { name: "Drag or open" })
    .dragTo(editorOf(admin).getByRole("heading"), { targetPosition: { x: 1, y: 2 } });
  await expectSaved(admin, id).toBe(`Sell **more** tea\n\n## *Goals*\n\n${rest}`);
  await expect(admin.getByRole("navigation").getByRole("link", { name: "Launch" })).toBeVisible();
  await expectAccessible(admin);
});

test("Markdown is pasted, and its blocks, links and tables are edited", async ({ admin }) => {
  const id = await newPage(admin, "");
  await admin.goto(`/pages/${id}`);
  await editorOf(admin).click();
  await editorOf(admin).evaluate((editor) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", "# Teas\n\nShop\n\n| Name |\n| - |\n| Oolong |\n");
    editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
  });

  await clickAfter(admin, "Oolong");
  await choose(admin.getByRole("button", { name: "Rows and columns" }), "Add a row below");
  await expect(editorOf(admin)).toBeFocused();
  await admin.keyboard.press("Tab");
  await admin.keyboard.type("Green");

  await clickAfter(admin, "Shop");
  await admin.keyboard.press("Shift+Home");
  await admin.getByRole("button", { name: "Link" }).click();
  await admin.getByLabel("Address").fill("example.com/shop");
  await admin.keyboard.press("Enter");

  await editorOf(admin).getByRole("heading").hover();
  await choose(admin.getByRole("button", { name: "Drag or open" }), "Move down");
  await expectSaved(admin, id).toBe(
    "[Shop](https://example.com/shop)\n\n# Teas\n\n| Name |\n| - |\n| Oolong |\n| Green |\n",
  );
});

test("unsaved text outlasts a failed save, and history brings back the old", async ({ admin }) => {
  const id = await newPage(admin, "Price is 12\n");
  await admin.goto(`/pages/${id}`);
  await admin.route("**/page.save", (route) => route.abort());
  await clickAfter(admin, "Price");
  await admin.keyboard.type(" euros");
  await expect(admin.getByText("Not saved")).toBeVisible();

  await admin.getByRole("link", { name: "Goals" }).click();
  await admin.getByRole("button", { name: "Leave" }).click();
  await expect(admin.getByRole("heading", { name: "Goals" })).toBeVisible();
  await admin.unrouteAll();
  await admin.goto(`/pages/${id}`);
  await expectSaved(admin, id).toBe("Price is 12 euros\n");

  await admin.getByRole("button", { name: "History" }).click();
  await expect(admin.getByRole("insertion")).toHaveText("euros");
  await expectAccessible(admin);
  await admin.getByRole("button", { name: "Version 1" }).click();
  await admin.getByRole("button", { name: "Restore this version" }).click();
  await expect(editorOf(admin)).toHaveText("Price is 12");
});

test("a commenter cannot edit, but starts a thread and mentions someone", async ({
  admin,
  visitor,
}) => {
  const space = await teamSpace(admin, visitor, "commenter");
  const id = await newPage(admin, "Intro\n\nMargin\n", space);
  await visitor.goto(`/pages/${id}`);
  await expect(editorOf(visitor)).toHaveAttribute("contenteditable", "false");
  await editorOf(visitor)
    .getByText("Margin")
    .dblclick({ position: { x: 9, y: 9 } });
  await visitor.getByRole("button", { name: "Comment on the selection" }).click();
  await visitor.getByRole("textbox", { name: "Add a comment" }).pressSequentially("Too low, @Ad");
  await visitor.getByRole("option", { name: "Ada Lin" }).click();
  await visitor.keyboard.press("Enter");

  await admin.goto("/inbox");
  await admin.getByRole("link", { name: "Bo Chen mentioned you in “Plan”" }).click();
  await expect(admin.getByRole("article")).toContainText("Too low, @Ada Lin");
  await clickAfter(admin, "Intro");
  await admin.keyboard.type("\nA new block");
  await expect(editorOf(visitor)).toContainText("A new block");
  await expect(editorOf(visitor).locator("[data-thread]")).toHaveText("Margin");

  await admin.getByRole("textbox", { name: "Reply" }).fill("Raised it");
  await admin.keyboard.press("Enter");
  await expect(visitor.getByRole("article")).toContainText("Raised it");
  await expectAccessible(admin);
  await admin.getByRole("button", { name: "Resolve", exact: true }).click();
  await expect(visitor.getByText("No open comments.")).toBeVisible();
  await expect(visitor.locator("[data-thread]")).toHaveCount(0);
});

test("undoing a run keeps, and lists, what a person has built on since", async ({
  admin,
  model,
}) => {
  const id = await newPage(admin, "Tea is 12\n\nCups\n\nLids are 3\n");
  const markdown = "Tea is 14\n\nCups\n\nLids are 4\n";
  model.script(calls("page.save", { id, baseVersion: 1, markdown }), { text: "Raised both." });
  await admin.goto("/");
  await startGoal(admin, "Raise the prices");
  await expectStatus(admin, "Completed");
  await act(admin, "page.save", { id, baseVersion: 2, markdown: markdown.replace("14", "15") });

  await admin.getByRole("button", { name: "Undo changes" }).click();
  const dialog = admin.getByRole("dialog");
  await expect(dialog).toContainText(/Will be reverted.*Plan.*Left as it is.*Tea is 15/);
  await dialog.getByRole("button", { name: "Undo changes" }).click();
  await expectSaved(admin, id).toBe("Tea is 15\n\nCups\n\nLids are 3\n");
});
