// Runs before every script. It guards nothing: a script that meddles with it harms only itself.
(() => {
  "use strict";
  const { parse, stringify, rawJSON } = JSON;
  const { tell } = globalThis;
  delete globalThis.tell;

  // Whole numbers that a double would round, such as long ids, are BigInts here and plain numbers outside.
  const exact = (_, value, { source }) =>
    typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? BigInt(source) : value;
  const read = (text, reviver) => parse(text, reviver ?? (/\d{16}/.test(text) ? exact : undefined));
  JSON.parse = read;
  BigInt.prototype.toJSON = function () {
    return rawJSON(this.toString());
  };

  // A renamed column still answers to its former names, which loops and JSON do not show.
  const withFormerNames = (data) => {
    if (!data?.formerNames) return data;
    const holders = [data].concat(data.items ?? []).flatMap((row) => [row?.values, row?.before, row?.versions, row?.group]);
    for (const [former, name] of Object.entries(data.formerNames)) {
      for (const holder of holders.filter((holder) => Object.hasOwn(Object(holder), name))) {
        Reflect.defineProperty(holder, former, { get: () => holder[name], set: (value) => (holder[name] = value) });
      }
    }
    return data;
  };

  let now;
  const RealDate = Date;
  RealDate.now = () => now;
  globalThis.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
    construct: (_, parts, target) => Reflect.construct(RealDate, parts.length ? parts : [now], target),
    apply: () => new RealDate(now).toString(),
  });

  // The generator is sfc32.
  const seeded = ([a, b, c, d]) => () => {
    const next = (a + b + d) | 0;
    [a, b, c, d] = [b ^ (b >>> 9), (c + (c << 3)) | 0, (((c << 21) | (c >>> 11)) + next) | 0, (d + 1) | 0];
    return (next >>> 0) / 2 ** 32;
  };

  const show = (value) => {
    try {
      return typeof value === "object" && !(value instanceof Error) ? stringify(value) : String(value);
    } catch {
      return "[object]";
    }
  };
  const note = (text, rest) => void tell(stringify({ note: { text: text.slice(0, 2000), ...rest } }));
  const log = (...parts) => note(parts.map(show).join(" "));
  const whole = (n) => Math.min(Math.max(Math.trunc(Number(n)) || 0, 0), Number.MAX_SAFE_INTEGER);
  const progress = (done, total, message = "") => note(show(message), { isProgress: true, done: whole(done), total: whole(total) });
  globalThis.console = { log, info: log, warn: log, error: log, debug: log };

  let asked = [];
  let waiting = [];
  let outcome;
  // The error is made at once, so that its stack shows the line that asked.
  const ask = (request, pause = 0) => {
    const error = new Error();
    return new Promise((resolve, reject) => asked.push({ text: stringify(request), pause, resolve, reject, error }));
  };
  const call = (action, input = {}) => ask({ action: String(action), input });
  const sleep = (milliseconds) => ask({ sleep: whole(milliseconds) }, whole(milliseconds));

  const run = async ({ main, name, input, context }) => {
    const module = await import(main);
    const functions = Object.keys(module).filter((key) => typeof module[key] === "function");
    if (name && !functions.includes(name)) {
      const message = `${main} exports no function ${name}; it has ${functions.join(", ") || "none"}`;
      throw Object.assign(new Error(message), { code: "not_found" });
    }
    const result = name ? await module[name](withFormerNames(input), { ...context, call, sleep, log, progress }) : functions;
    return `{"result":${stringify(result) ?? "null"}}`;
  };
  const failed = (e) => {
    const { name = "", message = show(e), stack = "", code = "" } = Object(e);
    return stringify({ error: { name: show(name), message: show(message), stack: show(stack).slice(0, 4000), code: show(code) } });
  };

  Object.defineProperty(globalThis, "$host", {
    value: Object.freeze({
      begin(text) {
        const opening = read(text);
        now = opening.now;
        Math.random = seeded(opening.seed);
        run(opening).then((line) => (outcome = line), (e) => (outcome = failed(e)));
      },
      resume(text) {
        now += Math.max(...waiting.map(({ pause }) => pause));
        read(text).forEach(({ data, error }, i) => (error ? waiting[i].reject(Object.assign(waiting[i].error, error)) : waiting[i].resolve(withFormerNames(data))));
      },
      // A call that nobody awaits is still made, unless the function has failed.
      report() {
        [waiting, asked] = [asked, []];
        if (waiting.length > 0 && !outcome?.startsWith('{"error"')) return `{"asks":[${waiting.map(({ text }) => text)}]}`;
        return outcome ?? failed("the script waits for a promise that nothing will ever settle");
      },
    }),
  });
})();
