// Errors that belong to no single panel. The shell shows them as banners.
import { computed, type ReadonlySignal, type Signal, signal } from "@preact/signals-core";
import { type ErrorInfo, getErrorName, toErrorInfo } from "./errors.ts";

/** The topic of the error that the user's last action caused. */
export const ACTION_TOPIC = "action";

const noticesByTopic = signal<ReadonlyMap<string, ErrorInfo>>(new Map());
export const notices: ReadonlySignal<ReadonlyMap<string, ErrorInfo>> = noticesByTopic;

/** Shows `error`, replacing any notice with the same `topic`. */
export function showNotice(error: ErrorInfo, topic = error.code): void {
  noticesByTopic.value = new Map(noticesByTopic.peek()).set(topic, error);
}

export function dismissNotice(topic: string): void {
  const remaining = new Map(noticesByTopic.peek());
  if (remaining.delete(topic)) noticesByTopic.value = remaining;
}

const pendingActionCount = signal(0);
/** Whether any `runAction` is pending: training, a program, a comparison, an import and so on. */
export const hasPendingAction = computed(() => pendingActionCount.value > 0);

/**
 * Runs a user's `action` and reports its error: in `errorSignal` if given, and otherwise as a
 * notice that stays until the next action. An aborted action is not an error.
 */
export async function runAction(
  action: () => unknown,
  errorSignal?: Signal<ErrorInfo | undefined>,
): Promise<void> {
  if (errorSignal) errorSignal.value = undefined;
  else dismissNotice(ACTION_TOPIC);
  pendingActionCount.value = pendingActionCount.peek() + 1;
  try {
    await action();
  } catch (error) {
    if (getErrorName(error) === "AbortError") return;
    const info = toErrorInfo(error);
    if (errorSignal) errorSignal.value = info;
    else if (info.code !== "crashed") showNotice(info, ACTION_TOPIC); // a crash has its own banner
  } finally {
    pendingActionCount.value = pendingActionCount.peek() - 1;
  }
}
