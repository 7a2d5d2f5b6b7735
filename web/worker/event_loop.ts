// Unlike a timer, a message has no minimum delay and is not throttled in a hidden tab.
const { port1, port2 } = new MessageChannel();
const pendingResolvers: (() => void)[] = [];
port1.onmessage = () => pendingResolvers.shift()?.();

/** Resolves in a later task, so that the worker can handle the page's messages meanwhile. */
export function yieldToEventLoop(): Promise<void> {
  return new Promise((resolve) => {
    pendingResolvers.push(resolve);
    port2.postMessage(null);
  });
}
