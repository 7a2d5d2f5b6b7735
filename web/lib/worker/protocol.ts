// The calls that a worker serves, and the messages that carry them. The page and the workers both
// import this file, so it uses no DOM types.
import type { PythonCalls } from "./api.generated.ts";

/** Bytes downloaded so far, out of the total of the current call. */
export interface DownloadProgress {
  loaded: number;
  total: number;
}

/** A user's file, with its path relative to the mount point. */
export interface MountedFile {
  name: string;
  data: Blob;
}

/** The shape that api.generated.ts gives each Python endpoint. */
interface Signature<Parameters extends unknown[], Result = undefined, Item = never> {
  parameters: Parameters;
  item: Item;
  result: Result;
  request: never;
  response: undefined;
}

export interface RuntimeInfo {
  /** Why NumPy uses its stock loops. Unset if the SIMD kernels are active. */
  simdFailure?: string;
}

/** Text that a program has printed. */
export interface StreamItem {
  kind: "stream";
  name: "stdout" | "stderr";
  text: string;
}

/** A project's file that a running program has closed. It has no `bytes` if it was deleted. */
export interface FileItem {
  kind: "file";
  path: string;
  bytes: Uint8Array<ArrayBuffer> | undefined;
}

/** A wheel, or a zip of shared libraries, that the page has verified. */
export interface PackageArchive {
  name: string;
  fileName: string;
  isSharedLibrary: boolean;
  bytes: Uint8Array;
}

type RunProgram = PythonCalls["notebook.runner.run_program"];

/** The calls that web/worker/calls.ts implements in TypeScript. */
export interface WorkerCalls {
  "worker.start": Signature<[], RuntimeInfo, DownloadProgress>;
  /** Installs `numpy.random` and the bundled MNIST subset. */
  "worker.load_examples": Signature<[], undefined, DownloadProgress>;
  "worker.load_course": Signature<[], undefined, DownloadProgress>;
  "worker.load_all_mnist": Signature<[], undefined, DownloadProgress>;
  /** Stores the assets that this worker has downloaded in the service worker's cache. */
  "worker.cache_downloads": Signature<[]>;
  "worker.install_package": Signature<[archive: PackageArchive]>;
  "worker.ping": Signature<[]>;
  /** Replaces the mounted files without copying them, and returns their top-level paths. */
  "worker.mount_files": Signature<[files: readonly MountedFile[]], string[]>;
  /** Calls `run_program`, and also sends the program's printed text and files as items. */
  "worker.run_program": Signature<
    RunProgram["parameters"],
    RunProgram["result"],
    RunProgram["item"] | StreamItem | FileItem
  >;
  /** Resumes the program that waits in `input()`. */
  "worker.send_input": Signature<[line: string]>;
}

export interface Calls extends PythonCalls, WorkerCalls {}

export type CallName = keyof Calls;
export type CallParameters<Name extends CallName> = Calls[Name]["parameters"];
export type CallItem<Name extends CallName> = Calls[Name]["item"];
export type CallResult<Name extends CallName> = Calls[Name]["result"];

export interface CallOptions<Name extends CallName> {
  /** Aborting it rejects the call at once, and ends a job after its current time slice. */
  signal?: AbortSignal;
  /** Receives each item that a job yields. */
  onItem?: (item: CallItem<Name>) => void;
  /** Handles each `PageRequest` that a job yields. */
  onRequest?: (request: Calls[Name]["request"]) => Promise<Calls[Name]["response"]>;
}

export type CallFunction = <Name extends CallName>(
  name: Name,
  parameters: CallParameters<Name>,
  options?: CallOptions<Name>,
) => Promise<CallResult<Name>>;

/** A message from the page to a worker. */
export type PageMessage =
  | {
      type: "call";
      id: number;
      name: string;
      parameters: readonly unknown[];
      /** The assets that the call reads, for a sandbox, which cannot download them. */
      assets?: Record<string, ArrayBuffer>;
    }
  | { type: "response"; id: number; response: unknown }
  | { type: "cancel"; id: number };

export interface ReplyError {
  code: string;
  values?: Readonly<Record<string, unknown>>;
  message?: string;
  /** Whether the interpreter is unusable from now on. */
  isFatal?: boolean;
}

/** A message from a worker to the page. The last reply to a call has `value` or `error`. */
export interface Reply {
  /** The call's id. A fatal error needs none. */
  id?: number;
  items?: unknown[];
  request?: unknown;
  value?: unknown;
  error?: ReplyError;
}

/** The page's only message to the sandbox's iframe. It also transfers the port for all others. */
export interface FrameSetupMessage {
  /** The worker's bundle. */
  script: ArrayBuffer;
  workerName: string;
}

/** A started worker. */
export interface WorkerHandle {
  /** The part of the `Worker` interface that `WorkerClient` uses. */
  worker: {
    onmessage: ((event: MessageEvent<Reply>) => void) | null;
    postMessage(message: PageMessage): void;
    terminate(): void;
  };
  /** Resolves with the worker's first error event. */
  failed?: Promise<ErrorEvent>;
}
