// The Photo view: opening an image, and the result of each step of reading it.
import { live } from "lit/directives/live.js";
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton, renderFileButton } from "../../../components/buttons.ts";
import { renderError, renderProgress } from "../../../components/feedback.ts";
import { renderCaptionedImage, renderImage } from "../../../components/image.ts";
import { getEventValue } from "../../../components/inputs.ts";
import { scrollIntoView } from "../../../components/scroll_into_view.ts";
import { tCommon } from "../../../lib/i18n/translate.ts";
import { t } from "../messages/index.ts";
import { inputSource, showInput } from "../state/canvas.ts";
import { type CorrectedReading, splitIntoRows } from "../state/corrections.ts";
import {
  isPhotoLoading,
  openPhoto,
  openPhotos,
  openSamplePhoto,
  type Photo,
  photo,
  photoError,
  photoFiles,
  rotatePhoto,
  samplePhotoQuery,
} from "../state/photo.ts";
import {
  copyPhotoText,
  copyStatus,
  discardPhotoTextEdits,
  editPhotoText,
  isPhotoTextEdited,
  photoText,
} from "../state/photo_text.ts";
import { reading, readingError } from "../state/reading.ts";
import { formatAsCells, hasUnequalRows } from "../state/spreadsheet.ts";
import { renderSymbolBoxes, renderSymbolButton } from "./symbols.ts";

const TEXT_FIELD_ID = "photo-text";
const MAX_TEXT_FIELD_ROW_COUNT = 12;
/** A fraction of the photo's width. */
const BOX_MARGIN = 0.005;

function copySelectionAsCells(event: ClipboardEvent): void {
  if (!(event.target instanceof HTMLTextAreaElement)) return;
  const { value, selectionStart, selectionEnd } = event.target;
  const cells = formatAsCells(value.slice(selectionStart, selectionEnd));
  event.clipboardData?.setData("text/plain", cells);
  event.preventDefault();
}

async function handleCopyClick(): Promise<void> {
  const textField = document.getElementById(TEXT_FIELD_ID);
  if (textField instanceof HTMLTextAreaElement) await copyPhotoText(textField);
}

function renderTextEditor(rowCount: number): TemplateResult {
  const discardButton = renderButton(t("photo.discard_edits"), discardPhotoTextEdits, {
    testId: "photo-as-read",
  });
  return html`
    <label class="field">
      <span>${t("photo.text")}</span>
      <textarea
        id=${TEXT_FIELD_ID}
        data-testid="photo-text"
        spellcheck="false"
        rows=${Math.min(rowCount, MAX_TEXT_FIELD_ROW_COUNT)}
        .value=${live(photoText.value)}
        @input=${(event: Event) => editPhotoText(getEventValue(event))}
        @copy=${copySelectionAsCells}
      ></textarea>
    </label>
    <div class="row">
      ${renderButton(t("photo.copy"), handleCopyClick, { testId: "copy" })}
      ${isPhotoTextEdited.value ? discardButton : nothing}
      <span class="note" role="status">
        ${copyStatus.value ? tCommon(copyStatus.value) : t("photo.copy_hint")}
        ${hasUnequalRows(photoText.value) ? t("photo.unequal_rows") : nothing}
      </span>
    </div>`;
}

function renderStepImages(result: CorrectedReading, bitmap: ImageBitmap): TemplateResult {
  return html`
    <div class="gallery thirds steps">
      ${renderCaptionedImage(bitmap, t("photo.original"), t("photo.original"))}
      <figure>
        ${renderImage(result.foreground, t("photo.preprocess"))}
        <figcaption>${t("photo.preprocess")}</figcaption>
      </figure>
      <figure>
        <div class="segmented-image">
          ${renderImage(result.foreground, t("photo.segment"))}
          ${renderSymbolBoxes(result, bitmap, BOX_MARGIN * bitmap.width)}
        </div>
        <figcaption>${t("photo.segment")}</figcaption>
      </figure>
    </div>`;
}

function formatSummary({ symbols }: CorrectedReading): string {
  if (!symbols.length) return t("photo.no_symbols");
  const doubtfulCount = symbols.filter((symbol) => symbol.doubtful).length;
  return t("photo.summary", { count: symbols.length, doubtful: doubtfulCount });
}

function renderReading(result: CorrectedReading, { id, bitmap }: Photo): TemplateResult {
  const hasSymbols = result.symbols.length > 0;
  const buttonRows = splitIntoRows(result.symbols.map(renderSymbolButton), result.row_lengths);
  const editor = html`<div class="stack" ${scrollIntoView(id)}>
    ${renderTextEditor(buttonRows.length)}
  </div>`;
  return html`
    ${hasSymbols ? editor : nothing}
    ${renderStepImages(result, bitmap)}
    <h2>${t("photo.classify")}</h2>
    <p class="note" role="status" data-testid="photo-summary" ${scrollIntoView(!hasSymbols && id)}>
      ${formatSummary(result)} ${result.left_out.length ? t("symbol.left_out") : nothing}
    </p>
    ${buttonRows.map((buttons) => html`<div class="row compact">${buttons}</div>`)}`;
}

function renderSamplePreview(): TemplateResult {
  return html`<button type="button" class="sample-photo" @click=${openSamplePhoto}>
    ${renderImage(samplePhotoQuery.value.data, t("photo.sample"))}
  </button>`;
}

function renderResult(isVisible: boolean): TemplateResult | typeof nothing {
  if (isPhotoLoading.value) return renderProgress(t("photo.loading"));
  if (!isVisible) return nothing;
  if (!photo.value) return renderSamplePreview();
  if (inputSource.value !== "photo") {
    const reopenButton = renderButton(t("photo.reopen"), () => showInput("photo"));
    return html`<div class="row">${reopenButton}</div>`;
  }
  if (reading.value) return renderReading(reading.value, photo.value);
  return readingError.value ? nothing : renderProgress(t("photo.loading"));
}

function renderDropzone(): TemplateResult {
  const hasPhoto = photo.value !== undefined;
  const fileOptions = { accept: "image/*", testId: "photo-input", multiple: true };
  const cameraOptions = { accept: "image/*", usesCamera: true, className: "touch-only" };
  const sampleOptions = { testId: "photo-sample", className: hasPhoto ? "" : "primary" };
  const rotateOptions = { testId: "photo-turn", allowsRepeat: true, disabled: !hasPhoto };
  return html`
    <div class="dropzone">
      <p>${t("photo.instructions")}</p>
      <div class="row">
        ${renderFileButton(t("photo.choose"), openPhotos, fileOptions)}
        ${renderFileButton(t("photo.camera"), openPhotos, cameraOptions)}
        ${renderButton(t("photo.sample"), openSamplePhoto, sampleOptions)}
        ${renderButton(t("photo.rotate"), rotatePhoto, rotateOptions)}
      </div>
      <p class="note">${t("photo.limits")}</p>
    </div>`;
}

function renderPhotoFileButton(file: File): TemplateResult {
  const className = file === photo.value?.source ? "small primary" : "small";
  return renderButton(file.name, () => openPhoto(file), { testId: "photo-file", className });
}

/** While it is not visible, the view requests nothing from Python. */
export function renderPhotoView(isVisible: boolean): TemplateResult {
  const fileButtons = photoFiles.value.map(renderPhotoFileButton);
  return html`
    ${renderDropzone()}
    ${fileButtons.length > 1 ? html`<div class="row compact">${fileButtons}</div>` : nothing}
    ${renderError(photoError.value)}
    ${renderResult(isVisible)}`;
}
