// The service worker, which caches one complete deployment for offline use. The main worker puts
// its downloads into the same cache (lib/worker/downloads.ts), so no file is downloaded twice.
import type { ActivationReply, InstallErrorMessage } from "./lib/offline/protocol.ts";

declare const self: ServiceWorkerGlobalScope;

const { scope } = self.registration;
const CACHE_NAME = `digitlab-${scope}`;
const IS_LOCALHOST = /^(localhost|127\.|\[::1\])/.test(location.hostname);

/** Each `cacheKey` includes a content hash, so two deployments can share the cache. */
const FILES_BY_URL = new Map(
  SITE.offline.map(({ path, key, integrity, onDemand }) => [
    scope + path,
    { cacheKey: scope + key, integrity, onDemand },
  ]),
);

/** `integrity` rejects a stale HTTP cache entry, and a partly uploaded deployment. */
async function fetchVerified(url: string, integrity: string): Promise<Response> {
  try {
    return await fetch(url, { integrity, cache: "force-cache" });
  } catch {
    return fetch(url, { integrity, cache: "reload" });
  }
}

async function cacheDeployment(): Promise<void> {
  const cache = await caches.open(CACHE_NAME);
  for (const [url, { cacheKey, integrity, onDemand }] of FILES_BY_URL) {
    if (await cache.match(cacheKey)) continue;
    let response = await caches.match(cacheKey); // An earlier release may have another cache name.
    if (!response && onDemand) continue;
    response ??= await fetchVerified(url, integrity);
    // A new Response has no `redirected` flag. A navigation fails on a response that has it.
    await cache.put(cacheKey, new Response(response.body, { headers: response.headers }));
  }
}

async function listOpenPages(): Promise<WindowClient[]> {
  const pages = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  return pages.filter(({ url }) => url.startsWith(scope));
}

async function installDeployment(): Promise<void> {
  try {
    await cacheDeployment();
  } catch (error) {
    const isQuotaError = error instanceof Error && error.name === "QuotaExceededError";
    // A partial first copy is useless, and shares its quota with the user's work.
    if (isQuotaError && !self.registration.active) await caches.delete(CACHE_NAME);
    const message: InstallErrorMessage = { installError: isQuotaError ? "quota" : "download" };
    for (const page of await listOpenPages()) page.postMessage(message);
    throw error;
  }
}

async function deleteOtherDeployments(): Promise<void> {
  const cache = await caches.open(CACHE_NAME);
  const currentKeys = new Set([...FILES_BY_URL.values()].map(({ cacheKey }) => cacheKey));
  for (const { url } of await cache.keys()) {
    if (!currentKeys.has(url)) await cache.delete(url);
  }
  for (const name of await caches.keys()) {
    if (name !== CACHE_NAME && name.endsWith(`-${scope}`)) await caches.delete(name);
  }
}

/** Whether the server responds to `url` with a page that is not digitlab's. */
async function isAnotherSiteServed(url: string): Promise<boolean> {
  const response = await fetch(url, { cache: "no-store" }).catch(() => undefined);
  return response !== undefined && !(await response.text()).includes("digitlab.webmanifest");
}

async function getResponse(request: Request, cacheKey: string): Promise<Response> {
  // Developers reuse a localhost port for other projects, which the cache must not hide.
  const isIndexPage = cacheKey.includes("/index.html?");
  if (IS_LOCALHOST && isIndexPage && (await isAnotherSiteServed(request.url))) {
    await Promise.all([self.registration.unregister(), caches.delete(CACHE_NAME)]);
    return fetch(request);
  }
  return (await caches.match(cacheKey)) ?? fetch(request);
}

/** Activates this waiting deployment, unless that would interrupt another open page. */
async function handleActivationRequest(replyPort: MessagePort): Promise<void> {
  const isActivating: ActivationReply = (await listOpenPages()).length <= 1;
  replyPort.postMessage(isActivating);
  if (isActivating) await self.skipWaiting();
}

self.addEventListener("install", (event) => event.waitUntil(installDeployment()));

self.addEventListener("activate", (event) =>
  event.waitUntil(deleteOtherDeployments().then(() => self.clients.claim())),
);

self.addEventListener("fetch", (event) => {
  const { request } = event;
  const file = FILES_BY_URL.get(request.url.replace(/[?#].*/, "").replace(/\/$/, "/index.html"));
  if (file && request.method === "GET") event.respondWith(getResponse(request, file.cacheKey));
});

self.addEventListener("message", (event) =>
  event.waitUntil(handleActivationRequest(event.ports[0])),
);
