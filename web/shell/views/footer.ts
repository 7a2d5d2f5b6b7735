import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton } from "../../components/buttons.ts";
import { formatEvictionRisk, renderBackupButton } from "../../features/training/views/backup.ts";
import {
  cacheFullMnist,
  isCachingMnist,
  uncachedMnistBytes,
} from "../../lib/offline/mnist_cache.ts";
import { installError, isOfflineReady } from "../../lib/offline/registration.ts";
import { hasUserWork } from "../../lib/storage/index.ts";
import { evictionRisk } from "../../lib/storage/persistence.ts";
import { simdFailure } from "../../lib/worker/main_worker.ts";
import { t } from "../messages/index.ts";

function renderSimdWarning(): TemplateResult | typeof nothing {
  if (!simdFailure.value) return nothing;
  return html`<span
    class="chip warning"
    data-testid="simd-warning"
    title=${simdFailure.value}
  >${t("simd_unavailable")}</span>`;
}

function renderOfflineStatus(): TemplateResult | string {
  const error = installError.value;
  if (!isOfflineReady.value) return error ? t(`offline.failed_${error}`) : "";
  if (error === "quota") return t("offline.update_quota");
  if (!uncachedMnistBytes.value) return t("offline.complete");
  const label = isCachingMnist.value
    ? t("offline.caching")
    : t("offline.cache_mnist", { size: Math.round(uncachedMnistBytes.value / 1e6) });
  const cacheButton = renderButton(label, cacheFullMnist, {
    testId: "cache-mnist",
    className: "link",
    disabled: isCachingMnist.value,
  });
  return html`${t("offline.partial", { count: SITE.bundled })} ${cacheButton}`;
}

function renderEvictionNote(): TemplateResult | typeof nothing {
  const risk = evictionRisk.value;
  if (!risk || !hasUserWork.value) return nothing;
  return html`
    <span data-testid="eviction">
      ${formatEvictionRisk(risk)} ${renderBackupButton("footer-backup", "link")}
    </span>`;
}

export function renderFooter(): TemplateResult {
  return html`
    <footer>
      <span>${t("footer.credit")} <a href="licences.txt">${t("footer.licences")}</a></span>
      ${renderSimdWarning()}
      <span data-testid="offline" data-ready=${isOfflineReady.value}>
        ${t("footer.privacy")} ${renderOfflineStatus()}
      </span>
      ${renderEvictionNote()}
    </footer>`;
}
