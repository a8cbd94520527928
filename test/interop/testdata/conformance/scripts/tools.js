const image = { type: "image", mimeType: "image/png", data: "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGNgYPgPAAEDAQAIicLsAAAAAElFTkSuQmCC" };
const audio = { type: "audio", mimeType: "audio/wav", data: "UklGRiYAAABXQVZFZm10IBAAAAABAAEAQB8AAIA+AAACABAAZGF0YQIAAAAAAA==" };
const resource = { type: "resource", resource: { uri: "test://embedded-resource", mimeType: "text/plain", text: "Embedded." } };
const text = (said) => ({ type: "text", text: said });
const say = (said) => ({ content: [text(said)] });

export const simple_text = () => say("This is a simple text response for testing.");
export const image_content = () => ({ content: [image] });
export const audio_content = () => ({ content: [audio] });
export const embedded_resource = () => ({ content: [resource] });
export const multiple_content_types = () => ({ content: [text("Three kinds:"), image, resource] });
export const streaming_elicitation = simple_text;
export const logging_tool = simple_text;

export function error_handling() {
  throw new Error("This tool always fails.");
}

export function tool_with_logging(_, { log }) {
  for (const line of ["Started", "Working", "Finished"]) log(line);
  return say("Logged.");
}

// A task stores its progress four times a second at most.
export async function tool_with_progress(_, { progress, sleep }) {
  for (const done of [0, 25, 50, 75, 100]) {
    progress(done, 100);
    await sleep(400);
  }
  return say("Done.");
}

const form = (message, properties) => ({ method: "elicitation/create", params: { message, requestedSchema: { type: "object", properties } } });
const sample = (said) => ({ method: "sampling/createMessage", params: { messages: [{ role: "user", content: text(said) }], maxTokens: 100 } });
const roots = { method: "roots/list", params: {} };
const name = form("What is your name?", { name: { type: "string" } });

/** A tool that asks until it has every answer, and then repeats them. */
const asking = (questions) => (input) => {
  const inputRequests = questions(input);
  const { responses, state } = input.mcpClient;
  if (Object.keys(inputRequests).some((key) => !responses[key])) return { inputRequests, state: "state-ok" };
  return say(`${state} ${JSON.stringify(responses)}`);
};

export const sampling = asking(({ prompt }) => ({ reply: sample(prompt) }));
export const missing_capability = asking(() => ({ reply: sample("Hello") }));
export const elicitation = asking(({ message }) => ({ user: form(message, { username: { type: "string" }, email: { type: "string" } }) }));

export const elicitation_sep1034_defaults = asking(() => ({
  user: form("Check the defaults.", {
    name: { type: "string", default: "John Doe" },
    age: { type: "integer", default: 30 },
    score: { type: "number", default: 95.5 },
    status: { type: "string", enum: ["active", "inactive", "pending"], default: "active" },
    verified: { type: "boolean", default: true },
  }),
}));

const numbered = (stem) => [1, 2, 3].map((n) => stem + n);
const titled = numbered("value").map((value) => ({ const: value, title: value.toUpperCase() }));

export const elicitation_sep1330_enums = asking(() => ({
  choices: form("Choose.", {
    untitledSingle: { type: "string", enum: numbered("option") },
    titledSingle: { type: "string", oneOf: titled },
    legacyEnum: { type: "string", enum: numbered("opt"), enumNames: numbered("Option ") },
    untitledMulti: { type: "array", items: { type: "string", enum: numbered("option") } },
    titledMulti: { type: "array", items: { anyOf: titled } },
  }),
}));

export const input_required_result_elicitation = asking(() => ({ user_name: name }));
export const input_required_result_sampling = asking(() => ({ capital_question: sample("What is the capital of France?") }));
export const input_required_result_list_roots = asking(() => ({ client_roots: roots }));
export const input_required_result_request_state = asking(() => ({ confirm: form("Go on?", { ok: { type: "boolean" } }) }));
export const input_required_result_tampered_state = input_required_result_request_state;
export const input_required_result_multiple_inputs = asking(() => ({ user_name: name, greeting: sample("Greet me."), client_roots: roots }));

export const input_required_result_capabilities = asking(({ mcpClient }) => {
  const questions = { elicitation: name, sampling: sample("Greet me."), roots };
  return Object.fromEntries(mcpClient.capabilities.map((kind) => [kind, questions[kind]]));
});

export function input_required_result_multi_round({ mcpClient: { responses, state } }) {
  if (responses.step2) return say(`${state.name} likes ${responses.step2.content.color}`);
  if (!responses.step1) return { inputRequests: { step1: name } };
  return { inputRequests: { step2: form("Which colour?", { color: { type: "string" } }) }, state: responses.step1.content };
}
