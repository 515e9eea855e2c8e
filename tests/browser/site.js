// The static site in KAURI_SITE, on a plain file server and under a path.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";

const PATH = "/some/path/";
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

/** `served` lists each file that is asked for. `rename` and `alter` may be set, to change what is sent. */
export async function host(dir = process.env.KAURI_SITE) {
  const site = { served: [], rename: (path) => path, alter: (path, bytes) => bytes };
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://site");
    const path = pathname.slice(PATH.length) || "index.html";
    const stored = pathname.startsWith(PATH) && (await readFile(join(dir, site.rename(path))).catch(() => undefined));
    const bytes = stored && site.alter(path, stored);
    site.served.push({ path, bytes });
    response.writeHead(bytes ? 200 : 404, { "content-type": TYPES[extname(path)] ?? "application/octet-stream" });
    response.end(bytes || "");
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const stop = () => server.close().closeAllConnections();
  return Object.assign(site, { url: `http://127.0.0.1:${server.address().port}${PATH}`, stop });
}

/** Asks the page's solver through its own transport, and gives the JSON of the reply. */
export function askSolver(user, route, fields = {}, body = "") {
  const ask = async (route, query, body) => {
    const { reply } = await import(new URL("transport.js", document.querySelector("script").src));
    let text = "";
    for await (const piece of reply({ route, query, body }, new AbortController().signal)) text += piece;
    return text;
  };
  return user.page.evaluate(ask, route, String(new URLSearchParams(fields)), body).then(JSON.parse);
}
