// Converts data sets and drawings to and from their stored records, whose keys must not change.
import type { StoredRecord } from "../../../lib/storage/index.ts";
import type { StoredImage } from "../../../lib/storage/schemas/common.ts";
import type { StoredDataset } from "../../../lib/storage/schemas/data.ts";
import type { StoredDigit } from "../../../lib/storage/schemas/digit.ts";
import type {
  ByteImage,
  DatasetPreview,
  ExtractedExample,
  SplitCounts,
} from "../../../lib/worker/api.generated.ts";

/** The arguments with which `data_loader.read` reproduces a data set. */
export interface DatasetSource {
  /** Empty for a data set that was made from drawings. */
  files: string[];
  labelColumn: string;
  prepare: string;
}

export interface DatasetInfo {
  id: string;
  name: string;
  source: DatasetSource;
  /** The width and height of each image, in pixels. */
  side: number;
  classCount: number;
  counts: SplitCounts;
}

export interface Drawing {
  label: string;
  image: ByteImage;
  /** The whole photo, if it was labelled under a network that classifies whole images. */
  photo: ByteImage | undefined;
  /** All strokes that were on the canvas. A drawing from a photo has none. */
  strokes: number[][] | undefined;
  /** The labelled symbol, or `undefined` if the label is for all the strokes. */
  symbolIndex: number | undefined;
  isCorrection: boolean;
}

export interface SavedDrawing extends Drawing {
  id: string;
  revision: number;
}

function serializeImage({ width, height, pixels, signed }: ByteImage): StoredImage {
  return { width, height, pixels, signed };
}

function serializeCounts({ training, validation, test }: SplitCounts): number[] {
  return [training, validation, test];
}

export function serializeDataset(source: DatasetSource, preview: DatasetPreview): StoredDataset {
  return {
    files: source.files,
    labelColumn: source.labelColumn,
    prepare: source.prepare,
    preview: {
      side: preview.side,
      sizes: serializeCounts(preview.counts),
      classes: preview.classes.map(({ name, counts, examples }) => ({
        name,
        counts: serializeCounts(counts),
        examples: examples.map(serializeImage),
      })),
    },
  };
}

export function deserializeDataset({ id, name, data }: StoredRecord<"data">): DatasetInfo {
  const [training, validation, test] = data.preview.sizes;
  return {
    id,
    name,
    source: {
      files: data.files,
      labelColumn: data.labelColumn ?? "",
      prepare: data.prepare ?? "keep",
    },
    side: data.preview.side,
    classCount: data.preview.classes.length,
    counts: { training, validation, test },
  };
}

export function serializeDrawing(
  example: ExtractedExample,
  strokes: readonly (readonly number[])[] | undefined,
  isCorrection: boolean,
): StoredDigit {
  return {
    label: example.label,
    image: serializeImage(example.image),
    photo: example.photo && serializeImage(example.photo),
    strokes: strokes?.map((stroke) => [...stroke]),
    part: example.symbol_index,
    parts: example.symbol_count,
    corrects: isCorrection,
  };
}

export function deserializeDrawing(data: StoredDigit): Drawing {
  return {
    label: String(data.label),
    image: data.image,
    photo: data.photo ?? undefined,
    strokes: data.strokes ?? undefined,
    symbolIndex: data.part ?? undefined,
    isCorrection: data.corrects ?? false,
  };
}
