/**
 * Copies `text` and returns whether that worked. The Clipboard API needs a secure context, so over
 * plain HTTP the contents of `fallbackField` are selected and copied instead.
 */
export async function copyText(
  text: string,
  fallbackField: HTMLInputElement | HTMLTextAreaElement,
): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    fallbackField.select();
    return document.execCommand("copy");
  }
}
