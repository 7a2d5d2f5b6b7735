// The Data view: a tab for data sets, and a tab for the user's drawings.
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderTabList, renderTabPanel } from "../../../components/tabs.ts";
import { navigate } from "../../../lib/router.ts";
import { t } from "../messages/index.ts";
import { activeDataTab, DATA_TABS } from "../state/tabs.ts";
import { renderDatasetList } from "./dataset_list.ts";
import { renderDrawingsPanel } from "./drawings_panel.ts";
import { renderDropZone, renderImportStatus } from "./file_import.ts";

/** While it is not visible, the view has only its file inputs, and so observes no query. */
export function renderDataView(isVisible: boolean): TemplateResult {
  const isSetsTab = activeDataTab.value === "sets";
  const datasets =
    isVisible && isSetsTab ? html`${renderImportStatus()}${renderDatasetList()}` : nothing;
  const drawings = isVisible && !isSetsTab ? renderDrawingsPanel() : nothing;
  return html`
    ${renderTabList({
      group: "data",
      label: t("tabs.label"),
      names: DATA_TABS,
      selectedName: activeDataTab.value,
      getTabLabel: (name) => t(`tabs.${name}`),
      onSelect: (name) => navigate("data", name),
    })}
    ${renderTabPanel("data", "sets", isSetsTab, html`${renderDropZone()}${datasets}`)}
    ${renderTabPanel("data", "drawings", !isSetsTab, drawings)}`;
}
