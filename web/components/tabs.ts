// The ARIA tabs pattern. A tab and its panel are linked by the ids `<group>-<name>[-tab]`.
import { html, type TemplateResult } from "lit/html.js";

export interface TabListOptions<Name extends string> {
  group: string;
  label: string;
  names: readonly Name[];
  selectedName: Name;
  getTabLabel: (name: Name) => string;
  onSelect: (name: Name) => unknown;
}

export function renderTabList<Name extends string>({
  group,
  label,
  names,
  selectedName,
  getTabLabel,
  onSelect,
}: TabListOptions<Name>): TemplateResult {
  function handleKeyDown(event: KeyboardEvent): void {
    const index = names.indexOf(selectedName);
    const nextIndex = { ArrowRight: index + 1, ArrowLeft: index - 1, Home: 0, End: -1 }[event.key];
    if (nextIndex === undefined) return;
    event.preventDefault();
    const name = names[(nextIndex + names.length) % names.length];
    onSelect(name);
    document.getElementById(`${group}-${name}-tab`)?.focus();
  }
  const renderTab = (name: Name) =>
    html`<button
      type="button"
      role="tab"
      id="${group}-${name}-tab"
      aria-controls="${group}-${name}"
      aria-selected=${name === selectedName}
      tabindex=${name === selectedName ? 0 : -1}
      @click=${() => onSelect(name)}
    >${getTabLabel(name)}</button>`;
  return html`
    <div class="tabs ${group}" role="tablist" aria-label=${label} @keydown=${handleKeyDown}>
      ${names.map(renderTab)}
    </div>`;
}

export function renderTabPanel(
  group: string,
  name: string,
  isSelected: boolean,
  content: unknown,
): TemplateResult {
  return html`<div
    class="stack"
    role="tabpanel"
    id="${group}-${name}"
    aria-labelledby="${group}-${name}-tab"
    ?hidden=${!isSelected}
  >${content}</div>`;
}
