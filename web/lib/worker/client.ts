// The page's end of the connection to a Python worker.
import { type ReadonlySignal, signal } from "@preact/signals-core";
import { memoizeAsync } from "../async.ts";
import { AppError, type ErrorInfo, toErrorInfo } from "../errors.ts";
import type {
  CallItem,
  CallName,
  CallOptions,
  CallParameters,
  CallResult,
  Calls,
  DownloadProgress,
  Reply,
  RuntimeInfo,
  WorkerHandle,
} from "./protocol.ts";

type LoadingCallName =
  "worker.start" | "worker.load_examples" | "worker.load_course" | "worker.load_all_mnist";

export interface WorkerListeners {
  /** Receives `undefined` when a download ends. */
  onProgress?: (progress: DownloadProgress | undefined) => void;
  onCrash?: () => void;
}

export class WorkerClient {
  readonly #worker: WorkerHandle["worker"];
  readonly #listeners: WorkerListeners;
  readonly #replyHandlers = new Map<number | undefined, (reply: Reply) => void>();
  #lastCallId = 0;
  readonly #terminationReason = signal<ErrorInfo | undefined>(undefined);

  // Each of these downloads its assets once, and can be retried after a failure.
  readonly #startInterpreter = this.#createLoader("worker.start");
  readonly loadExamples = this.#createLoader("worker.load_examples");
  readonly loadCourse = this.#createLoader("worker.load_course");
  readonly loadAllMnist = this.#createLoader("worker.load_all_mnist");

  constructor({ worker, failed }: WorkerHandle, listeners: WorkerListeners = {}) {
    this.#worker = worker;
    this.#listeners = listeners;
    worker.onmessage = ({ data: reply }) => {
      if (reply.error?.isFatal) this.#handleCrash(reply.error.code);
      else this.#replyHandlers.get(reply.id)?.(reply);
    };
    failed?.then((event) => {
      // The error event of a script that could not be downloaded has no message.
      if (event.message) this.#handleCrash("crashed");
      else this.terminate({ code: "file_missing", values: { file: SITE.worker } });
    });
  }

  /** It reads a signal, so a `computed` can depend on it. */
  get isTerminated(): boolean {
    return this.#terminationReason.value !== undefined;
  }

  /** Starts Python, once. A worker cannot repeat a failed start, so a failure terminates it. */
  async start(): Promise<RuntimeInfo> {
    try {
      return await this.#startInterpreter();
    } catch (error) {
      this.terminate(toErrorInfo(error));
      throw error;
    }
  }

  /**
   * Calls an endpoint. Calls, responses and cancellations arrive in the order sent.
   *
   * @throws {AppError} With the endpoint's error, or with the reason for the worker's termination.
   */
  call<Name extends CallName>(
    name: Name,
    parameters: CallParameters<Name>,
    { signal: abortSignal, onItem, onRequest }: CallOptions<Name> = {},
  ): Promise<CallResult<Name>> {
    return new Promise((resolve, reject) => {
      abortSignal?.throwIfAborted();
      const terminationReason = this.#terminationReason.peek();
      if (terminationReason) throw new AppError(terminationReason);
      const id = ++this.#lastCallId;

      const removeHandlers = () => {
        this.#replyHandlers.delete(id);
        abortSignal?.removeEventListener("abort", handleAbort);
      };
      const cancelCall = (reason: unknown) => {
        removeHandlers();
        this.#worker.postMessage({ type: "cancel", id });
        reject(reason);
      };
      const handleAbort = () => cancelCall(abortSignal?.reason);
      const sendResponse = (response: unknown) =>
        this.#worker.postMessage({ type: "response", id, response });
      // Messages are untyped, so this is where the declared types of `name` are applied to them.
      const handleReply = (reply: Reply) => {
        for (const item of reply.items ?? []) onItem?.(item as CallItem<Name>);
        if (reply.request !== undefined) {
          onRequest?.(reply.request as Calls[Name]["request"]).then(sendResponse, cancelCall);
        } else if (reply.error) {
          removeHandlers();
          if (reply.error.code === "unexpected") console.error(reply.error.message);
          reject(new AppError(reply.error));
        } else if ("value" in reply) {
          removeHandlers();
          resolve(reply.value as CallResult<Name>);
        }
      };

      abortSignal?.addEventListener("abort", handleAbort);
      this.#replyHandlers.set(id, handleReply);
      this.#worker.postMessage({ type: "call", id, name, parameters });
    });
  }

  /** Terminates the worker. Pending and later calls reject with the first `reason` given. */
  terminate(reason: ErrorInfo = { code: "stopped" }): void {
    this.#worker.terminate();
    this.#terminationReason.value ??= reason;
    for (const handleReply of this.#replyHandlers.values()) {
      handleReply({ error: this.#terminationReason.value });
    }
  }

  #createLoader<Name extends LoadingCallName>(name: Name): () => Promise<CallResult<Name>> {
    return memoizeAsync(async () => {
      try {
        return await this.call<Name>(name, [], { onItem: this.#listeners.onProgress });
      } finally {
        this.#listeners.onProgress?.(undefined);
      }
    });
  }

  #handleCrash(code: string): void {
    this.terminate({ code });
    this.#listeners.onCrash?.();
  }
}

/** A worker besides the main one. It is created on first use, and again after it has terminated. */
export class LazyWorker {
  readonly #createWorker: () => WorkerHandle;
  readonly #downloadProgress = signal<DownloadProgress | undefined>(undefined);
  #client: WorkerClient | undefined;

  readonly downloadProgress: ReadonlySignal<DownloadProgress | undefined> = this.#downloadProgress;

  /** @param createWorker `createSandbox` for untrusted code. The default has the site's origin. */
  constructor(createWorker: () => WorkerHandle = () => START_WORKER()) {
    this.#createWorker = createWorker;
  }

  /** Returns the current client. Await its `start()` before any other call. */
  getClient(): WorkerClient {
    if (!this.#client || this.#client.isTerminated) {
      this.#client = new WorkerClient(this.#createWorker(), {
        onProgress: (progress) => {
          this.#downloadProgress.value = progress;
        },
      });
    }
    return this.#client;
  }

  /** Terminates the current worker, if there is one. */
  terminate(reason?: ErrorInfo): void {
    this.#client?.terminate(reason);
  }
}
