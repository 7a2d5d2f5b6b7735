import "./shell/styles/base.css";
import "./shell/styles/layout.css";
import "./shell/styles/utilities.css";
import "./components/image.css";
import "./features/recognition/styles.css";
import "./features/datasets/styles.css";
import "./features/inspection/styles.css";
import "./features/training/styles.css";
import "./features/training/export_menu.css";
import "./features/notebook/plot.css";
import "./features/notebook/projects.css";
import "./features/notebook/styles.css";
import "./shell/styles/components.css";
import "./components/chart/chart.css";
import { effect } from "@preact/signals-core";
import { render } from "lit/html.js";
import { language } from "./lib/i18n/language.ts";
import { runAction } from "./lib/notices.ts";
import { preserveFocus, renderReactively } from "./lib/render.ts";
import { startRouter } from "./lib/router.ts";
import { workerStatus } from "./lib/worker/main_worker.ts";
import { listenForFiles } from "./shell/file_events.ts";
import { restoreTab } from "./shell/state/startup.ts";
import { checkStylesheet } from "./shell/stylesheet_check.ts";
import { renderPage } from "./shell/views/page.ts";
import "./shell/styles/sentinel.css";

const appElement = document.getElementById("app") as HTMLElement; // defined in index.html

checkStylesheet(appElement);
startRouter();
effect(() => {
  document.documentElement.lang = language.value;
});
renderReactively(
  () => {
    return { template: renderPage(), status: workerStatus.value };
  },
  ({ template, status }) => {
    appElement.dataset.state = status;
    preserveFocus(() => render(template, appElement));
  },
);
listenForFiles();
runAction(restoreTab);
