import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { listen } from "./loopback";

const binary = process.env.ATRIUM_BIN ?? path.join(import.meta.dirname, "../../../bin/atrium");
// A command to run it under, such as prlimit with a cap on memory.
const under = process.env.ATRIUM_UNDER?.split(" ") ?? [];

export type Atrium = Awaited<ReturnType<typeof startAtrium>>;

/** Runs the real binary on an empty data folder. It sees `env` alone, so never a real API key. */
export async function startAtrium(env: Record<string, string>) {
  const data = await mkdtemp(path.join(tmpdir(), "atrium-e2e-"));
  const { port, url, ...placeholder } = await listen(() => undefined);
  await placeholder.close();

  let server: ChildProcessWithoutNullStreams;
  let log = "";

  function start() {
    const [program, ...args] = [...under, binary];
    server = spawn(program, [...args, "serve", "--data", data, "--listen", `127.0.0.1:${port}`], {
      env,
    });
    server.stderr.on("data", (text: Buffer) => (log += text.toString()));
    return server;
  }

  async function kill(signal: NodeJS.Signals = "SIGKILL") {
    if (server.kill(signal)) await once(server, "exit");
  }

  async function remove() {
    await kill("SIGTERM"); // So that it stops its runner too.
    await rm(data, { recursive: true });
  }

  for await (const line of createInterface(start().stdout)) {
    const setupLink = /http\S+\/setup#\S+/.exec(line)?.[0];
    if (setupLink) return { url, setupLink, start, kill, remove, log: () => log };
  }
  await remove();
  throw new Error(`The server ended without printing a set-up link:\n${log}`);
}
