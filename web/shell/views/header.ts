import { html, nothing, type TemplateResult } from "lit/html.js";
import {
  LANGUAGE_NAMES,
  LANGUAGES,
  type Language,
  language,
  setLanguage,
} from "../../lib/i18n/language.ts";
import { currentView, getHref, VIEWS, type View } from "../../lib/router.ts";
import { t } from "../messages/index.ts";

function renderViewLink(view: View): TemplateResult {
  return html`<a
    id="nav-${view}"
    href=${getHref(view)}
    aria-current=${view === currentView.value ? "page" : nothing}
  >${t(`view.${view}`)}</a>`;
}

function renderLanguageButton(code: Language): TemplateResult {
  return html`<button
    type="button"
    lang=${code}
    aria-pressed=${code === language.value}
    @click=${() => setLanguage(code)}
  >${LANGUAGE_NAMES[code]}</button>`;
}

export function renderHeader(): TemplateResult {
  return html`
    <header>
      <h1>digit<b>lab</b></h1>
      <nav aria-label=${t("view.navigation")}>${VIEWS.map(renderViewLink)}</nav>
      <p class="tagline">${t("tagline")}</p>
      <div class="segmented-control" role="group" aria-label=${t("language")}>
        ${LANGUAGES.map(renderLanguageButton)}
      </div>
    </header>`;
}
