import { act, expectAccessible, pick } from "./support/steps";
import { expect, test } from "./support/test";

const articles = `description: Saves a page for each topic, once it is approved.
input:
  type: object
  required: [topics, place]
  properties:
    topics: { type: array, items: { type: string } }
    place: { type: string, format: place, title: Save in }
    tone: { enum: [plain, warm], default: warm }
    urgent: { type: boolean, description: Skips the pause. }
steps:
  - id: review
    title: Review topics
    approval: { message: "Write \${size(input.topics)} \${input.tone} pages?" }
  - { id: pause, title: Cool off, after: [review], if: "!input.urgent", wait: 1d }
  - id: write
    title: Write pages
    after: [review]
    action: page.create
    forEach: input.topics
    input: { parent: "\${input.place}", title: "\${item}", markdown: Draft }
  - { id: count, always: true, after: [pause], value: "\${size(steps.write)}" }
output: { pages: "\${steps.count}" }
`;

test("a workflow is written, checked, run from its form and watched", async ({ admin }) => {
  await act(admin, "space.create", { name: "Blog" });
  await admin.goto("/workflows");
  await admin.getByRole("button", { name: "New workflow" }).click();
  await admin.getByLabel("Name").fill("Articles");
  await admin.getByRole("button", { name: "Create" }).click();

  const source = admin.getByRole("textbox", { name: "Definition" });
  const graph = admin.getByRole("group", { name: "Steps" });
  await pick(admin.getByRole("button", { name: "Add a step" }), "Create a folder");
  await expect(graph.getByRole("button", { name: /Create a folder/ })).toBeVisible();
  await source.fill(articles.replace("forEach: input.topics", "forEach: input.topic"));
  await expect(admin.getByText(`input has no field "topic"`)).toBeVisible();
  await expect(admin.getByRole("button", { name: "Line 15" })).toBeVisible();
  await expect(admin.getByRole("button", { name: "Save" })).toBeDisabled();
  await expectAccessible(admin);

  await source.fill(articles);
  const id = /wfl_\w+/.exec(admin.url())?.[0];
  await act(admin, "workflow.update", {
    id,
    baseVersion: 1,
    definition: "steps: [{id: a, wait: 1s}]",
  });
  await expect(admin.getByText("Version 2 was saved while you were editing")).toBeVisible();
  await admin.getByRole("button", { name: "Save mine over it" }).click();

  await admin.getByLabel("Topics").fill("Oolong\n\n普洱\n");
  await pick(admin.getByLabel("Save in"), "Blog");
  await admin.getByLabel("Urgent").check();
  await expectAccessible(admin);
  await admin.getByRole("button", { name: "Run", exact: true }).click();

  await expect(graph.getByRole("button", { name: /Waiting Review topics/ })).toBeVisible();
  await expect(admin.getByRole("article")).toContainText("Write 2 warm pages?");
  await admin.getByRole("button", { name: "Approve" }).click();
  await expect(graph.getByRole("button", { name: /Skipped Cool off/ })).toBeVisible();
  await expect(admin.getByRole("group", { name: "Output" })).toHaveText("pages2");
  await graph.getByRole("button", { name: /Completed Write pages 2\/2/ }).click();
  await expectAccessible(admin);

  await admin.getByRole("link", { name: "Run again" }).click();
  await expect(admin.getByLabel("Topics")).toHaveValue("Oolong\n普洱");
});

test("a batch's card shows every job, and only its failures are retried", async ({ admin }) => {
  const { assistant, space } = await act(admin, "user.me");
  const pages = [];
  for (const [title, markdown] of Object.entries({ Green: "old", Black: "other", White: "old" })) {
    pages.push((await act(admin, "page.create", { parent: space, title, markdown })).id);
  }
  await act(admin, "agent.update", {
    id: assistant,
    policy: { requireApprovalFor: ["page.edit"] },
  });
  const { token = "" } = await act(admin, "token.create", { name: "Test", agent: assistant });
  await admin.request.post("/api/actions/batch.run", {
    headers: { Authorization: `Bearer ${token}` },
    data: {
      capability: "page.edit",
      inputs: pages.map((id) => ({ id, find: "old", replace: "new" })),
    },
  });

  await admin.goto("/approvals");
  await expect(admin.getByRole("group", { name: "The same in every job" })).toContainText("new");
  const jobs = admin.getByRole("group", { name: "Jobs" }).getByRole("listitem");
  await expect(jobs).toContainText(["Green", "Black", "White"]);
  await expectAccessible(admin);
  await admin.getByRole("button", { name: "Approve" }).click();

  await admin.getByRole("link", { name: "Workflows" }).click();
  await admin.getByRole("link", { name: /3 jobs.*1 failed/ }).click();
  await admin.getByRole("button", { name: /^Failed 2/ }).click();
  await expectAccessible(admin);
  await act(admin, "page.append", { id: pages[1], markdown: "old" });
  await admin.getByRole("button", { name: "Retry 1 failure" }).click();
  await expect(admin.getByText("3 of 3 completed")).toBeVisible();
});
