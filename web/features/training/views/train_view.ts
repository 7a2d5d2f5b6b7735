// The Train view: the network beside the run's charts, and below them one panel at a time.
import { html, nothing, type TemplateResult } from "lit/html.js";
import { scrollIntoView } from "../../../components/scroll_into_view.ts";
import { renderTabList, renderTabPanel } from "../../../components/tabs.ts";
import { getActivePart, navigate, route } from "../../../lib/router.ts";
import { renderBackpropTracePanel } from "../../inspection/views/backprop_trace.ts";
import { renderDiagram } from "../../inspection/views/diagram.ts";
import { renderGradientPanel } from "../../inspection/views/gradients.ts";
import { renderMistakesPanel } from "../../inspection/views/mistakes.ts";
import { renderWeightsPanel } from "../../inspection/views/weights.ts";
import { t } from "../messages/index.ts";
import { displayedNetwork } from "../state/networks.ts";
import { renderAlerts } from "./alerts.ts";
import { renderComparePanel } from "./compare_panel.ts";
import { renderExportMenu } from "./export_menu.ts";
import { renderPanelReplayBar } from "./replay_bar.ts";
import { renderRunMonitor } from "./run_monitor.ts";
import { renderRunsPanel } from "./runs_panel.ts";
import { renderSettingsPanel } from "./settings_panel.ts";
import { renderToolbar } from "./toolbar.ts";

const TABS = ["settings", "weights", "mistakes", "walk", "health", "compare", "runs"] as const;
type Tab = (typeof TABS)[number];

/** The route `check` opens the gradient panel, which includes the gradient check. */
const ROUTE_PARTS = [...TABS, "check"] as const;

const PANEL_RENDERERS: Record<Tab, () => unknown> = {
  settings: renderSettingsPanel,
  weights: () => [renderPanelReplayBar(), renderWeightsPanel()],
  mistakes: () => [renderPanelReplayBar(), renderMistakesPanel()],
  walk: renderBackpropTracePanel,
  health: renderGradientPanel,
  compare: renderComparePanel,
  runs: renderRunsPanel,
};

/** The diagram's caption says the same, but it can be scrolled out of view. */
function renderDraftNote(tab: Tab): TemplateResult | typeof nothing {
  const inspectsNetwork = !["settings", "compare", "runs"].includes(tab);
  if (!inspectsNetwork || displayedNetwork.value.kind !== "draft") return nothing;
  return html`<p class="message">${t("panels.draft_note")}</p>`;
}

function renderPanels(isVisible: boolean): TemplateResult {
  const activePart = getActivePart("train", ROUTE_PARTS);
  const activeTab = activePart === "check" ? "health" : activePart;
  const renderPanel = (tab: Tab) => {
    // The other panels observe queries, which must not run while they are hidden.
    const isRendered = tab === "settings" || (isVisible && tab === activeTab);
    const content = isRendered ? [renderDraftNote(tab), PANEL_RENDERERS[tab]()] : nothing;
    return renderTabPanel("train", tab, tab === activeTab, content);
  };
  const tabList = renderTabList({
    group: "train",
    label: t("panels.label"),
    names: TABS,
    selectedName: activeTab,
    getTabLabel: (tab) => t(`panels.${tab}`),
    onSelect: (tab) => navigate("train", tab),
  });
  const isRequested = isVisible && route.value.part === activePart;
  return html`
    <section
      class="card stack train-panels"
      aria-label=${t("panels.label")}
      ${scrollIntoView(isRequested && activePart, "start")}
    >
      ${tabList}
      ${TABS.map(renderPanel)}
    </section>`;
}

export function renderTrainView(isVisible: boolean): TemplateResult {
  return html`
    <section class="card train-main" aria-label=${t("train.label")}>
      ${renderToolbar()}
      ${isVisible ? renderDiagram() : nothing}
      ${renderRunMonitor()}
      <div class="export-slot">${renderExportMenu()}</div>
    </section>
    ${renderPanels(isVisible)}
    <div class="stack train-alerts">${renderAlerts()}</div>`;
}
