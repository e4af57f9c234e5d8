import { illegalArgument, TrawlError } from "../../base/errors.js";
import { isArray, isObject, parseJson } from "../../base/json.js";
import type { LeafNode, Target } from "../mapping-tree.js";
import type { ParsedDocument } from "../parsed-document.js";
import type { SourceValue } from "../types/field-kind.js";
import { OPEN_BRACE, OPEN_BRACKET, QUOTE, startsNumber, type JsonScanner } from "./json-scanner.js";

const TRUE: SourceValue = { json: true, text: "true" };
const FALSE: SourceValue = { json: false, text: "false" };
const MAX_PREVIEW_LENGTH = 256;

/** Gives single values to a field and its multi-fields: by a shortcut if the type has one, else by its general path. */
export class ValueIndexer {
  /** For errors. */
  documentId = "";
  /** The fields of this document that belong in `_ignored`. */
  ignored: Set<string> | undefined;

  constructor(readonly scanner: JsonScanner) {}

  /** Steps over the value that starts with `byte`. */
  index({ targets }: LeafNode, byte: number, into: ParsedDocument): void {
    const { scanner } = this;
    let value: SourceValue | undefined;
    if (byte === QUOTE) {
      const plain = scanner.string();
      for (let i = 0; i < targets.length; i++) {
        if (plain && targets[i].indexAscii?.(scanner.start + 1, scanner.position - 1, into)) continue;
        this.#general(targets[i], (value ??= stringValue(scanner.text())), into);
      }
    } else if (startsNumber(byte)) {
      const number = scanner.number();
      for (let i = 0; i < targets.length; i++) {
        if (!Number.isNaN(number) && targets[i].indexNumber?.(number, into)) continue;
        this.#general(targets[i], (value ??= numberValue(scanner.slice(scanner.start, scanner.position))), into);
      }
    } else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) {
      const text = this.#spelling();
      value = { json: parseJson(text), text };
      for (const target of targets) {
        const plain = target.takes === undefined ? targets[0].plainValues?.(value) : undefined;
        for (const each of plain ?? [value]) this.#general(target, each, into);
      }
    } else {
      const literal = scanner.literal();
      for (const target of targets) {
        value = literal === null ? target.nullValue : literal ? TRUE : FALSE;
        if (value) this.#general(target, value, into);
      }
    }
  }

  /** Steps over any value, and gives it to a field as the one member of an object. */
  indexUnder(key: string, { targets }: LeafNode, into: ParsedDocument): void {
    const text = `{${JSON.stringify(key)}:${this.#spelling()}}`;
    for (const target of targets) this.#general(target, { json: parseJson(text), text }, into);
  }

  /** The first string, number or boolean in the value at hand, as text. It stays at hand. */
  peekScalar(): string | undefined {
    const { position } = this.scanner;
    let json = parseJson(this.#spelling());
    this.scanner.position = position;
    while (isArray(json)) json = json.find((item) => item !== null) ?? null;
    return typeof json === "object" ? undefined : String(json);
  }

  ignore(path: string): void {
    (this.ignored ??= new Set()).add(path);
  }

  #spelling(): string {
    const { scanner } = this;
    const start = scanner.position;
    scanner.skipValue();
    return scanner.slice(start, scanner.position);
  }

  #general(target: Target, value: SourceValue, into: ParsedDocument): void {
    if (isObject(value.json) && target.takes === undefined) {
      throw this.#failure(target, value, illegalArgument("Expected a single value, but found an object"));
    }
    const { length } = into;
    try {
      const accepted = target.index(value, into);
      if (!target.isIndexed) into.length = length;
      if (accepted) return;
    } catch (error) {
      // Want of memory says nothing of the value.
      if (!(error instanceof TrawlError) || error.status === 413 || error.status === 429) throw error;
      if (!target.ignoreMalformed) throw this.#failure(target, value, error);
    }
    this.ignore(target.type.path);
  }

  #failure({ type }: Target, { text }: SourceValue, cause: TrawlError): TrawlError {
    return this.scanner.refusal(
      `failed to parse field [${type.path}] of type [${type.type}] in document with id '${this.documentId}'. ` +
        `Preview of field's value: '${text.slice(0, MAX_PREVIEW_LENGTH)}'`,
      cause,
    );
  }
}

function numberValue(text: string): SourceValue {
  return { json: Number(text), text };
}

function stringValue(text: string): SourceValue {
  return { json: text, text };
}
