// A Python worker for untrusted code. It runs in an iframe with an opaque origin, which has no
// access to the site's storage, under a Content-Security-Policy that allows no request.
import { toErrorInfo } from "../errors.ts";
import { getCallAssets, getRuntimeAssets } from "./assets.ts";
import { AssetDownloader, cacheDownloads, WorkerError } from "./downloads.ts";
import type {
  DownloadProgress,
  FrameSetupMessage,
  PageMessage,
  Reply,
  WorkerHandle,
} from "./protocol.ts";
import { parseReply } from "./untrusted_reply.ts";

type CallMessage = Extract<PageMessage, { type: "call" }>;

const START_CALL = "worker.start";
const RUNTIME_ASSETS = getRuntimeAssets(true);

/** The page alone selects what is downloaded: a sandbox has no way to request an asset. */
function getRequiredAssets(callName: string): string[] {
  if (callName === START_CALL) return ["sandbox", ...RUNTIME_ASSETS.required];
  return getCallAssets(callName);
}

/** Returns the assets as they are served, by name. The worker decompresses them. */
async function downloadAssets(
  names: string[],
  signal: AbortSignal,
  onProgress?: (progress: DownloadProgress) => void,
): Promise<Record<string, ArrayBuffer>> {
  const downloader = new AssetDownloader(names, onProgress, signal);
  const entries = names.map(async (name) => {
    const bytes = await new Response(downloader.openStream(name)).arrayBuffer();
    return [name, bytes] as const;
  });
  try {
    return Object.fromEntries(await Promise.all(entries));
  } catch (error) {
    throw downloader.error ?? error;
  }
}

class SandboxedWorker {
  onmessage: WorkerHandle["worker"]["onmessage"] = null;
  readonly #frame = document.createElement("iframe");
  readonly #channel = new MessageChannel();
  readonly #termination = new AbortController();

  constructor() {
    this.#channel.port1.onmessage = ({ data }) => {
      this.#emitReply(parseReply(data) ?? { error: { code: "invalid_reply", isFatal: true } });
    };
  }

  postMessage(message: PageMessage): void {
    if (message.type !== "call" || !getRequiredAssets(message.name).length) {
      this.#channel.port1.postMessage(message);
      return;
    }
    this.#postWithAssets(message).catch((error: unknown) => {
      const info = error instanceof WorkerError ? error.info : toErrorInfo(error);
      this.#emitReply({ id: message.id, error: info });
    });
  }

  /** Removing the frame terminates its worker, and any worker that one has started. */
  terminate(): void {
    this.#termination.abort();
    this.#channel.port1.close();
    this.#frame.remove();
  }

  #emitReply(reply: Reply): void {
    if (this.#termination.signal.aborted) return;
    this.onmessage?.(new MessageEvent("message", { data: reply }));
  }

  async #postWithAssets(message: CallMessage): Promise<void> {
    const { signal } = this.#termination;
    const isStart = message.name === START_CALL;
    const kernelNames = isStart ? RUNTIME_ASSETS.kernels.map(({ name }) => name) : [];
    const reportProgress = (progress: DownloadProgress) =>
      this.#emitReply({ id: message.id, items: [progress] });
    const [{ sandbox: script, ...required }, kernels] = await Promise.all([
      downloadAssets(getRequiredAssets(message.name), signal, reportProgress),
      downloadAssets(kernelNames, signal).catch(() => ({})), // the kernels are optional
    ]);
    await cacheDownloads();
    if (signal.aborted) return;
    if (isStart) this.#attachFrame(script);
    const assets = { ...required, ...kernels };
    this.#channel.port1.postMessage({ ...message, assets }, Object.values(assets));
  }

  /** @param script The worker's bundle. */
  #attachFrame(script: ArrayBuffer): void {
    const frame = this.#frame;
    const workerName = `sandboxed ${navigator.maxTouchPoints}`;
    const setup: FrameSetupMessage = { script, workerName };
    frame.setAttribute("sandbox", "allow-scripts");
    frame.hidden = true;
    // No service worker serves a sandboxed frame, so a `src` would fail offline.
    frame.srcdoc = SITE.sandboxDocument;
    frame.onload = () => frame.contentWindow?.postMessage(setup, "*", [this.#channel.port2]);
    document.body.append(frame);
  }
}

/** Returns an independent sandbox, for `WorkerClient` or `LazyWorker`. */
export function createSandbox(): WorkerHandle {
  return { worker: new SandboxedWorker() };
}
