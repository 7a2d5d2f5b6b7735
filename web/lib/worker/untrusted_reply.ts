// Validation of the messages that leave a sandbox, where a program can post anything.
import type { Reply } from "./protocol.ts";

/**
 * lit renders an object with `_$` keys as an HTML template, and `String()` throws for an object
 * whose `toString` is not a function.
 */
const UNSAFE_KEY_PATTERN = /^_\$|^toString$/;

function isPlainObject(value: unknown): value is Record<string, unknown> {
  return (
    typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype
  );
}

/**
 * Copies primitives, arrays, typed arrays and plain objects.
 *
 * @throws {TypeError} For any other type, and for a key that matches `UNSAFE_KEY_PATTERN`.
 */
function copyPlainData(value: unknown): unknown {
  if (value === null || typeof value !== "object" || ArrayBuffer.isView(value)) return value;
  if (Array.isArray(value)) return value.map(copyPlainData); // drops named properties
  if (!isPlainObject(value)) throw new TypeError("The value is not plain data.");
  const entries = Object.entries(value);
  const unsafeKey = Object.keys(value).find((key) => UNSAFE_KEY_PATTERN.test(key));
  if (unsafeKey) throw new TypeError(`The key "${unsafeKey}" is not allowed.`);
  return Object.fromEntries(entries.map(([key, item]) => [key, copyPlainData(item)]));
}

function isReplyError(error: unknown): boolean {
  if (!isPlainObject(error)) return false;
  const { code, message = "", values = {} } = error;
  return typeof code === "string" && typeof message === "string" && isPlainObject(values);
}

function isReply(reply: unknown): reply is Reply {
  if (!isPlainObject(reply)) return false;
  const { id = 0, items = [], error } = reply;
  return (
    typeof id === "number" && Array.isArray(items) && (error === undefined || isReplyError(error))
  );
}

/**
 * Returns a copy of `message`, or `undefined` if it is not a reply made of plain data. The caller
 * of each endpoint must still validate the shape of `items` and `value`.
 */
export function parseReply(message: unknown): Reply | undefined {
  try {
    const reply = copyPlainData(message);
    return isReply(reply) ? reply : undefined;
  } catch {
    return undefined; // also for a cyclic `message`, which overflows the stack
  }
}
