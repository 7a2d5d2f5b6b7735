// The entry point of every Python worker. It serves the calls of lib/worker/protocol.ts.
import "./environment.ts";
import { WorkerError } from "../lib/worker/downloads.ts";
import type { PageMessage, Reply, ReplyError } from "../lib/worker/protocol.ts";
import { addReceivedAssets } from "./asset_source.ts";
import { CALL_HANDLERS, getRuntime } from "./calls.ts";
import { yieldToEventLoop } from "./event_loop.ts";

/** The function that resumes each suspended job, by call id. Cancelling a job removes its entry. */
const suspendedJobs = new Map<number, (response?: unknown) => void>();

/** Posts `reply`. A result that is bytes, or has bytes as its `file`, is transferred, not copied. */
function postReply(id: number, reply: Reply): void {
  const file = Object(reply.value).file ?? reply.value;
  postMessage({ id, ...reply }, file instanceof Uint8Array ? [file.buffer] : []);
}

/** Calls a Python endpoint. Other messages are handled between the time slices of a job. */
async function runEndpoint(id: number, name: string, parameters: readonly unknown[]) {
  const replies = getRuntime().iterateReplies(name, parameters);
  try {
    let response: unknown;
    do {
      const reply = replies.next(response).value ?? {};
      const isLast = reply.error !== undefined || "value" in reply;
      const hasRequest = reply.request !== undefined;
      if (isLast || hasRequest || reply.items?.length) postReply(id, reply);
      if (isLast) return;
      response = await new Promise((resume) => {
        suspendedJobs.set(id, resume);
        if (!hasRequest) yieldToEventLoop().then(resume);
      });
    } while (suspendedJobs.has(id));
  } finally {
    suspendedJobs.delete(id);
    replies.return(undefined);
  }
}

function toReplyError(error: unknown): ReplyError {
  if (error instanceof WorkerError) return error.info;
  const message = String(error).trim();
  if (Object(error).pyodide_fatal_error) {
    const isStackOverflow = /call stack|recursion/i.test(message);
    return { code: isStackOverflow ? "too_deep" : "crashed", isFatal: true };
  }
  return { code: "unexpected", message, values: { reason: message.split("\n").at(-1) } };
}

async function handleCall(id: number, name: string, parameters: readonly unknown[]) {
  try {
    if (Object.hasOwn(CALL_HANDLERS, name)) {
      const sendItem = (item: unknown) => postReply(id, { items: [item] });
      const handler = Reflect.get(CALL_HANDLERS, name);
      postReply(id, { value: await handler(sendItem, ...parameters) });
    } else {
      await runEndpoint(id, name, parameters);
    }
  } catch (error) {
    postReply(id, { error: toReplyError(error) });
  }
}

self.onmessage = ({ data: message }: MessageEvent<PageMessage>) => {
  switch (message.type) {
    case "call":
      addReceivedAssets(message.assets ?? {});
      handleCall(message.id, message.name, message.parameters);
      break;
    case "response":
      suspendedJobs.get(message.id)?.(message.response);
      break;
    case "cancel":
      suspendedJobs.get(message.id)?.();
      suspendedJobs.delete(message.id);
      break;
  }
};
