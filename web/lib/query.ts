// Derived state that a worker computes. A query is the asynchronous counterpart of `computed`:
// it fetches while something observes it, and again whenever its request changes.
import { computed, effect, type ReadonlySignal, signal } from "@preact/signals-core";
import { type ErrorInfo, toErrorInfo } from "./errors.ts";

/** After a fetch, a change of version waits this many times the worker time that it took. */
const THROTTLE_FACTOR = 40;
const MIN_THROTTLE_MS = 300;
const MAX_THROTTLE_MS = 3000;
/** The mean wait for a training slice to end, which is not the query's own cost. */
const QUEUE_DELAY_MS = 10;

export interface QueryOptions<Request, Data> {
  /**
   * Derives the request from signals. Requests are compared as JSON, and a different one is
   * fetched at once. `undefined` empties the query.
   */
  getRequest: () => Request | undefined;
  /** A value that changes continuously, such as the training step. Refetches are throttled. */
  getVersion?: () => unknown;
  fetchData: (request: Request) => Promise<Data>;
}

/** The outcome of the last finished fetch, which remains until the next one finishes. */
export interface QueryState<Request, Data> {
  /** The request that `data` or `error` belongs to. */
  request?: Request;
  data?: Data;
  error?: ErrorInfo;
}

export type Query<Request, Data> = ReadonlySignal<QueryState<Request, Data>>;

/** Creates a query. It has at most one fetch in flight, and skips superseded requests. */
export function createQuery<Request, Data>({
  getRequest,
  getVersion,
  fetchData,
}: QueryOptions<Request, Data>): Query<Request, Data> {
  const request = computed(getRequest);
  const requestKey = computed(() => JSON.stringify(request.value) as string | undefined);
  const version = computed(() => getVersion?.());
  const isObserved = signal(false);
  const state = signal<QueryState<Request, Data>>(
    {},
    {
      // These run during rendering, which must have no side effects, so the change is deferred.
      watched: () => queueMicrotask(() => (isObserved.value = true)),
      unwatched: () => queueMicrotask(() => (isObserved.value = false)),
    },
  );
  let fetched: { key?: string; version?: unknown } = {};
  let isFetching = false;
  let throttleEndTime = 0;
  let throttleTimer: ReturnType<typeof setTimeout> | undefined;

  async function fetchIfStale(): Promise<void> {
    clearTimeout(throttleTimer);
    if (!isObserved.peek()) return;
    const currentRequest = request.peek();
    if (currentRequest === undefined) {
      if (fetched.key !== undefined) state.value = {};
      fetched = {};
      return;
    }
    if (isFetching) return;
    const startTime = performance.now();
    if (requestKey.peek() === fetched.key) {
      if (version.peek() === fetched.version) return;
      if (startTime < throttleEndTime) {
        throttleTimer = setTimeout(fetchIfStale, throttleEndTime - startTime + 1);
        return;
      }
    }
    const thisFetch = { key: requestKey.peek(), version: version.peek() };
    fetched = thisFetch;
    isFetching = true;
    let outcome: QueryState<Request, Data>;
    try {
      outcome = { request: currentRequest, data: await fetchData(currentRequest) };
    } catch (error) {
      outcome = { request: currentRequest, error: toErrorInfo(error) };
    }
    isFetching = false;
    throttleEndTime = performance.now() + getThrottleMs(performance.now() - startTime);
    if (fetched === thisFetch) state.value = outcome; // otherwise it was emptied meanwhile
    await fetchIfStale();
  }

  effect(() => {
    if (!isObserved.value) return;
    // Subscribe to both. The microtask merges the changes of one action into one fetch.
    requestKey.value;
    version.value;
    queueMicrotask(fetchIfStale);
  });
  return state;
}

function getThrottleMs(fetchDurationMs: number): number {
  const throttleMs = THROTTLE_FACTOR * (fetchDurationMs - QUEUE_DELAY_MS);
  return Math.min(MAX_THROTTLE_MS, Math.max(MIN_THROTTLE_MS, throttleMs));
}
