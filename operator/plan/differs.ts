/** Whether an object has to be applied. The API server adds defaults and rewrites values, which must not count. */
import { createHash } from "node:crypto";
import { parseQuantity } from "../api/quantity.js";
import { GROUP } from "../api/resource-kind.js";
import type { Applied, Child } from "./step.js";

/** Of all that was last applied. It shows a field that is no longer wanted, which a comparison cannot tell from a default. */
const APPLIED_HASH = `${GROUP}/applied`;
const QUANTITY_PARENTS = ["requests", "limits"];
const QUANTITY_FIELDS = ["sizeLimit", "divisor"];

/** What to apply, or nothing if `live` already says all that `wanted` says. */
export function changeTo<T extends Applied | Child>(wanted: T, live: T | undefined): T | undefined {
  const hash = createHash("sha256").update(JSON.stringify(wanted)).digest("hex").slice(0, 16);
  const annotations = { ...wanted.metadata.annotations, [APPLIED_HASH]: hash };
  const stamped = { ...wanted, metadata: { ...wanted.metadata, annotations } };
  return live && covers(live, stamped, "", "") ? undefined : stamped;
}

function covers(live: unknown, wanted: unknown, field: string, parent: string): boolean {
  // The items of a list of objects, and claim templates, come without these.
  if (wanted === undefined || (live === undefined && ["apiVersion", "kind"].includes(field))) return true;
  if (Array.isArray(wanted)) return coversList(Array.isArray(live) ? live : [], wanted, field);
  if (isRecord(wanted)) {
    const fields = isRecord(live) ? live : {};
    return Object.keys(wanted).every((name) => covers(fields[name], wanted[name], name, field));
  }
  // Most fields are left out when they hold false, zero or no text.
  if (live === undefined || live === null) return !wanted;
  if (live === wanted) return true;
  return (QUANTITY_PARENTS.includes(parent) || QUANTITY_FIELDS.includes(field)) && isSameQuantity(live, wanted);
}

/** Others may add to a list of objects, which is merged by key. A list of plain values is replaced whole. */
function coversList(live: readonly unknown[], wanted: readonly unknown[], field: string): boolean {
  if (wanted.every(isRecord)) return wanted.every((item) => live.some((other) => covers(other, item, "", field)));
  return live.length === wanted.length && wanted.every((item, at) => item === live[at]);
}

/** The API server rounds up to a thousandth. */
function isSameQuantity(live: unknown, wanted: unknown): boolean {
  try {
    return (
      Math.ceil(1000 * parseQuantity(String(live)) - 1e-6) === Math.ceil(1000 * parseQuantity(String(wanted)) - 1e-6)
    );
  } catch {
    // The API server will name the value that is no quantity.
    return false;
  }
}

function isRecord(value: unknown): value is Readonly<Record<string, unknown>> {
  return typeof value === "object" && value !== null;
}
