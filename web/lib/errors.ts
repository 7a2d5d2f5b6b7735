// Errors as plain data, so that they can be stored, sent between threads and shown in any language.
import { checkDeployment } from "./deployment.ts";

export type MessageValues = Readonly<Record<string, unknown>>;

/** `formatError` shows the message `error.<code>`, or `message` if the language has none. */
export interface ErrorInfo {
  code: string;
  values?: MessageValues;
  message?: string;
}

/** An expected error, with a message for the user. */
export class AppError extends Error {
  readonly info: ErrorInfo;

  constructor(info: ErrorInfo) {
    super(info.message ?? info.code);
    this.info = info;
  }
}

/**
 * Returns the info of an `AppError`. Any other error is a bug, and is also logged. A failed
 * download starts a check for a redeploy, whose result `formatError` uses.
 */
export function toErrorInfo(error: unknown): ErrorInfo {
  if (error instanceof AppError) {
    if (error.info.code === "file_missing") checkDeployment();
    return error.info;
  }
  console.error(error);
  return { code: "unexpected", values: { reason: String(error).trim().split("\n").at(-1) } };
}

/** Returns the `name` of an `Error` or a `DOMException`, such as "AbortError". */
export function getErrorName(error: unknown): string | undefined {
  return error instanceof Error ? error.name : undefined;
}
