// The Learn view. It is the only module of the course in the first screen's bundle.
import { nothing, type TemplateResult } from "lit/html.js";
import { renderError, renderProgress } from "../../../components/feedback.ts";
import { memoizeAsync } from "../../../lib/async.ts";
import { tCommon } from "../../../lib/i18n/translate.ts";
import { createModuleLoader } from "../../../lib/lazy_import.ts";
import { createQuery } from "../../../lib/query.ts";
import { currentView } from "../../../lib/router.ts";
import { call, downloadProgress, getMainWorker } from "../../../lib/worker/main_worker.ts";

const loadViews = createModuleLoader("course", () => import("./course.ts"));

const loadChapters = memoizeAsync(async () => {
  const worker = await getMainWorker();
  await Promise.all([worker.loadExamples(), worker.loadCourse()]);
  return call("course.catalog.list_chapters", []);
});

const courseQuery = createQuery({
  // Leaving the view empties the query, so that returning to it retries a failed download.
  getRequest: () => currentView.value === "learn" || undefined,
  fetchData: () => Promise.all([loadViews(), loadChapters()]),
});

export function renderLearnView(isVisible: boolean): TemplateResult | typeof nothing {
  const { data, error } = courseQuery.value; // also while hidden, so that it follows the route
  if (!isVisible) return nothing;
  if (error) return renderError(error);
  if (!data) return renderProgress(tCommon("run.loading"), downloadProgress.value);
  const [{ renderCourse }, chapters] = data;
  return renderCourse(chapters);
}
