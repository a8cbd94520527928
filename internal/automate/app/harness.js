// Runs one of an app's tests. Requests that start with a colon are for the host, and are not actions.
import * as tests from "tests.js";

const show = (value) => JSON.stringify(value) ?? "undefined";
const sorted = (_, value) =>
  value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;

function assert(holds, message = "the assertion does not hold") {
  if (!holds) throw new Error(message);
}
assert.ok = assert;
assert.equal = assert.deepEqual = (got, want, message) =>
  assert(JSON.stringify(got, sorted) === JSON.stringify(want, sorted), `${message ? message + ": " : ""}got ${show(got)}, want ${show(want)}`);
assert.rejects = async (work, pattern = "") => {
  const unmet = new Error("it succeeded, and should have failed");
  try {
    await (typeof work === "function" ? work() : work);
  } catch (error) {
    if (pattern instanceof RegExp ? pattern.test(error.message) : error.message.includes(pattern)) return error;
    unmet.message = `it failed with ${show(error.message)}, which does not match ${pattern}`;
  }
  throw unmet;
};

export async function run({ name, functions }, { call, caller, log }) {
  assert(typeof tests[name] === "function", `there is no test ${name}`);
  // A test need not await its mocks: whatever it calls next does.
  const mocked = [];
  const ask = (action, input) => (mocked.length ? Promise.all(mocked.splice(0)).then(() => call(action, input)) : call(action, input));
  const invoke = (name) => (value = {}, options = {}) => ask(":app", { name, value, caller: { ...caller, ...options.caller } });
  await tests[name]({
    app: Object.fromEntries(functions.map((name) => [name, invoke(name)])),
    call: ask,
    mock: (name, value) => void mocked.push(call(":mock", { name, value })),
    sent: () => ask(":sent"),
    assert,
    caller,
    log,
  });
}
