import { LRUCache } from "lru-cache";
import type { Disk } from "../../base/disk.js";
import { scratch, u8, withScratch, type Address } from "../../kernels/heap.js";
import { segmentKernels } from "../../kernels/segment.js";
import { KEY_SEPARATOR } from "../../mapping/parsed-document.js";
import { ColumnReader } from "./column-reader.js";
import type { FieldContents } from "./contents.js";
import { derived, forgetDerived } from "./derived-cache.js";
import { DictionaryReader } from "./dictionary-reader.js";
import { hashId, IdReader } from "./id-index.js";
import { KeyedView } from "./keyed-view.js";
import { PagedFile } from "./paged-file.js";
import {
  SEQ_NO_FIELD,
  WINDOW_BYTES,
  WINDOW_DOCS,
  type Column,
  type Segment,
  type StoredDocument,
  type TermDictionary,
} from "./segment.js";
import { StoredReader } from "./stored-reader.js";

const MAX_KEYED_VIEWS = 64;

export function openSegment(disk: Pick<Disk, "open">, path: string): Segment {
  const file = disk.open(path);
  try {
    return new SegmentReader(new PagedFile(file, path), file.size);
  } catch (error) {
    file.close();
    throw error;
  }
}

/** For the code that writes segments, which needs more of one than searches do. */
export function readerOf(segment: Segment): SegmentReader {
  if (!(segment instanceof SegmentReader)) throw new Error(`[${segment.path}] was not opened from a file`);
  return segment;
}

/** Opening reads only the table of contents; each field's headers are read when it is first asked for. */
export class SegmentReader implements Segment {
  readonly path: string;
  readonly docCount: number;
  readonly rootCount: number;
  readonly windowCount: number;
  readonly fields: ReadonlyMap<string, FieldContents>;
  readonly stored: StoredReader;
  readonly ids: IdReader;
  readonly #columns = new Map<string, ColumnReader>();
  readonly #dictionaries = new Map<string, DictionaryReader>();
  /** Kept, because a new string would have to be joined and hashed for every search. */
  readonly #normsKeys = new Map<string, string>();
  /** The paths, up to their last dot, of the fields that hold keys. */
  readonly #keyedPrefixes: readonly string[];
  #views: LRUCache<string, KeyedView> | undefined;
  #roots: Uint8Array | undefined;

  constructor(
    private readonly file: PagedFile,
    readonly sizeBytes: number,
  ) {
    this.path = file.path;
    this.docCount = file.contents.docCount;
    this.rootCount = file.contents.rootCount;
    this.windowCount = Math.ceil(this.docCount / WINDOW_DOCS);
    this.fields = new Map(file.contents.fields.map((field) => [field.path, field]));
    this.#keyedPrefixes = [...this.fields.keys()]
      .filter((path) => path.endsWith(`.${KEY_SEPARATOR}`))
      .map((path) => path.slice(0, -1));
    this.stored = new StoredReader(file);
    this.ids = new IdReader(file);
  }

  terms(field: string): TermDictionary | undefined {
    return this.storedTerms(field) ?? this.#keyedView(field);
  }

  column(field: string): Column | undefined {
    return this.storedColumn(field) ?? this.#keyedView(field)?.column;
  }

  storedTerms(field: string): DictionaryReader | undefined {
    let reader = this.#dictionaries.get(field);
    if (reader) return reader;
    const contents = this.fields.get(field);
    if (!contents?.dictionary) return undefined;
    const isText = contents.storage === "text";
    const docCount = contents.column.docCount - (isText ? contents.column.zeroCount : 0);
    this.#dictionaries.set(field, (reader = new DictionaryReader(this.file, contents.dictionary, isText, docCount)));
    return reader;
  }

  storedColumn(field: string): ColumnReader | undefined {
    let reader = this.#columns.get(field);
    if (reader) return reader;
    const contents = this.fields.get(field);
    if (contents) this.#columns.set(field, (reader = new ColumnReader(this.file, contents.column)));
    return reader;
  }

  norms(field: string): Address {
    const size = this.windowCount * WINDOW_DOCS;
    let key = this.#normsKeys.get(field);
    if (!key) this.#normsKeys.set(field, (key = `norms ${field} ${this.path}`));
    return derived(key, size, (norms) => {
      u8.fill(0, norms, norms + size);
      const column = this.storedColumn(field);
      if (!column) return;
      const cursor = column.cursor();
      for (let window = 0; window < this.windowCount; window++) {
        if (cursor.load(window) === 0) continue;
        const out = norms + window * WINDOW_DOCS;
        segmentKernels.columnToBytes(cursor.ordinals(), cursor.starts(), column.docsIn(window), out);
      }
    });
  }

  document(doc: number): StoredDocument {
    return this.stored.document(doc);
  }

  findId(id: string): readonly number[] {
    const candidates = this.ids.candidates(hashId(id));
    return candidates.length === 0 ? candidates : candidates.filter((doc) => this.document(doc).id === id);
  }

  roots(): Uint8Array | undefined {
    if (this.rootCount < this.docCount) this.#roots ??= withScratch(() => this.#findRoots());
    return this.#roots;
  }

  firstNested(root: number): number {
    const roots = this.roots();
    let first = root;
    while (roots && first > 0 && !(roots[(first - 1) >> 3] & (1 << ((first - 1) & 7)))) first--;
    return first;
  }

  close(): void {
    forgetDerived(this.path);
    this.file.close();
  }

  #keyedView(field: string): KeyedView | undefined {
    const prefix = this.#keyedPrefixes.find((each) => field.startsWith(each));
    const terms = prefix === undefined ? undefined : this.storedTerms(prefix + KEY_SEPARATOR);
    if (prefix === undefined || !terms) return undefined;
    const views = (this.#views ??= new LRUCache({ max: MAX_KEYED_VIEWS }));
    const view =
      views.get(field) ?? new KeyedView(terms, this.storedColumn(prefix + KEY_SEPARATOR)!, field.slice(prefix.length));
    views.set(field, view);
    return view.termCount > 0 ? view : undefined;
  }

  #findRoots(): Uint8Array {
    const size = this.windowCount * WINDOW_BYTES;
    const bitset = scratch(size);
    const cursor = this.column(SEQ_NO_FIELD)!.cursor();
    for (let window = 0; window < this.windowCount; window++) {
      cursor.matchRange(window, -Infinity, Infinity, bitset + window * WINDOW_BYTES);
    }
    return u8.slice(bitset, bitset + size);
  }
}
