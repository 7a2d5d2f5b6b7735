import { effect } from "@preact/signals-core";

/**
 * Keeps the DOM equal to a function of the state.
 *
 * `getTemplate` must only read signals, and runs again when one of them changes. `commit` receives
 * the latest template once per microtask, however many signals an action writes.
 */
export function renderReactively<Template>(
  getTemplate: () => Template,
  commit: (template: Template) => void,
): void {
  let pending: { template: Template } | undefined;
  effect(() => {
    const template = getTemplate();
    if (!pending) queueMicrotask(commitPending);
    pending = { template };
  });

  function commitPending(): void {
    const latest = pending;
    pending = undefined;
    if (latest) commit(latest.template);
  }
}

/**
 * Runs `updateDom`. If that disables or removes the focused button, another button of its
 * `data-focus-group` gets the focus, so that keyboard navigation does not restart at the top.
 */
export function preserveFocus(updateDom: () => void): void {
  const focused = document.activeElement;
  const group = focused instanceof HTMLButtonElement && focused.closest("[data-focus-group]");
  updateDom();
  if (!group || (focused.isConnected && !focused.disabled)) return;
  group.querySelector<HTMLButtonElement>("button:enabled")?.focus({ preventScroll: true });
}
