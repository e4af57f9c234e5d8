import { parseJson, stringifyJson, type JsonObject } from "../../base/json.js";
import type { StoredDocument } from "../../engine/segment/segment.js";
import { NESTED_PATH_FIELD } from "../../mapping/parsed-document.js";
import { filterSource } from "../../mapping/source/source-filter.js";
import type { DocAddress, ShardReader } from "../shard-reader.js";
import { ColumnValues } from "./column-values.js";
import { valuesAt } from "./source-values.js";

/** Where a nested document lies in its root, as a hit's `_nested` shows it. */
export interface NestedIdentity extends JsonObject {
  readonly field: string;
  readonly offset: number;
  readonly _nested?: NestedIdentity;
}

/** A hit's document. Its source is parsed only if something asks for values from it. */
export class FetchedDocument {
  #parsed: JsonObject | undefined;
  #whole: JsonObject | undefined;

  /** `source` is what the mapping lets be shown: of a nested document, its own object at `nestedPath`. */
  constructor(
    readonly address: DocAddress,
    readonly stored: StoredDocument,
    readonly source: Uint8Array,
    readonly nestedPath?: string,
    readonly nested?: NestedIdentity,
  ) {}

  get parsed(): JsonObject {
    return (this.#parsed ??= parseJson(this.source) as JsonObject);
  }

  /** Like `parsed`, with what the mapping hides from `_source`. A stored field shows even so. */
  get whole(): JsonObject {
    return (this.#whole ??= objectAt(parseJson(this.stored.source) as JsonObject, this.nested));
  }
}

function objectAt(root: JsonObject, nested: NestedIdentity | undefined): JsonObject {
  let object = root;
  for (let level = nested; level; level = level._nested) {
    object = (valuesAt(object, level.field).filter((item) => item !== null)[level.offset] ?? {}) as JsonObject;
  }
  return object;
}

const decoder = new TextDecoder();

export class DocumentReader {
  #nestedPaths: ColumnValues | undefined;

  constructor(private readonly reader: ShardReader) {}

  read(address: DocAddress): FetchedDocument {
    const { segment } = this.reader.segments[address.segment];
    const roots = segment.roots();
    let root = address.doc;
    while (roots && (roots[root >> 3] & (1 << (root & 7))) === 0) root++;
    const stored = segment.document(root);
    const source = filterSource(stored.source, this.reader.mapping.source);
    const document = new FetchedDocument(address, stored, source);
    return root === address.doc ? document : this.#narrow(document, segment.firstNested(root));
  }

  /** Nested documents come just before their parent, so siblings lie between it and the previous one of its level. */
  #narrow({ address, stored, parsed }: FetchedDocument, first: number): FetchedDocument {
    const nestedPath = this.#pathOf(address.segment, address.doc);
    let nested: NestedIdentity | undefined;
    for (let doc = address.doc, path = nestedPath; path !== undefined;) {
      const parentPath = this.reader.mapping.object(path)?.nestedPath;
      let offset = 0;
      for (let before = doc - 1; before >= first; before--) {
        const other = this.#pathOf(address.segment, before);
        if (other === parentPath) break;
        if (other === path) offset++;
      }
      nested = { field: parentPath === undefined ? path : path.slice(parentPath.length + 1), offset, _nested: nested };
      while (this.#pathOf(address.segment, doc) !== parentPath) doc++;
      path = parentPath;
    }
    return new FetchedDocument(
      address,
      stored,
      Buffer.from(stringifyJson(objectAt(parsed, nested))),
      nestedPath,
      nested,
    );
  }

  #pathOf(segment: number, doc: number): string | undefined {
    this.#nestedPaths ??= new ColumnValues(this.reader, NESTED_PATH_FIELD.path);
    const term = this.#nestedPaths.terms({ segment, doc }).at(0);
    return term && decoder.decode(term);
  }
}
