// Forwards a program's output at a limited rate, so that it cannot flood the page.
import type { PyodideInterface } from "pyodide";
import type { StreamItem } from "../lib/worker/protocol.ts";

// A token bucket: this many messages can be sent at once, and then one in each interval.
const MAX_TOKEN_COUNT = 100;
const TOKEN_INTERVAL_MS = 50;
/** When unsent text grows past twice this many characters, only the last this many are retained. */
const RETAINED_TEXT_LENGTH = 20_000;
const NO_SIGNAL = 0;

type InterruptBuffer = Parameters<PyodideInterface["setInterruptBuffer"]>[0];
type StreamName = StreamItem["name"];

export class OutputBuffer<Item> {
  readonly #pyodide: Pick<PyodideInterface, "setInterruptBuffer">;
  readonly #sendItem: (item: Item | StreamItem) => void;
  readonly #decoders = { stdout: new TextDecoder(), stderr: new TextDecoder() };
  /** In the order of each stream's first unsent write. */
  readonly #pendingTexts = new Map<StreamName, string>();
  #isPolled = false;
  #tokenCount = MAX_TOKEN_COUNT;
  #lastRefillTime = performance.now();

  /**
   * No timer fires while Python runs, but the interpreter regularly reads element 0 of its
   * interrupt buffer. This imitation of one uses those reads as a timer.
   */
  readonly #pollingHook = Object.defineProperty({} as InterruptBuffer, 0, {
    get: () => {
      this.#flushIfAllowed();
      return NO_SIGNAL;
    },
    set() {},
  });

  constructor(
    pyodide: Pick<PyodideInterface, "setInterruptBuffer">,
    sendItem: (item: Item | StreamItem) => void,
  ) {
    this.#pyodide = pyodide;
    this.#sendItem = sendItem;
  }

  /** Accepts UTF-8 `bytes`, and returns their count, as Pyodide's `Writer` interface requires. */
  write(name: StreamName, bytes: Uint8Array): number {
    const newText = this.#decoders[name].decode(bytes, { stream: true });
    const text = (this.#pendingTexts.get(name) ?? "") + newText;
    const isTooLong = text.length > 2 * RETAINED_TEXT_LENGTH;
    this.#pendingTexts.set(name, isTooLong ? `…\n${text.slice(-RETAINED_TEXT_LENGTH)}` : text);
    this.#setPolling(true);
    this.#flushIfAllowed();
    return bytes.length;
  }

  /** Sends `item` after the pending text. Past the rate limit it blocks, which slows the program. */
  sendItem(item: Item): void {
    while (!this.#takeToken()); // `Atomics.wait` would need cross-origin isolation
    this.flush();
    this.#sendItem(item);
  }

  /**
   * Sends the pending text, whatever the rate limit. It must not use Pyodide, since it also runs
   * after a fatal error, when every Pyodide call throws.
   */
  flush(): void {
    for (const [name, text] of this.#pendingTexts) {
      if (text) this.#sendItem({ kind: "stream", name, text });
    }
    this.#pendingTexts.clear();
  }

  #flushIfAllowed(): void {
    if (!this.#takeToken()) return;
    this.#setPolling(false);
    this.flush();
  }

  #setPolling(isPolled: boolean): void {
    if (isPolled === this.#isPolled) return;
    this.#isPolled = isPolled;
    // Pyodide documents `undefined` as the way to stop polling, but its types leave that out.
    this.#pyodide.setInterruptBuffer((isPolled ? this.#pollingHook : undefined) as InterruptBuffer);
  }

  #takeToken(): boolean {
    const now = performance.now();
    const newTokenCount = (now - this.#lastRefillTime) / TOKEN_INTERVAL_MS;
    this.#tokenCount = Math.min(MAX_TOKEN_COUNT, this.#tokenCount + newTokenCount);
    this.#lastRefillTime = now;
    if (this.#tokenCount < 1) return false;
    this.#tokenCount -= 1;
    return true;
  }
}
