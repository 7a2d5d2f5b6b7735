// Registers the service worker, and switches to a new deployment at the user's request.
import { batch, computed, type ReadonlySignal, signal } from "@preact/signals-core";
import { isDeploymentOutdated, markDeploymentOutdated } from "../deployment.ts";
import { getErrorName } from "../errors.ts";
import { showNotice } from "../notices.ts";
import { call } from "../worker/main_worker.ts";
import { refreshMnistCacheStatus } from "./mnist_cache.ts";
import type { ActivationReply, InstallError, InstallErrorMessage } from "./protocol.ts";

const isActivated = signal(false);
const lastInstallError = signal<InstallError | undefined>(undefined);
/** The service worker of a newer deployment that is completely cached. */
const waitingWorker = signal<ServiceWorker | null>(null);

export const isOfflineReady: ReadonlySignal<boolean> = isActivated;
export const installError: ReadonlySignal<InstallError | undefined> = lastInstallError;
export const isUpdateAvailable = computed(
  () => waitingWorker.value !== null || isDeploymentOutdated.value,
);

function observeRegistration(registration: ServiceWorkerRegistration): void {
  async function updateStatus(): Promise<void> {
    await refreshMnistCacheStatus();
    batch(() => {
      isActivated.value = registration.active?.state === "activated";
      waitingWorker.value = isActivated.value ? registration.waiting : null;
    });
  }
  function observeWorkers(): void {
    for (const worker of [registration.installing, registration.waiting, registration.active]) {
      worker?.addEventListener("statechange", updateStatus);
    }
    updateStatus();
  }
  registration.addEventListener("updatefound", observeWorkers);
  observeWorkers();
}

/** Installs the site for offline use, where the browser allows service workers. */
export async function registerServiceWorker(): Promise<void> {
  await call("worker.cache_downloads", []); // Otherwise the service worker downloads them again.
  if (!navigator.serviceWorker) return; // It exists only over HTTPS and on localhost.
  navigator.serviceWorker.addEventListener(
    "message",
    (event: MessageEvent<InstallErrorMessage>) => {
      lastInstallError.value = event.data.installError;
    },
  );
  const registration = await navigator.serviceWorker.register("sw.js").catch((error: unknown) => {
    if (getErrorName(error) !== "SecurityError") lastInstallError.value = "download";
  });
  if (registration) observeRegistration(registration);
}

/**
 * Activates the waiting deployment and reloads the page.
 * @param canReload Read again after the asynchronous activation. If it is false by then, the
 *     reload is offered later.
 */
export function applyUpdate(canReload: ReadonlySignal<boolean>): void {
  if (!waitingWorker.value) {
    location.reload();
    return;
  }
  navigator.serviceWorker.oncontrollerchange = () => {
    if (canReload.value) location.reload();
    else markDeploymentOutdated();
  };
  const channel = new MessageChannel();
  channel.port1.onmessage = ({ data: isActivating }: MessageEvent<ActivationReply>) => {
    if (!isActivating) showNotice({ code: "close_other_tabs" });
  };
  waitingWorker.value.postMessage("activate", [channel.port2]);
}
