import { html, type TemplateResult } from "lit/html.js";
import { formatNumber } from "../lib/i18n/format.ts";

/** A scrollable region. It is focusable, so that it can be scrolled by keyboard. */
export function renderScrollArea(label: string, content: unknown, className = ""): TemplateResult {
  return html`<div
    class="scroll-area ${className}"
    tabindex="0"
    role="group"
    aria-label=${label}
  >${content}</div>`;
}

/** A scrollable table. Cells that are numbers are formatted in the current language. */
export function renderTable(
  label: string,
  headers: readonly string[],
  rows: readonly (readonly unknown[])[],
): TemplateResult {
  const renderCell = (cell: unknown) =>
    html`<td>${typeof cell === "number" ? formatNumber(cell) : cell}</td>`;
  return renderScrollArea(
    label,
    html`<table>
      <thead><tr>${headers.map((header) => html`<th scope="col">${header}</th>`)}</tr></thead>
      <tbody>${rows.map((row) => html`<tr>${row.map(renderCell)}</tr>`)}</tbody>
    </table>`,
  );
}
