// The current route. The URL's fragment is its only source, so Back, Forward and reload all work.
import { batch, computed, type ReadonlySignal, signal } from "@preact/signals-core";

export const VIEWS = ["train", "photo", "learn", "code", "data"] as const;
export type View = (typeof VIEWS)[number];

export interface Route {
  view: View;
  /** A tab of the view, or a chapter of the course. Empty for the view's default. */
  part: string;
  isEmbedded: boolean;
}

/** Parses a URL `fragment` such as "#view=train&part=runs". An unknown view is Train. */
function parseRoute(fragment: string): Route {
  const parameters = new URLSearchParams(fragment.slice(1));
  return {
    view: VIEWS.find((view) => view === parameters.get("view")) ?? "train",
    part: parameters.get("part") ?? parameters.get("chapter") ?? "",
    isEmbedded: parameters.get("embed") === "1",
  };
}

function formatRoute({ view, part, isEmbedded }: Route): string {
  const parameters = new URLSearchParams({ view });
  if (part) parameters.set(view === "learn" ? "chapter" : "part", part);
  if (isEmbedded) parameters.set("embed", "1");
  return `#${parameters}`;
}

const currentRoute = signal(parseRoute(location.hash));
/** The last part of each visited view, so that a view reopens where the user left it. */
const lastParts = signal<Partial<Record<View, string>>>({});

export const route: ReadonlySignal<Route> = currentRoute;
export const currentView = computed(() => route.value.view);

/** Returns the fragment of `view`, at `part` or else at the part that it last showed. */
export function getHref(view: View, part = lastParts.value[view] ?? ""): string {
  return formatRoute({ view, part, isEmbedded: route.value.isEmbedded });
}

/** Returns which of its `parts` a view shows, or would show. The first is the default. */
export function getActivePart<Part extends string>(view: View, parts: readonly Part[]): Part {
  return parts.find((part) => part === lastParts.value[view]) ?? parts[0];
}

function readLocation(): void {
  const [previous, next] = [route.peek(), parseRoute(location.hash)];
  const isNewChapter = next.view === "learn" && next.part !== previous.part;
  if (next.view !== previous.view || isNewChapter) scrollTo(0, 0);
  batch(() => {
    currentRoute.value = next;
    lastParts.value = { ...lastParts.peek(), [next.view]: next.part };
  });
}

export function startRouter(): void {
  readLocation();
  addEventListener("hashchange", readLocation);
}

export function navigate(view: View, part?: string): void {
  const href = getHref(view, part);
  if (href !== formatRoute(route.peek())) history.pushState(null, "", href);
  readLocation();
}
