/**
 * Writes and their results in forms that cross a thread cheaply: cloning a thousand objects costs more than indexing
 * a hundred documents.
 *
 *   batch      = request*
 *   request    = flags:u8 id:text routing:text? conditions? body:bytes templates:bytes? returnableBytes:f64?
 *   conditions = ifSeqNo:f64 ifPrimaryTerm:f64 version:f64 versionType:u8     (NaN for an absent number)
 *   templates  = the JSON of a list of [path, dynamic template]
 */
import type { ErrorData } from "../base/errors.js";
import { parseJson } from "../base/json.js";
import { ByteReader, ByteWriter } from "../engine/byte-cursor.js";
import type { WriteConditions, WriteRequest, WriteResult, WriteSuccess } from "../engine/operation.js";

const KINDS: readonly WriteRequest["kind"][] = ["index", "create", "update", "delete"];
const VERSION_TYPES: readonly WriteConditions["versionType"][] = [undefined, "external", "external_gte"];
const KIND_MASK = 3;
const GENERATED_ID = 4;
const HAS_ROUTING = 8;
const HAS_CONDITIONS = 16;
const RETURN_SOURCE = 32;
const HAS_RETURNABLE = 64;
const HAS_TEMPLATES = 128;

export class WriteBatchBuilder {
  count = 0;
  readonly #writer: ByteWriter;

  /** A good guess saves copying: the bodies, plus about 40 bytes a request and 256 to spare. */
  constructor(expectedBytes = 1024) {
    this.#writer = new ByteWriter(expectedBytes);
  }

  get length(): number {
    return this.#writer.length;
  }

  /** Copies the request, which the caller may then reuse. */
  add(request: WriteRequest): void {
    const { kind, id, generatedId, routing, body, conditions, returnSource, returnableBytes, dynamicTemplates } =
      request;
    const writer = this.#writer;
    writer.u8(
      KINDS.indexOf(kind) |
        (generatedId ? GENERATED_ID : 0) |
        (routing === undefined ? 0 : HAS_ROUTING) |
        (conditions ? HAS_CONDITIONS : 0) |
        (dynamicTemplates ? HAS_TEMPLATES : 0) |
        (returnableBytes === undefined ? 0 : HAS_RETURNABLE) |
        (returnSource ? RETURN_SOURCE : 0),
    );
    writer.text(id);
    if (routing !== undefined) writer.text(routing);
    if (conditions) {
      writer.f64(conditions.ifSeqNo ?? NaN);
      writer.f64(conditions.ifPrimaryTerm ?? NaN);
      writer.f64(conditions.version ?? NaN);
      writer.u8(VERSION_TYPES.indexOf(conditions.versionType));
    }
    writer.bytes(body);
    if (dynamicTemplates) writer.bytes(Buffer.from(JSON.stringify([...dynamicTemplates])));
    if (returnableBytes !== undefined) writer.f64(returnableBytes);
    this.count++;
  }

  /** The batch is alone in its `buffer`, which can therefore be transferred. */
  finish(): Uint8Array<ArrayBuffer> {
    return this.#writer.written() as Uint8Array<ArrayBuffer>;
  }
}

/** The bodies are views of `batch`. */
export function readWriteBatch(batch: Uint8Array): WriteRequest[] {
  const reader = new ByteReader(batch);
  const requests: WriteRequest[] = [];
  while (!reader.done) {
    const flags = reader.u8();
    requests.push({
      kind: KINDS[flags & KIND_MASK],
      id: reader.text(),
      generatedId: (flags & GENERATED_ID) !== 0,
      routing: flags & HAS_ROUTING ? reader.text() : undefined,
      conditions: flags & HAS_CONDITIONS ? readConditions(reader) : undefined,
      body: reader.bytes(),
      dynamicTemplates: flags & HAS_TEMPLATES ? new Map(parseJson(reader.bytes()) as [string, string][]) : undefined,
      returnSource: (flags & RETURN_SOURCE) !== 0,
      returnableBytes: flags & HAS_RETURNABLE ? reader.f64() : undefined,
    });
  }
  return requests;
}

function readConditions(reader: ByteReader): WriteConditions {
  const optional = (value: number): number | undefined => (Number.isNaN(value) ? undefined : value);
  return {
    ifSeqNo: optional(reader.f64()),
    ifPrimaryTerm: optional(reader.f64()),
    version: optional(reader.f64()),
    versionType: VERSION_TYPES[reader.u8()],
  };
}

const OUTCOMES: readonly WriteSuccess["result"][] = ["created", "updated", "deleted", "not_found", "noop"];
const NUMBERS_PER_RESULT = 4;

/** Plain data. Read it with `writeResultAt` or `readWriteResults`. */
export interface PackedWriteResults {
  /** Outcome, version, sequence number and primary term of each request. */
  readonly numbers: Float64Array;
  readonly errors: ReadonlyMap<number, ErrorData> | undefined;
  readonly sources: ReadonlyMap<number, Uint8Array> | undefined;
}

export function packWriteResults(results: readonly WriteResult[]): PackedWriteResults {
  const numbers = new Float64Array(results.length * NUMBERS_PER_RESULT);
  let errors: Map<number, ErrorData> | undefined;
  let sources: Map<number, Uint8Array> | undefined;
  results.forEach((result, i) => {
    if (result.result === "failed") {
      (errors ??= new Map()).set(i, result.error);
      return;
    }
    const at = i * NUMBERS_PER_RESULT;
    numbers[at] = OUTCOMES.indexOf(result.result);
    numbers[at + 1] = result.version;
    numbers[at + 2] = result.seqNo;
    numbers[at + 3] = result.primaryTerm;
    if (result.source) (sources ??= new Map()).set(i, result.source);
  });
  return { numbers, errors, sources };
}

export function writeResultAt({ numbers, errors, sources }: PackedWriteResults, index: number): WriteResult {
  const error = errors?.get(index);
  if (error) return { result: "failed", error };
  const at = index * NUMBERS_PER_RESULT;
  return {
    result: OUTCOMES[numbers[at]],
    version: numbers[at + 1],
    seqNo: numbers[at + 2],
    primaryTerm: numbers[at + 3],
    source: sources?.get(index),
  };
}

export function readWriteResults(packed: PackedWriteResults): WriteResult[] {
  return Array.from({ length: packed.numbers.length / NUMBERS_PER_RESULT }, (_, i) => writeResultAt(packed, i));
}
