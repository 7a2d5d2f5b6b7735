import { renderError, renderProgress } from "../../../components/feedback.ts";
import type { QueryState } from "../../../lib/query.ts";
import { t } from "../messages/index.ts";

/** Renders a query's data with `renderData`, or else its error or a progress bar. */
export function renderQueryResult<Data>(
  { data, error }: QueryState<unknown, Data>,
  renderData: (data: Data) => unknown,
): unknown {
  if (data) return renderData(data);
  return error ? renderError(error) : renderProgress(t("measuring"));
}
