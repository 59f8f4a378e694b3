import type { Sizes } from "../api/types";

export interface Savings {
  /** What the store would hold without the three savings. */
  total: number;
  /** The part of the total that no object, upload or recent delete explains. */
  other: number;
  deduplication: number;
  deltas: number;
  compression: number;
}

/** The total, less the savings, is always the stored size. */
export function savings(sizes: Sizes): Savings {
  const known = sizes.logicalBytes + sizes.uploadBytes + sizes.deletedBytes;
  const total = Math.max(known, sizes.uncompressedBytes);
  // Once a parent is collected, what was copied from it is stored only once and saves nothing.
  const deltas = Math.max(0, Math.min(sizes.copiedBytes, total - sizes.uncompressedBytes));
  return {
    total,
    other: total - known,
    deduplication: total - sizes.uncompressedBytes - deltas,
    deltas,
    compression: sizes.uncompressedBytes - sizes.storedBytes,
  };
}
