export async function greet(input, { call, caller }) {
  const plugins = await call("plugin.list");
  return { greeting: `Hello, ${input.name ?? caller.name}!`, plugins: plugins.items.length };
}
