// The theme's colours for canvases, which cannot refer to CSS custom properties.

export const darkSchemeQuery = matchMedia("(prefers-color-scheme: dark)");
const colorCache = new Map<string, string>();
darkSchemeQuery.addEventListener("change", () => colorCache.clear());

/** Returns the value of the custom property `--<name>`, a hexadecimal colour. */
export function getThemeColor(name: string): string {
  const color =
    colorCache.get(name) ||
    getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
  colorCache.set(name, color);
  return color;
}

/** Returns the red, green and blue of `--<name>`, each from 0 to 255. */
export function getThemeRgb(name: string): number[] {
  const digits = getThemeColor(name).slice(1);
  const sixDigits = digits.length === 3 ? digits.replace(/./g, "$&$&") : digits;
  return [0, 2, 4].map((start) => Number.parseInt(sixDigits.slice(start, start + 2), 16));
}
