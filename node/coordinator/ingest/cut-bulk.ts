import { validationError } from "../../base/errors.js";
import { KIB } from "../../base/units.js";
import type { BulkDefaults } from "../documents/action-line.js";
import { BulkReader } from "../documents/bulk-reader.js";
import { tooManyActions, type WriteLimits } from "../documents/write-limits.js";

/** Pipelines get a bulk in parts of about this size, so that it can use several workers and holds none for long. */
export const PART_BYTES = 64 * KIB;

export interface CutRequest {
  readonly body: Uint8Array;
  readonly defaults: BulkDefaults;
  readonly limits: WriteLimits;
}

export interface BulkPart {
  readonly start: number;
  readonly end: number;
  /** Of the indices that its documents are sent to. */
  readonly names: ReadonlySet<string>;
}

export interface CutBulk {
  /** It is handed back. */
  readonly body: Uint8Array;
  readonly parts: readonly BulkPart[];
}

/** Throws for what fails a whole bulk, before any pipeline has run. */
export function cutBulk({ body, defaults, limits }: CutRequest): CutBulk {
  const reader = new BulkReader(body, defaults);
  const parts = [{ start: 0, end: 0, names: new Set<string>() }];
  for (let count = 0, action; (action = reader.action()); count++) {
    if (!action.index) throw validationError("index is missing");
    if (count === limits.maxBulkActions) throw tooManyActions(limits);
    reader.document(action);
    const { start, end } = parts.at(-1)!;
    if (end - start >= PART_BYTES) parts.push({ start: end, end, names: new Set() });
    parts.at(-1)!.end = reader.offset;
    parts.at(-1)!.names.add(action.index);
  }
  return { body, parts };
}
