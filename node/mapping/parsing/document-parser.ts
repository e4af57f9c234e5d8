import { TrawlError } from "../../base/errors.js";
import type { JsonObject } from "../../base/json.js";
import { joinPath, METADATA_FIELDS, nameProblem, typeOf } from "../definition/definitions.js";
import type { LeafNode, MappingNode, ObjectNode } from "../mapping-tree.js";
import type { SourceDocument } from "../mapping.js";
import { DOC_COUNT_FIELD, ParsedDocument, type IndexedField } from "../parsed-document.js";
import { FIELD_KINDS } from "../types/field-kinds.js";
import { checkTermLength } from "../types/keyword.js";
import type { Detection, DynamicRules } from "./dynamic-rules.js";
import {
  CLOSE_BRACE,
  CLOSE_BRACKET,
  JsonScanner,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUOTE,
  startsNumber,
} from "./json-scanner.js";
import { KeyTable, type Key } from "./key-table.js";
import { NestedLayout } from "./nested-layout.js";
import { NewFields } from "./new-fields.js";
import { mayShareName } from "./shared-names.js";
import { ValueIndexer } from "./value-indexer.js";

const MAX_UNMAPPED_KEYS = 4096;
const LETTER_N = 0x6e;
const OBJECT: Detection = { type: "object" };
// Shared by all the mappings of a thread, so that an idle one holds on to no request.
const scanner = new JsonScanner();
const values = new ValueIndexer(scanner);
const NO_TAPE = new ParsedDocument();

/** What a document has without its source saying so. */
interface ImplicitFields {
  readonly routing: IndexedField;
  readonly ignored: IndexedField;
  readonly constants: readonly { readonly field: IndexedField; readonly term: Uint8Array }[];
}

/**
 * Checks a source and fills a tape with its values, in one pass over the bytes. A mapped key leads straight to its node;
 * the rest (new fields, `copy_to`, dotted names through special objects) are followed by name, in `#member`.
 */
export class DocumentParser {
  readonly #rootKeys: KeyTable;
  #into = NO_TAPE;
  #layout: NestedLayout | undefined;
  #newFields: NewFields | undefined;
  #chosenTemplates: SourceDocument["dynamicTemplates"];
  /** Whether the value at hand is being read again, for `copy_to`. */
  #copying = false;

  constructor(
    readonly root: ObjectNode,
    readonly rules: DynamicRules,
    readonly metadata: ImplicitFields,
    readonly maxNestedDocuments: number,
  ) {
    this.#rootKeys = new KeyTable(root, { remaining: MAX_UNMAPPED_KEYS });
  }

  parse({ id, routing, source, dynamicTemplates }: SourceDocument, into: ParsedDocument): JsonObject | undefined {
    scanner.reset(source);
    values.documentId = id;
    this.#into = into;
    this.#chosenTemplates = dynamicTemplates;
    try {
      into.reset(source);
      into.id = id;
      into.routing = routing;
      if (scanner.peek() !== OPEN_BRACE) throw scanner.unexpected("an object");
      if (this.root.enabled) this.#members(this.#rootKeys);
      else scanner.skipValue();
      scanner.finish();
      this.#layout?.finish();
      if (routing !== undefined) into.addKeyword(this.metadata.routing, checkTermLength(routing, "_routing"));
      for (const { field, term } of this.metadata.constants) into.addKeyword(field, term);
      if (values.ignored)
        for (const path of values.ignored) into.addKeyword(this.metadata.ignored, checkTermLength(path, "_ignored"));
      return this.#newFields?.toJson();
    } finally {
      this.#into = NO_TAPE;
      this.#layout = this.#newFields = this.#chosenTemplates = values.ignored = undefined;
      this.#copying = false;
    }
  }

  #members(keys: KeyTable): void {
    const visit = ++keys.visits;
    let previous = keys.start;
    let unkeptNames: Set<string> | undefined;
    for (let more = scanner.open(CLOSE_BRACE); more; more = scanner.next(CLOSE_BRACE)) {
      const key = keys.read(scanner, previous);
      if (key.visit === visit || unkeptNames?.has(key.name)) throw scanner.malformed(`Duplicate field '${key.name}'`);
      key.visit = visit;
      if (key.kept) previous = key;
      else (unkeptNames ??= new Set()).add(key.name);
      scanner.colon();
      if (key.node === undefined) this.#namedMember(keys.object, key.name, key);
      else this.#value(keys.object, key.node, key);
    }
  }

  /** `key` is the one just read, where it leads to `node` directly. */
  #value(parent: ObjectNode, node: MappingNode, key: Key | undefined): void {
    const byte = scanner.peek();
    if (byte === OPEN_BRACKET && !takesArray(node)) {
      for (let more = scanner.open(CLOSE_BRACKET); more; more = scanner.next(CLOSE_BRACKET))
        this.#value(parent, node, key);
    } else if (node.kind === "object") {
      this.#objectValue(node, byte, key);
    } else if (byte === OPEN_BRACE && !takesObject(node) && (!parent.subobjects || this.#shares(parent, node))) {
      this.#flatten(parent, node.name, key);
    } else if (node.kind === "leaf") {
      const start = scanner.position;
      values.index(node, byte, this.#into);
      if (node.copyTo.length > 0 && !this.#copying) this.#copy(node, start);
    } else {
      throw scanner.refusal(`Cannot ${this.#copying ? "copy" : "write"} to a field alias [${node.path}].`);
    }
  }

  #objectValue(object: ObjectNode, byte: number, key: Key | undefined): void {
    if (!object.enabled || byte === LETTER_N) return scanner.skipValue();
    if (byte !== OPEN_BRACE) {
      if (this.#shares(object.parent!, object)) return this.#valueBeside(object, byte);
      scanner.skipValue();
      throw scanner.refusal(
        `object mapping for [${object.path}] tried to parse field [${object.name}] as object, but found a concrete value`,
      );
    }
    if (object.nested) this.#openNested(object);
    this.#members(this.#keysWithin(object, "", key));
    if (object.nested) this.#layout?.close();
  }

  #shares(parent: ObjectNode, node: MappingNode, newName = node.name): boolean {
    return node.name.includes(".") || mayShareName(parent, node, newName, this.#newFields);
  }

  /** A label whose name has so far been only the start of others. */
  #valueBeside(object: ObjectNode, byte: number): void {
    const parent = object.parent!;
    const node = this.#newFields?.beside(object) ?? this.#newNode(parent, object.name, this.#detect(byte), object);
    if (node) this.#value(parent, node, undefined);
    else scanner.skipValue();
  }

  /** Where there are no subobjects, `{"a": {"b": 1}}` is the field `a.b`. */
  #flatten(parent: ObjectNode, name: string, key: Key | undefined): void {
    this.#members(this.#keysWithin(parent, `${name}.`, key));
  }

  #keysWithin(object: ObjectNode, prefix: string, key: Key | undefined): KeyTable {
    if (!key?.kept) return new KeyTable(object, { remaining: 0 }, prefix);
    return (key.inner ??= new KeyTable(object, this.#rootKeys.budget, prefix));
  }

  #openNested(object: ObjectNode): void {
    const layout = (this.#layout ??= new NestedLayout(this.#into));
    if (this.#copying) return layout.divertTo(object);
    if (layout.count === this.maxNestedDocuments) {
      throw scanner.refusal(
        `The number of nested documents has exceeded the allowed limit of [${this.maxNestedDocuments}]. ` +
          "This limit can be set by changing the [index.mapping.nested_objects.limit] index level setting.",
      );
    }
    layout.open(object);
  }

  #copy({ copyTo }: LeafNode, start: number): void {
    this.#copying = true;
    for (const path of copyTo) {
      scanner.position = start;
      this.#layout?.divertTo(undefined);
      this.#namedMember(this.root, path, undefined);
    }
    this.#copying = false;
    this.#layout?.resume();
  }

  #namedMember(parent: ObjectNode, name: string, key: Key | undefined): void {
    const problem = nameProblem(name, parent.subobjects);
    if (problem) throw scanner.refusal(`failed to parse: ${problem}`);
    this.#member(parent, name, key);
  }

  #member(parent: ObjectNode, name: string, key: Key | undefined): void {
    const dot = parent.subobjects ? name.indexOf(".") : -1;
    const head = dot < 0 ? name : name.slice(0, dot);
    if (parent === this.root && METADATA_FIELDS.has(head)) {
      if (name === DOC_COUNT_FIELD.path) return this.#docCount();
      throw scanner.refusal(
        `Field [${head}] is a metadata field and cannot be added inside a document. Use the index API request parameters.`,
      );
    }
    if (dot < 0) return this.#wholeName(parent, name, key);

    const node = parent.children.get(head) ?? this.#newFields?.get(parent, head) ?? this.#newNode(parent, head, OBJECT);
    if (node?.kind === "leaf" && node.takes === "keys") return values.indexUnder(name.slice(dot + 1), node, this.#into);
    if (node?.kind === "leaf" && this.#shares(parent, node, name)) {
      const path = joinPath(parent.path, name);
      if (!node.targets.some(({ type }) => type.path === path)) return this.#wholeName(parent, name, key);
      // A multi-field has that name.
      values.ignore(path);
      return scanner.skipValue();
    }
    if (node && node.kind !== "object") {
      throw scanner.refusal(
        `Could not dynamically add mapping for field [${name}]. Existing mapping for [${node.path}] must be of type ` +
          `object but found [${node.kind === "leaf" ? node.targets[0].type.type : "alias"}].`,
      );
    }
    if (!node?.enabled) return scanner.skipValue();
    scanner.descend();
    if (node.nested) this.#openNested(node);
    this.#member(node, name.slice(dot + 1), undefined);
    if (node.nested && !this.#copying) this.#layout?.close();
    scanner.ascend();
  }

  #docCount(): void {
    const isNumber = startsNumber(scanner.peek());
    const start = scanner.position;
    scanner.skipValue();
    const count = isNumber ? Number(scanner.slice(start, scanner.position)) : NaN;
    if (!Number.isSafeInteger(count) || count < 1)
      throw scanner.refusal("Field [_doc_count] must be a positive integer.");
    this.#into.addNumber(DOC_COUNT_FIELD, count);
  }

  #wholeName(parent: ObjectNode, name: string, key: Key | undefined): void {
    const node = parent.children.get(name) ?? this.#newFields?.get(parent, name);
    if (node) this.#settle(parent, node);
    if (node) this.#value(parent, node, undefined);
    else this.#newValue(parent, name, key);
  }

  /** The first value of a `constant_keyword` goes into the mapping. */
  #settle(parent: ObjectNode, node: MappingNode): void {
    if (node.kind !== "leaf" || !node.unsettled) return;
    const value = values.peekScalar();
    if (value !== undefined)
      (this.#newFields ??= new NewFields(this.rules)).redefine(parent, node.name, { ...node.unsettled, value });
  }

  #newValue(parent: ObjectNode, name: string, key: Key | undefined): void {
    const byte = scanner.peek();
    if (byte === OPEN_BRACE && (!parent.subobjects || name.includes(".")) && !this.#templateMakesField(parent, name)) {
      return this.#flatten(parent, name, key);
    }
    if (parent.dynamic === "false") return scanner.skipValue();
    if (parent.dynamic === "strict") throw strictRefusal(parent, name);
    if (byte === LETTER_N) return scanner.skipValue();
    if (byte === OPEN_BRACKET && !this.#templateMakesField(parent, name)) {
      for (let more = scanner.open(CLOSE_BRACKET); more; more = scanner.next(CLOSE_BRACKET))
        this.#member(parent, name, key);
      return;
    }
    const node = this.#newNode(parent, name, this.#detect(byte));
    if (node) this.#settle(parent, node);
    if (node) this.#value(parent, node, undefined);
    else scanner.skipValue();
  }

  /** Whether an object or array is one value of a field, such as a point. */
  #templateMakesField(parent: ObjectNode, name: string): boolean {
    const definition = this.rules.fromTemplate(parent, name, OBJECT, this.#chosenTemplates);
    return definition !== undefined && FIELD_KINDS.get(typeOf(definition))?.takes !== undefined;
  }

  #newNode(parent: ObjectNode, name: string, detection: Detection, beside?: ObjectNode): MappingNode | undefined {
    const { dynamic } = parent;
    try {
      let definition =
        dynamic === "false" || dynamic === "strict"
          ? undefined
          : this.rules.fromTemplate(parent, name, detection, this.#chosenTemplates);
      if (dynamic === "true") definition ??= this.rules.byDefault(detection);
      if (definition) {
        const newFields = this.#newFields ?? new NewFields(this.rules);
        if (this.rules.context.settings.ignoresBeyondMaxFields && !newFields.hasRoomFor(definition)) {
          values.ignore(joinPath(parent.path, name));
          return undefined;
        }
        this.#newFields = newFields;
        return beside ? newFields.addBeside(beside, definition) : newFields.add(parent, name, definition);
      }
    } catch (error) {
      throw error instanceof TrawlError ? scanner.refusal(`failed to parse: ${error.message}`, error) : error;
    }
    if (dynamic.startsWith("strict")) throw strictRefusal(parent, name);
    return undefined;
  }

  /** Looks at the value at hand without stepping over it. */
  #detect(byte: number): Detection {
    if (byte === OPEN_BRACE || byte === OPEN_BRACKET) return OBJECT;
    const start = scanner.position;
    scanner.skipValue();
    let detection: Detection = { type: "boolean" };
    if (byte === QUOTE) detection = this.rules.detectString(scanner.text());
    else if (startsNumber(byte)) detection = { type: numberType(scanner.slice(start, scanner.position)) };
    scanner.position = start;
    return detection;
  }
}

function numberType(spelling: string): "long" | "double" {
  return /[.e]/i.test(spelling) || BigInt.asIntN(64, BigInt(spelling)) !== BigInt(spelling) ? "double" : "long";
}

function takesObject(node: MappingNode): boolean {
  return node.kind === "leaf" && node.takes !== undefined;
}

/** Whether the array at hand is one value rather than a list of them. */
function takesArray(node: MappingNode): boolean {
  if (node.kind !== "leaf" || node.takes !== "coordinates") return false;
  const start = scanner.position++;
  const holdsNumbers = startsNumber(scanner.peek());
  scanner.position = start;
  return holdsNumbers;
}

function strictRefusal({ dynamic, path }: ObjectNode, name: string): TrawlError {
  const reason = `mapping set to ${dynamic}, dynamic introduction of [${name}] within [${path || "_doc"}] is not allowed`;
  return scanner.refusal(reason, undefined, "strict_dynamic_mapping_exception");
}
