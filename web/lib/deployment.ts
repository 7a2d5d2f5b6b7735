// Detects a redeploy. Without a service worker, a redeploy removes the hashed files that an open
// page has not downloaded yet, and the failure looks like a network error.
import { type ReadonlySignal, signal } from "@preact/signals-core";

const isOutdated = signal(false);
/** Whether a reload would start another version than the one that is running. */
export const isDeploymentOutdated: ReadonlySignal<boolean> = isOutdated;

export function markDeploymentOutdated(): void {
  isOutdated.value = true;
}

/** Compares the entry script in the server's index.html with this page's. Never rejects. */
export async function checkDeployment(): Promise<void> {
  try {
    const response = await fetch("./", { cache: "no-store" });
    const deployedScript = (await response.text()).match(/data-script="(.+?)"/)?.[1];
    const runningScript = document.getElementById("entry")?.dataset.script;
    if (deployedScript && deployedScript !== runningScript) markDeploymentOutdated();
  } catch {} // The server is unreachable, so the network error is the cause.
}
