/** Wraps `task` so that it runs until it has succeeded once. Concurrent calls share one attempt. */
export function memoizeAsync<Parameters extends unknown[], Result>(
  task: (...parameters: Parameters) => Promise<Result>,
): (...parameters: Parameters) => Promise<Result> {
  let attempt: Promise<Result> | undefined;
  return (...parameters) => {
    attempt ??= task(...parameters).catch((error: unknown) => {
      attempt = undefined;
      throw error;
    });
    return attempt;
  };
}

/** For work of which only the latest request matters. */
export class LatestRequest {
  #controller = new AbortController();

  /** Aborts the previous request, and returns the signal of a new one. */
  start(): AbortSignal {
    this.abort();
    this.#controller = new AbortController();
    return this.#controller.signal;
  }

  abort(): void {
    this.#controller.abort();
  }
}
