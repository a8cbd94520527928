import { gate, listen } from "./loopback";

const pages: Record<string, string> = {
  "/": `<title>Harbour Tea</title><h1>Harbour Tea</h1>
        <a href="/about">About</a> <a href="/shop">Shop</a> <a href="/old-prices">Prices</a>`,
  "/about": `<h1>About us</h1><img src="/team.jpg">`,
  "/shop": `<title>Shop</title><h1>Shop</h1>`,
};

export type Site = Awaited<ReturnType<typeof startSite>>;

/** A small site with a broken link and a missing title. Its shop does not load until released. */
export async function startSite() {
  const shop = gate();
  const server = await listen(async ({ url = "" }, response) => {
    if (url === "/shop") await shop.opened;
    const page = pages[url];
    response.writeHead(page ? 200 : 404, { "Content-Type": "text/html" }).end(page);
  });
  return { ...server, release: shop.open };
}
