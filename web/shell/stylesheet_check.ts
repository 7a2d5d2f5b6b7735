import { showNotice } from "../lib/notices.ts";

/** Reports a truncated stylesheet, which lacks the custom property that sentinel.css sets. */
export function checkStylesheet(appElement: HTMLElement): void {
  if (getComputedStyle(appElement).getPropertyValue("--stylesheet-complete")) return;
  showNotice({ code: "stylesheet_incomplete" });
  const link = document.querySelector<HTMLLinkElement>("link[rel=stylesheet]");
  if (!link) return;
  // Replaces the HTTP cache's copy, which a reload would otherwise reuse.
  fetch(link.href, { cache: "reload" })
    .then((response) => response.blob())
    .catch(() => {});
}
