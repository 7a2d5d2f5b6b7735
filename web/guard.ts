// Inlined in index.html. It starts the page, or shows why it cannot start. It is compiled to ES2015
// and uses no later API, so that it also runs in browsers that are too old for the page.
import type { WorkerHandle } from "./lib/worker/protocol.ts";
import en from "./shell/messages/guard/en.json" with { type: "json" };
import vi from "./shell/messages/guard/vi.json" with { type: "json" };

type StartupError = Exclude<keyof typeof en, "reload">;

const REQUIRED_GLOBALS = [
  "WebAssembly",
  "Worker",
  "DecompressionStream",
  "OffscreenCanvas",
  "customElements",
];

// index.html has both elements before this script.
const appElement = document.getElementById("app") as HTMLElement;
const entryUrls = (document.getElementById("entry") as HTMLElement).dataset;

function showStartupError(error: StartupError): void {
  const language = navigator.language.slice(0, 2) === "vi" ? "vi" : "en";
  const messages = { en, vi }[language];
  document.documentElement.lang = language;
  appElement.dataset.state = "error";
  appElement.innerHTML =
    '<main class="startup-error"><h1>digitlab</h1><p role="alert"></p><button></button></main>';
  appElement.getElementsByTagName("p")[0].textContent = messages[error];
  const reloadButton = appElement.getElementsByTagName("button")[0];
  reloadButton.textContent = messages.reload;
  reloadButton.onclick = () => location.reload();
}

function checkEnvironment(): StartupError | undefined {
  if (location.protocol === "file:") return "file_protocol";
  if (window.origin === "null") return "sandboxed_frame";
  if (REQUIRED_GLOBALS.some((name) => !Reflect.get(window, name))) return "unsupported_browser";
  return undefined;
}

/** Some systems report a locale such as "C", on which the chart library throws as it loads. */
function replaceInvalidLocale(): void {
  try {
    new Intl.NumberFormat(navigator.language);
  } catch {
    Object.defineProperty(navigator, "language", { value: "en" });
  }
}

function startWorker(): WorkerHandle {
  const name = `trusted ${navigator.maxTouchPoints}`; // parsed by the worker
  const worker = new Worker(String(entryUrls.worker), { type: "module", name });
  const failed = new Promise<ErrorEvent>((resolve) => worker.addEventListener("error", resolve));
  return { worker, failed };
}

function loadPage(): void {
  // A script with a syntax error also fires `load`, so success means that it has rendered.
  function checkPageRendered(): void {
    if (!appElement.firstElementChild) showStartupError("script_failed");
  }
  const script = document.createElement("script");
  script.type = "module";
  script.src = String(entryUrls.script);
  script.onload = checkPageRendered;
  script.onerror = checkPageRendered;
  const manifestLink = document.createElement("link");
  manifestLink.rel = "manifest";
  manifestLink.href = "digitlab.webmanifest";
  document.head.append(script, manifestLink);
}

const environmentError = checkEnvironment();
if (environmentError) {
  showStartupError(environmentError);
} else {
  replaceInvalidLocale();
  window.START_WORKER = startWorker;
  window.FIRST_WORKER = startWorker(); // Python is the slowest to load, so it starts first.
  loadPage();
}
