/**
 * A message between nodes, version 1. Numbers are little-endian.
 *
 *   frame = version:u8 length:u32 value:msgpack[length] attachment*
 *
 * The bytes of typed arrays follow the value, in the order in which it names them. So they are copied once at each
 * end, and never pass through msgpackr's buffer, which would stay as large as the largest bulk. What MessagePack
 * cannot say, or msgpackr would change, is extension 1: `[kind, contents]`.
 */
import { isArrayBuffer, isMap, isSet } from "node:util/types";
import { addExtension, Packr, RESET_BUFFER_MODE } from "msgpackr";

export const WIRE_VERSION = 1;
const HEAD_BYTES = 5;

const VIEWS = {
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  BigUint64Array,
  DataView,
};

/** The contents of a kind of bytes are their length. */
type BytesKind = keyof typeof VIEWS | "Buffer" | "ArrayBuffer";
type Kind = BytesKind | "Map" | "Set" | "entries" | "json" | "-0";

class Escaped {
  constructor(
    readonly kind: Kind,
    readonly contents: unknown,
  ) {}
}

/** UTF-8 has no lone surrogates, and a decoder drops a leading byte order mark. */
const FRAGILE_TEXT = /^\uFEFF|\p{Surrogate}/u;

/** Returns the value itself unless something in it had to be escaped. */
function escape(value: unknown, attachments: Uint8Array[]): unknown {
  switch (typeof value) {
    case "string":
      return FRAGILE_TEXT.test(value) ? new Escaped("json", JSON.stringify(value)) : value;
    case "number":
      return Object.is(value, -0) ? new Escaped("-0", null) : value;
    case "object":
      return value && escapeObject(value, attachments);
    case "function":
    case "symbol":
      throw new Error(`a message may hold only plain data, not a ${typeof value}`);
    default:
      return value;
  }
}

function escapeObject(value: object, attachments: Uint8Array[]): unknown {
  if (Array.isArray(value)) return escapeItems(value, attachments);
  const prototype = Object.getPrototypeOf(value) as object | null;
  if (!prototype || !Object.getPrototypeOf(prototype))
    return escapeFields(value as Record<string, unknown>, attachments);
  if (isArrayBuffer(value)) return attach("ArrayBuffer", new Uint8Array(value), attachments);
  if (ArrayBuffer.isView(value)) {
    const kind = Buffer.isBuffer(value) ? "Buffer" : (Reflect.get(value, Symbol.toStringTag) as BytesKind);
    return attach(kind, new Uint8Array(value.buffer, value.byteOffset, value.byteLength), attachments);
  }
  if (isMap(value)) return new Escaped("Map", escapeItems([...value], attachments));
  if (isSet(value)) return new Escaped("Set", escapeItems([...value], attachments));
  throw new Error(`a message may hold only plain data, not a ${prototype.constructor.name}`);
}

function attach(kind: BytesKind, bytes: Uint8Array, attachments: Uint8Array[]): Escaped {
  attachments.push(bytes);
  return new Escaped(kind, bytes.length);
}

function escapeItems(items: readonly unknown[], attachments: Uint8Array[]): readonly unknown[] {
  let copy: unknown[] | undefined;
  for (let i = 0; i < items.length; i++) {
    const item = escape(items[i], attachments);
    if (!Object.is(item, items[i])) (copy ??= [...items])[i] = item;
  }
  return copy ?? items;
}

function escapeFields(object: Record<string, unknown>, attachments: Uint8Array[]): unknown {
  const keys = Object.keys(object);
  if (keys.some((key) => key === "__proto__" || FRAGILE_TEXT.test(key))) {
    return new Escaped("entries", escapeItems(Object.entries(object), attachments));
  }
  let copy: Record<string, unknown> | undefined;
  for (const key of keys) {
    const field = escape(object[key], attachments);
    if (!Object.is(field, object[key])) (copy ??= { ...object })[key] = field;
  }
  return copy ?? object;
}

/** The attachments of the frame that is being decoded. msgpackr gives an extension no context of its own. */
const unread: { frame: Uint8Array; offset: number } = { frame: new Uint8Array(), offset: 0 };
const NO_FRAME = unread.frame;

function takeAttachment(length: number): ArrayBuffer {
  const { frame, offset } = unread;
  if (!Number.isInteger(length) || length < 0 || offset + length > frame.length) {
    throw new Error("an attachment does not fit the frame");
  }
  unread.offset += length;
  const copy = Buffer.allocUnsafeSlow(length);
  copy.set(frame.subarray(offset, offset + length));
  return copy.buffer;
}

function restore([kind, contents]: [Kind, never]): unknown {
  switch (kind) {
    case "Map":
      return new Map(contents);
    case "Set":
      return new Set(contents);
    case "entries":
      return Object.fromEntries(contents);
    case "json":
      return JSON.parse(contents);
    case "-0":
      return -0;
    case "ArrayBuffer":
      return takeAttachment(contents);
    case "Buffer":
      return Buffer.from(takeAttachment(contents));
    default:
      if (!Object.hasOwn(VIEWS, kind)) throw new Error(`a value is of the unknown kind [${kind}]`);
      return new (VIEWS[kind] as new (buffer: ArrayBuffer) => ArrayBufferView)(takeAttachment(contents));
  }
}

addExtension({ Class: Escaped, type: 1, write: ({ kind, contents }: Escaped) => [kind, contents], read: restore });

// Records are off because msgpackr reads them with code that it generates from their keys, which users choose.
const packr = new Packr({ useRecords: false, variableMapSize: true, useToJSON: false, useBigIntExtension: true });

/**
 * The frame shares no memory with the message, which the caller may change or transfer afterwards. `approve` hears its
 * size before it is made, and may throw.
 */
export function encodeMessage(message: unknown, approve?: (frameBytes: number) => void): Uint8Array {
  const attachments: Uint8Array[] = [];
  const value = packr.pack(escape(message, attachments), RESET_BUFFER_MODE);
  const frameBytes = attachments.reduce((sum, { length }) => sum + length, HEAD_BYTES + value.length);
  approve?.(frameBytes);
  const frame = Buffer.allocUnsafe(frameBytes);
  let offset = frame.writeUInt32LE(value.length, frame.writeUInt8(WIRE_VERSION));
  for (const part of [value, ...attachments]) {
    frame.set(part, offset);
    offset += part.length;
  }
  return frame;
}

/** Each typed array of the result has a buffer of its own, so it can be kept or transferred. Throws if malformed. */
export function decodeMessage(frame: Uint8Array): unknown {
  if (frame[0] !== WIRE_VERSION) throw new Error(`the frame has version [${frame[0]}] and not [${WIRE_VERSION}]`);
  const bytes = Buffer.from(frame.buffer, frame.byteOffset, frame.length);
  const valueEnd = HEAD_BYTES + bytes.readUInt32LE(1);
  unread.frame = frame;
  unread.offset = valueEnd;
  try {
    const message: unknown = packr.unpack(bytes.subarray(HEAD_BYTES, valueEnd));
    if (unread.offset !== frame.length) throw new Error("the frame is not as long as it says");
    return message;
  } finally {
    unread.frame = NO_FRAME;
  }
}
