import { KIB } from "../../base/units.js";
import { allocate, bytes, f64, release, u32, u8, type Address } from "../../kernels/heap.js";
import { segmentKernels } from "../../kernels/segment.js";
import type { IndexedField } from "../../mapping/parsed-document.js";
import type { PlainObject, PlainRoot, PlainTarget } from "../../mapping/plain-document.js";
import type { FieldBuffer } from "./field-buffer.js";

// The layouts and numbers of `assembly/plain-scanner.ts`.
const KEYS_BYTES = 16 + 4 * 512;
const [ROOT, REQUIRED_VALUES] = [0, 2];
const KEY_BYTES = 48;
const [OBJECT, LEAF] = [1, 2];
const TARGET_BYTES = 48;
const [STRING_RULE, INVERTER, IS_REQUIRED] = [6, 8, 10];
const RULES = [undefined, "keyword", "text", "ip", "date", "integer", "float", "double", "boolean"];

const MAX_SOURCE_BYTES = 64 * KIB;
const ROOM_BYTES = 2 * MAX_SOURCE_BYTES;
const MAX_KEYS = 4096;
const MAX_NAME_BYTES = 256;

// One for the thread: a document is scanned and indexed without a pause. A name may be compared past the source's end.
const SOURCE = allocate(MAX_SOURCE_BYTES + MAX_NAME_BYTES);
const ROOM = allocate(ROOM_BYTES);

/**
 * Indexes plain documents into one buffer, in a kernel: those whose keys are all mapped, and whose values are ASCII
 * strings, short numbers and booleans of the commonest types. It takes no document that `DocumentParser` would refuse or
 * read differently. It learns keys from the documents that it could not take.
 */
export class PlainScanner {
  readonly #allocations: Address[] = [];
  readonly #keys = this.#zeroed(KEYS_BYTES);
  readonly #objects = new Map<Address, PlainObject>();
  /** By target. */
  readonly #fields = new Map<Address, IndexedField>();
  #keyCount = 0;

  constructor(
    readonly root: PlainRoot,
    private readonly bufferOf: (field: IndexedField) => FieldBuffer,
  ) {
    const key = (u32[(this.#keys >> 2) + ROOT] = this.#zeroed(KEY_BYTES));
    u32[(this.#keys >> 2) + REQUIRED_VALUES] = Number(root.hasRequiredField);
    this.#objects.set(key, root);
  }

  /** Whether the document is plain. If so, `index` must come before the thread's next scan. */
  scan(source: Uint8Array): boolean {
    const { length } = source;
    if (length > MAX_SOURCE_BYTES) return false;
    u8.set(source, SOURCE);
    if (segmentKernels.plainScan(this.#keys, SOURCE, length, ROOM, ROOM_BYTES)) return true;
    for (let unknown; this.#keyCount < MAX_KEYS && (unknown = segmentKernels.plainNextUnknown() >> 2);) {
      if (u32[unknown + 2] < MAX_NAME_BYTES) this.#learn(u32[unknown], u32[unknown + 1], u32[unknown + 2]);
    }
    return false;
  }

  index(doc: number): void {
    for (let entry = ROOM; (entry = segmentKernels.plainIndex(entry, doc));) {
      const target = u32[entry >> 2];
      const { inverter, values } = this.bufferOf(this.#fields.get(target)!);
      u32.set([inverter, values.handle], (target >> 2) + INVERTER);
    }
  }

  release(): void {
    this.#allocations.splice(0).forEach(release);
  }

  #learn(parent: Address, name: Address, length: number): void {
    this.#keyCount++;
    const key = this.#zeroed(KEY_BYTES + length + 1);
    if (!segmentKernels.plainAddKey(this.#keys, key, parent, name, length)) return;
    const member = this.#objects.get(parent)!.member(bytes.toString("latin1", name, name + length));
    if (Array.isArray(member)) {
      const targets = this.#zeroed(member.length * TARGET_BYTES);
      member.forEach((target, i) => this.#describe(target, targets + i * TARGET_BYTES));
      u32.set([LEAF, parent, targets, targets + member.length * TARGET_BYTES], key >> 2);
    } else if (member) {
      u32[key >> 2] = OBJECT;
      this.#objects.set(key, member);
    }
  }

  #describe({ field, rules, isRequired }: PlainTarget, target: Address): void {
    f64.set([rules.min ?? -Infinity, rules.max ?? Infinity, rules.longest ?? rules.positionGap ?? 0], target >> 3);
    u32.set([RULES.indexOf(rules.strings), RULES.indexOf(rules.literals)], (target >> 2) + STRING_RULE);
    u32[(target >> 2) + IS_REQUIRED] = Number(isRequired);
    this.#fields.set(target, field);
  }

  #zeroed(size: number): Address {
    const address = allocate(size);
    this.#allocations.push(address);
    u8.fill(0, address, address + size);
    return address;
  }
}
