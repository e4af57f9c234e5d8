import type { MappingNode, ObjectNode } from "../mapping-tree.js";
import type { JsonScanner } from "./json-scanner.js";

/** A field name as documents spell it in one object, and where it leads. */
export class Key {
  /** The key that came next the last time, which is very likely to come next again. */
  next: Key | undefined = undefined;
  /** The last of its table's `visits` that had it, to catch a duplicate. */
  visit = 0;
  /** The table for an object that it leads to. */
  inner: KeyTable | undefined = undefined;

  constructor(
    readonly name: string,
    /** With its quotes, and no more escapes than JSON needs. */
    readonly spelling: Uint8Array,
    /** Nothing if the name is not mapped, or if more than plain objects lie on its way. */
    readonly node: MappingNode | undefined,
    /** Whether its table keeps it. If not, the same name gives a new key each time. */
    readonly kept: boolean,
  ) {}
}

/** How many more unmapped names a mapping's tables may keep. Documents can bring any number of them. */
export interface KeyBudget {
  remaining: number;
}

const MAX_UNMAPPED_KEY_BYTES = 256;
const MAX_KEYS_PER_HASH = 8;
const encoder = new TextEncoder();

/** Finds the keys of one object by their bytes. */
export class KeyTable {
  /** Stands before an object's first key. */
  readonly start = new Key("", new Uint8Array(0), undefined, true);
  /** The number of JSON objects that have been read with this table. */
  visits = 0;
  readonly #byHash = new Map<number, Key[]>();

  /** Where `object` has no subobjects, the keys of a JSON object within it continue a dotted `prefix`. */
  constructor(
    readonly object: ObjectNode,
    readonly budget: KeyBudget,
    readonly prefix = "",
  ) {}

  /** Steps over the field name at hand, which follows `previous`. */
  read(scanner: JsonScanner, previous: Key): Key {
    const expected = previous.next;
    scanner.peek();
    if (expected !== undefined && scanner.skip(expected.spelling)) return expected;
    const key = this.#find(scanner);
    if (key.kept) previous.next = key;
    return key;
  }

  #find(scanner: JsonScanner): Key {
    const respelled = scanner.name() ? undefined : spell(scanner.text());
    const bytes = respelled ?? scanner.bytes;
    const start = respelled ? 0 : scanner.start;
    const end = respelled ? respelled.length : scanner.position;
    let hash = 0;
    for (let i = start; i < end; i++) hash = (Math.imul(hash, 31) + bytes[i]) & 0x3fff_ffff;
    const candidates = this.#byHash.get(hash) ?? [];
    for (const key of candidates) if (isSpelled(key, bytes, start, end)) return key;

    const text = scanner.text();
    const found = resolveKey(this.object, this.prefix + text);
    const node = found?.kind === "leaf" && found.unsettled ? undefined : found;
    const hasRoom = node !== undefined || (end - start <= MAX_UNMAPPED_KEY_BYTES && this.budget.remaining-- > 0);
    const key = new Key(this.prefix + text, spell(text), node, hasRoom && candidates.length < MAX_KEYS_PER_HASH);
    if (key.kept) this.#byHash.set(hash, [...candidates, key]);
    return key;
  }
}

/** The node of a name, unless it is unmapped or more than plain objects lie on its way. */
export function resolveKey(object: ObjectNode, name: string): MappingNode | undefined {
  if (!object.subobjects || object.children.has(name)) return object.children.get(name);
  const [head, ...rest] = name.split(".");
  let node = object.children.get(head);
  for (const [i, part] of rest.entries()) {
    if (node?.kind !== "object" || node.nested || !node.enabled || !node.subobjects) return undefined;
    const label = node.children.get(rest.slice(i).join("."));
    if (label) return label;
    node = node.children.get(part);
  }
  return node;
}

function spell(name: string): Uint8Array {
  return encoder.encode(JSON.stringify(name));
}

function isSpelled({ spelling }: Key, bytes: Uint8Array, start: number, end: number): boolean {
  if (spelling.length !== end - start) return false;
  for (let i = start; i < end; i++) if (bytes[i] !== spelling[i - start]) return false;
  return true;
}
