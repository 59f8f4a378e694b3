import type { Sizes } from "../api/types";

export interface Savings {
  /** What the store would hold without the two savings. */
  total: number;
  /** The part of the total that no object, upload or recent delete explains. */
  other: number;
  deduplication: number;
  compression: number;
}

/** The total, less both savings, is always the stored size. */
export function savings(sizes: Sizes): Savings {
  const known = sizes.logicalBytes + sizes.uploadBytes + sizes.deletedBytes;
  const total = Math.max(known, sizes.uncompressedBytes);
  return {
    total,
    other: total - known,
    deduplication: total - sizes.uncompressedBytes,
    compression: sizes.uncompressedBytes - sizes.storedBytes,
  };
}
