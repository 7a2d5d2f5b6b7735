// Where a worker reads assets from: the network or, in the sandbox, bytes that the page has sent.
import { AssetDownloader } from "../lib/worker/downloads.ts";
import { IS_SANDBOXED } from "./environment.ts";

/** Assets that the page has sent and the worker has not read yet, by name. */
const receivedAssets = new Map<string, ArrayBuffer>();

export function addReceivedAssets(assets: Record<string, ArrayBuffer>): void {
  for (const [name, bytes] of Object.entries(assets)) receivedAssets.set(name, bytes);
}

class ReceivedAssetReader extends AssetDownloader {
  openStream(name: string): ReadableStream<Uint8Array<ArrayBuffer>> {
    const bytes = receivedAssets.get(name);
    const stream = bytes && new Response(bytes).body;
    if (!stream) throw new Error(`The page did not send the asset "${name}".`);
    receivedAssets.delete(name);
    return stream;
  }
}

export const AssetSource = IS_SANDBOXED ? ReceivedAssetReader : AssetDownloader;
