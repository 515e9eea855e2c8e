// Keeps the site's files and the pieces of tables that were used, for visits without a network.
//
// Every file but `index.html` and this one lies in a folder that is named after its content, so versions cannot mix.

/** `web/build` writes the site's own values in place of these. */
const BUILD = { version: "", tables: "", files: [""] };

const service = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
/** Other sites may share this origin, and its caches. */
const { scope } = service.registration;
const FILES = `${scope} files ${BUILD.version}`;
const PIECES = `${scope} pieces ${BUILD.tables}`;

async function keepFiles() {
  await (await caches.open(FILES)).addAll(BUILD.files);
}

/** No tab of an older version is open by now. */
async function dropOlderVersions() {
  const own = (await caches.keys()).filter((name) => name.startsWith(`${scope} `));
  await Promise.all(own.filter((name) => name !== FILES && name !== PIECES).map((name) => caches.delete(name)));
  await service.clients.claim();
}

/**
 * The newest page, or without a network the one that was kept.
 * @param {Request} request
 */
async function page(request) {
  const fresh = await fetch(request.url, { cache: "no-cache", redirect: "manual" }).catch(() => Response.error());
  if (fresh.ok) return fresh;
  return (await caches.match(`${BUILD.version}/index.html`, { cacheName: FILES })) ?? fresh;
}

/** @param {Request} request */
async function file(request) {
  return (await caches.match(request, { cacheName: FILES, ignoreVary: true })) ?? fetch(request);
}

/** @param {FetchEvent} event */
async function piece(event) {
  const { url } = event.request;
  const kept = await caches.match(url, { cacheName: PIECES, ignoreVary: true });
  if (kept) return kept;
  // The browser's own cache might hold a damaged piece too.
  const fresh = await fetch(url, { cache: "no-store" }).catch(() => new Response(null, { status: 504 }));
  const copy = fresh.clone();
  if (fresh.ok) event.waitUntil(caches.open(PIECES).then((cache) => cache.put(url, copy)));
  return fresh;
}

service.addEventListener("install", (event) => event.waitUntil(keepFiles()));
service.addEventListener("activate", (event) => event.waitUntil(dropOlderVersions()));
// The page sends only one message: that a piece is damaged.
service.addEventListener("message", (event) => event.waitUntil(caches.delete(PIECES)));
service.addEventListener("fetch", (event) => {
  const { request } = event;
  if (!request.url.startsWith(scope)) return;
  const [path] = request.url.slice(scope.length).split(/[?#]/);
  if (path === "" || path === "index.html") event.respondWith(page(request));
  else if (path.startsWith("tables/")) event.respondWith(piece(event));
  else if (path.startsWith(`${BUILD.version}/`)) event.respondWith(file(request));
});
