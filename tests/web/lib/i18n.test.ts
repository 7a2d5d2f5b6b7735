import assert from "node:assert/strict";
import { test } from "node:test";
import { computed } from "@preact/signals-core";
import { formatExactNumber, formatNumber, formatScore } from "../../../web/lib/i18n/format.ts";
import { setLanguage } from "../../../web/lib/i18n/language.ts";
import { createTranslator, formatError, interpolate } from "../../../web/lib/i18n/translate.ts";

test("numbers are formatted in the current language", () => {
  setLanguage("en");
  assert.deepEqual(
    [12345, -0, 0.123456, 4.65e-7, 2.5e13].map((value) => formatNumber(value)),
    ["12,345", "0", "0.123", "4.65×10⁻⁷", "2.5×10¹³"],
  );
  assert.deepEqual([formatScore(3, 4), formatScore(9, 10)], ["3/4", "90.0% (9/10)"]);
  setLanguage("vi");
  assert.deepEqual([formatNumber(12345), formatExactNumber(1234.5678)], ["12.345", "1234,5678"]);
});

test("placeholders are filled in, except inside TeX", () => {
  setLanguage("en");
  const template = "{count} {count|layer|layers}, $w_{count}$";
  assert.equal(interpolate(template, { count: 1 }), "1 layer, $w_{count}$");
  assert.equal(interpolate(template, { count: 2000 }), "2,000 layers, $w_{count}$");
});

test("a translation follows the language", () => {
  const t = createTranslator({
    en: { greeting: "Hello" },
    vi: { greeting: "Xin chào", "error.example": "Lỗi ở dòng {line}." } as { greeting: string },
  });
  const error = { code: "example", values: { line: 3 }, message: "Error in line 3." };
  const texts = computed(() => [t("greeting"), formatError(error)]);
  setLanguage("en");
  assert.deepEqual(texts.value, ["Hello", "Error in line 3."]);
  setLanguage("vi");
  assert.deepEqual(texts.value, ["Xin chào", "Lỗi ở dòng 3."]);
});
