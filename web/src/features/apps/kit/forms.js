// Runs in an app's page, and makes each element with data-call work with no script of the page's own.

const typingPause = 250;

/**
 * The newest call of each element. An older one's answer is dropped.
 * @type {WeakMap<Element, object>}
 */
const newest = new WeakMap();

/** @type {(element: HTMLElement, tone?: "success" | "danger", text?: string) => void} */
function say(element, tone, text) {
  document.querySelectorAll(".notice[data-kit]").forEach((old) => {
    if (old.parentElement === placeFor(element)) old.remove();
  });
  if (!tone || !text) return;
  const notice = Object.assign(document.createElement("p"), {
    className: `notice ${tone}`,
    role: tone === "danger" ? "alert" : "status",
    textContent: text,
  });
  notice.dataset.kit = "";
  placeFor(element).append(notice);
}

/** @param {HTMLElement} element */
const placeFor = (element) => element.closest("table")?.parentElement ?? element;

/**
 * Calls an element's function, shows the outcome, and says whether it went well.
 * @type {(element: HTMLElement, input: object) => Promise<boolean>}
 */
async function run(element, input) {
  const call = {};
  newest.set(element, call);
  element.ariaBusy = "true";
  /** @type {{result?: unknown, error?: Error}} */
  const outcome = await atrium.call(element.dataset.call ?? "", input).then(
    (result) => ({ result }),
    (/** @type {unknown} */ error) => ({ error: /** @type {Error} */ (error) }),
  );
  if (newest.get(element) !== call) return false;

  const { result, error } = outcome;
  element.ariaBusy = null;
  atrium.show(element, result);
  say(element, error ? "danger" : "success", error ? error.message : element.dataset.done);
  if (!error) element.dispatchEvent(new CustomEvent("result", { detail: result, bubbles: true }));
  return !error;
}

/** @param {HTMLFormElement} form */
function recalculate(form) {
  if (form.matches(":valid")) return void run(form, atrium.values(form));
  // The last answer no longer fits what the fields say.
  newest.delete(form);
  form.ariaBusy = null;
  atrium.show(form, undefined);
  say(form);
}

function loadAll() {
  for (const element of document.querySelectorAll("[data-call]:not(form, button, input)")) {
    if (element instanceof HTMLElement) void run(element, {});
  }
}

/** @type {(form: HTMLFormElement, button: HTMLElement | null) => Promise<void>} */
async function submit(form, button) {
  if (form.ariaBusy) return;
  const pressed = button instanceof HTMLButtonElement && button.name;
  const input = { ...atrium.values(form), ...(pressed && { [pressed]: button.value }) };
  if (!(await run(form, input))) return;
  if ("reset" in form.dataset) HTMLFormElement.prototype.reset.call(form);
  loadAll();
}

addEventListener("submit", (event) => {
  const { target: form, defaultPrevented } = event;
  event.preventDefault();
  if (defaultPrevented || !(form instanceof HTMLFormElement) || !form.dataset.call) return;
  void submit(form, event.submitter);
});

/** @type {WeakMap<Element, number>} */
const timers = new WeakMap();

addEventListener("input", ({ target }) => {
  const form = target instanceof Element && target.closest("form[data-call][data-live]");
  if (!(form instanceof HTMLFormElement)) return;
  clearTimeout(timers.get(form));
  timers.set(form, window.setTimeout(recalculate, typingPause, form));
});

addEventListener("DOMContentLoaded", () => {
  // With no step, a browser refuses 1.5, which is seldom what the page's author meant.
  for (const input of document.querySelectorAll("input[type=number]:not([step])")) {
    input.setAttribute("step", "any");
  }
  for (const form of document.querySelectorAll("form[data-call][data-live]")) {
    if (form instanceof HTMLFormElement) recalculate(form);
  }
  loadAll();
});
