import {
  asBuffer,
  hasEscape,
  QUOTE,
  sameBytes,
  skipSeparator,
  skipSpace,
  skipString,
  skipValue,
  stringAt,
} from "./json-bytes.js";

/** Where one `"key": value` of an object lies. */
export interface Member {
  readonly keyAt: number;
  readonly keyEnd: number;
  readonly valueAt: number;
  readonly end: number;
}

// Up to this many keys, comparing bytes with each beats making strings for a Map.
const LINEAR_SEARCH_KEYS = 8;

/** The members of the well-formed object that opens at `at`, to be found by a key that lies in other bytes. */
export class Members {
  readonly list: Member[] = [];
  #comparableAsBytes = true;
  #byName: Map<string, number> | undefined;

  constructor(
    readonly bytes: Uint8Array,
    at: number,
  ) {
    for (at = skipSpace(bytes, at + 1); bytes[at] === QUOTE;) {
      const keyEnd = skipString(bytes, at);
      const valueAt = skipSeparator(bytes, keyEnd);
      const end = skipValue(bytes, valueAt);
      this.list.push({ keyAt: at, keyEnd, valueAt, end });
      if (this.list.length > LINEAR_SEARCH_KEYS || hasEscape(bytes, at, keyEnd)) this.#comparableAsBytes = false;
      at = skipSeparator(bytes, end);
    }
  }

  /** The place in `list` of the member with this key, however either is escaped, or -1. */
  indexOf(other: Uint8Array, keyAt: number, keyEnd: number): number {
    if (!this.#comparableAsBytes || hasEscape(other, keyAt, keyEnd)) {
      const buffer = asBuffer(this.bytes);
      this.#byName ??= new Map(this.list.map((member, i) => [stringAt(buffer, member.keyAt, member.keyEnd), i]));
      return this.#byName.get(stringAt(asBuffer(other), keyAt, keyEnd)) ?? -1;
    }
    const length = keyEnd - keyAt;
    for (let i = this.list.length - 1; i >= 0; i--) {
      const member = this.list[i];
      if (member.keyEnd - member.keyAt === length && sameBytes(this.bytes, member.keyAt, other, keyAt, length))
        return i;
    }
    return -1;
  }
}
