// The only script of the sandbox's iframe; the build inlines it. It starts the worker and relays
// messages between the worker and the page's port. It never interprets a message.
import type { FrameSetupMessage, Reply } from "../lib/worker/protocol.ts";

const CRASH_REPLY: Reply = { error: { code: "crashed", isFatal: true } };

self.onmessage = ({ source, data, ports: [port] }: MessageEvent<FrameSetupMessage>) => {
  if (source !== Reflect.get(self, "parent")) return;
  self.onmessage = null;
  // A worker loaded from a blob inherits this frame's opaque origin and Content-Security-Policy.
  // It is a classic worker because Chromium loads no module worker from a blob of an opaque origin.
  const url = URL.createObjectURL(new Blob([data.script], { type: "text/javascript" }));
  const worker = new Worker(url, { name: data.workerName });
  worker.onmessage = (event) => port.postMessage(event.data);
  worker.onerror = () => port.postMessage(CRASH_REPLY);
  port.onmessage = (event) => worker.postMessage(event.data);
};
