// The course's figures. The main worker holds each one's state, and receives its events in order.
import { computed, effect, signal } from "@preact/signals-core";
import { type ErrorInfo, toErrorInfo } from "../../../lib/errors.ts";
import type { FigureEvent, FigureSnapshot } from "../../../lib/worker/api.generated.ts";
import { call } from "../../../lib/worker/main_worker.ts";
import { PAD_SIZE, visibleStrokes } from "../../recognition/state/canvas.ts";

interface FigureResponse {
  snapshot?: FigureSnapshot;
  error?: ErrorInfo;
}

/** A figure follows the canvas and plays its animation only while a view reads its signals. */
export class Figure {
  readonly #chapter: string;
  readonly #name: string;
  readonly #isObserved = signal(false);
  readonly #response = signal<FigureResponse>(
    {},
    {
      // These run during rendering, which must have no side effects, so the change is deferred.
      watched: () => queueMicrotask(() => (this.#isObserved.value = true)),
      unwatched: () => queueMicrotask(() => (this.#isObserved.value = false)),
    },
  );
  /** The events that the latest snapshot does not include yet, oldest first. */
  readonly #pendingEvents = signal<readonly FigureEvent[]>([]);
  #isStale = false;
  #isUpdating = false;
  #frameId = 0;

  readonly blocks = computed(() => this.#response.value.snapshot?.blocks);
  readonly error = computed(() => this.#response.value.error);
  /** Includes pending changes, so that a slider does not jump back during a drag. */
  readonly values = computed(() => {
    const values = { ...this.#response.value.snapshot?.values };
    for (const event of this.#pendingEvents.value) {
      if (event.kind === "change") values[event.control] = event.value;
    }
    return values;
  });

  constructor(chapter: string, name: string) {
    this.#chapter = chapter;
    this.#name = name;
    effect(() => {
      if (!this.#isObserved.value) return;
      visibleStrokes.value; // subscribes to the drawing
      queueMicrotask(() => this.#update());
    });
  }

  dispatchEvent(event: FigureEvent): void {
    this.#pendingEvents.value = [...this.#pendingEvents.value, event];
    this.#update();
  }

  /** Fetches snapshots, one at a time, until one reflects all events and the current drawing. */
  async #update(): Promise<void> {
    this.#isStale = true;
    if (this.#isUpdating) return;
    this.#isUpdating = true;
    cancelAnimationFrame(this.#frameId);
    while (this.#isStale) {
      this.#isStale = false;
      const events = this.#pendingEvents.value;
      this.#response.value = await this.#fetchSnapshot(events);
      this.#pendingEvents.value = this.#pendingEvents.value.slice(events.length);
    }
    this.#isUpdating = false;
    const { snapshot, error } = this.#response.value;
    if (snapshot?.is_playing && !error && this.#isObserved.value) {
      this.#frameId = requestAnimationFrame(() => this.dispatchEvent({ kind: "frame" }));
    }
  }

  async #fetchSnapshot(events: readonly FigureEvent[]): Promise<FigureResponse> {
    const drawing = { ...PAD_SIZE, strokes: visibleStrokes.value };
    try {
      const snapshot = await call("course.figures.update_figure", [
        this.#chapter,
        this.#name,
        events,
        drawing,
      ]);
      return { snapshot };
    } catch (error) {
      return { snapshot: this.#response.value.snapshot, error: toErrorInfo(error) };
    }
  }
}

const figuresByKey = new Map<string, Figure>();

/** Returns the same `Figure` for the same `chapter` and `name`. */
export function getFigure(chapter: string, name: string): Figure {
  const key = `${chapter} ${name}`;
  const figure = figuresByKey.get(key) ?? new Figure(chapter, name);
  figuresByKey.set(key, figure);
  return figure;
}
