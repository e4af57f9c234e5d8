// Checks a plain document and lists its values, then hands them to their fields' buffers. It gives up on whatever is
// unusual or wrong, having changed no buffer. `engine/segment/plain-scanner.ts` teaches it the keys.
//
// A source ends with a zero byte, which is valid nowhere, so nothing here checks bounds. Each step returns the address
// after what it read, or 0 to give up.
import { Vector, bytesCopy, commonPrefix } from "./bytes";
import { columnAppend } from "./column-writer";
import { inverterAddKeyword, inverterAddText } from "./inverter";
import { numberEnd, readIpv4, readIsoDate, readNumber } from "./plain-values";
import { hashOfText } from "./term-table";

const enum KeyKind {
  UNUSUAL,
  OBJECT,
  LEAF,
}

const enum Rule {
  NONE,
  KEYWORD,
  TEXT,
  IP,
  DATE,
  INTEGER,
  FLOAT,
  DOUBLE,
  BOOLEAN,
}

/** A field or multi-field. Mirrored by `PlainScanner`, as are the next two. */
@unmanaged
class Target {
  min: f64;
  max: f64;
  /** The longest keyword, or the gap after a text. */
  size: f64;
  stringRule: Rule;
  literalRule: Rule;
  /** 0 until the field has a buffer. */
  inverter: usize;
  values: Vector;
  isRequired: u32;
}
const TARGET_BYTES: usize = 48;

/** A name in one object. Its spelling follows it. */
@unmanaged
class Key {
  kind: KeyKind;
  parent: usize;
  targets: usize;
  targetsEnd: usize;
  /** Of the spelling, which includes the closing quote. */
  length: u32;
  sameBucket: usize;
  /** The key that came next the last time, and the one that came first inside it. */
  next: usize;
  first: usize;
  /** The last object that had it, to catch a duplicate. */
  visit: u32;
}
const KEY_BYTES: usize = 48;

/** The buckets follow it. */
@unmanaged
class Keys {
  root: usize;
  visits: u32;
  requiredValues: u32;
}
const BUCKETS: u32 = 512;

const MAX_DEPTH = 32;
const MAX_UNKNOWN_KEYS: u32 = 256;
/** Per key: its parent, and the address and length of its name. */
const UNKNOWN_KEYS = memory.data(12 * MAX_UNKNOWN_KEYS, 16);
const QUOTE: u32 = 34;
const BACKSLASH: u32 = 92;
const COMMA: u32 = 44;

let keys = changetype<Keys>(0);
let unknownCount: u32 = 0;
let requiredCount: u32 = 0;
/** An entry is a target, its rule, and either a number or the address and length of some bytes. */
let tape: usize = 0;
let tapeEnd: usize = 0;
/** Where the next value goes that is not spelled in the source. */
let extra: usize = 0;
let extraEnd: usize = 0;

function byteAt(at: usize): u32 {
  return <u32>load<u8>(at);
}

function skipSpace(at: usize): usize {
  for (let byte = byteAt(at); byte <= 32 && (byte == 32 || byte == 10 || byte == 13 || byte == 9);) byte = byteAt(++at);
  return at;
}

/** The first quote, backslash, control character or byte outside ASCII. */
function plainEnd(at: usize): usize {
  for (; ; at += 16) {
    const bytes = v128.load(at);
    const marks = v128.or(i8x16.eq(bytes, i8x16.splat(<i8>QUOTE)), i8x16.eq(bytes, i8x16.splat(<i8>BACKSLASH)));
    const found = i8x16.bitmask(v128.or(marks, i8x16.lt_s(bytes, i8x16.splat(32))));
    if (found) return at + ctz(found);
  }
  return unreachable();
}

function bucketOf(table: Keys, parent: usize, spelling: usize, length: u32): usize {
  const hash = <u32>hashOfText(spelling, length) + ((<u32>parent) >> 4);
  return changetype<usize>(table) + 16 + ((hash & (BUCKETS - 1)) << 2);
}

function isSpelled(key: usize, at: usize): bool {
  const length = changetype<Key>(key).length;
  return commonPrefix(key + KEY_BYTES, at, length) == length;
}

function findKey(table: Keys, parent: usize, spelling: usize, length: u32): usize {
  let key = load<usize>(bucketOf(table, parent, spelling, length));
  while (key && !(changetype<Key>(key).parent == parent && isSpelled(key, spelling))) {
    key = changetype<Key>(key).sameBucket;
  }
  return key;
}

/** `key` is zeroed, and has room for the name and a quote. False if the object has that key already. */
export function plainAddKey(table: Keys, key: Key, parent: usize, name: usize, length: u32): bool {
  if (findKey(table, parent, name, length + 1)) return false;
  const bucket = bucketOf(table, parent, name, length + 1);
  key.parent = parent;
  key.length = length + 1;
  key.sameBucket = load<usize>(bucket);
  memory.copy(changetype<usize>(key) + KEY_BYTES, name, length + 1);
  store<usize>(bucket, changetype<usize>(key));
  return true;
}

/** Checks nothing: the document will be parsed again, and this only finds more of its keys. */
function passValue(at: usize): usize {
  for (let depth = 0; ; at++) {
    const byte = byteAt(at);
    if (byte == QUOTE) {
      for (at = plainEnd(at + 1); byteAt(at) != QUOTE; at = plainEnd(at + 1)) {
        at += <usize>(byteAt(at) == BACKSLASH);
        if (!byteAt(at)) return 0;
      }
    } else if (!byte) return 0;
    else if ((byte | 32) == 123) depth++;
    else if ((byte | 32) == 125 ? depth-- == 0 : byte == COMMA && !depth) return at;
  }
  return unreachable();
}

function noteUnknown(parent: usize, name: usize, length: u32): void {
  if (unknownCount == MAX_UNKNOWN_KEYS) return;
  const entry = UNKNOWN_KEYS + 12 * unknownCount++;
  store<usize>(entry, parent);
  store<usize>(entry, name, 4);
  store<u32>(entry, length, 8);
}

function scanObject(object: usize, at: usize, depth: i32): usize {
  const visit = ++keys.visits;
  let expectation = object + offsetof<Key>("first");
  at = skipSpace(at + 1);
  if (byteAt(at) == 125) return at + 1;
  for (; byteAt(at) == QUOTE; at = skipSpace(at + 1)) {
    const name = at + 1;
    let key = load<usize>(expectation);
    if (key && isSpelled(key, name)) {
      at = name + changetype<Key>(key).length;
    } else {
      at = plainEnd(name);
      if (byteAt(at++) != QUOTE) return 0;
      key = findKey(keys, object, name, <u32>(at - name));
      if (key) store<usize>(expectation, key);
      else noteUnknown(object, name, <u32>(at - name - 1));
    }
    at = skipSpace(at);
    if (byteAt(at) != 58) return 0;
    at = skipSpace(at + 1);
    if (key) {
      if (changetype<Key>(key).visit == visit) return 0;
      changetype<Key>(key).visit = visit;
      expectation = key + offsetof<Key>("next");
    }
    at = key ? scanValue(changetype<Key>(key), at, depth) : passValue(at);
    if (!at) return 0;
    at = skipSpace(at);
    if (byteAt(at) != COMMA) return byteAt(at) == 125 ? at + 1 : 0;
  }
  return 0;
}

function scanArray(key: Key, at: usize, depth: i32): usize {
  at = skipSpace(at + 1);
  if (byteAt(at) == 93) return at + 1;
  while ((at = scanValue(key, at, depth))) {
    at = skipSpace(at);
    if (byteAt(at) != COMMA) return byteAt(at) == 93 ? at + 1 : 0;
    at = skipSpace(at + 1);
  }
  return 0;
}

function scanValue(key: Key, at: usize, depth: i32): usize {
  if (key.kind == KeyKind.UNUSUAL || depth == MAX_DEPTH) return 0;
  const byte = byteAt(at);
  if (byte == 91) return scanArray(key, at, depth + 1);
  const word = load<u32>(at);
  if (word == 0x6c6c756e) return at + 4; // null
  if (key.kind == KeyKind.OBJECT) return byte == 123 ? scanObject(changetype<usize>(key), at, depth + 1) : 0;
  if (tape + (key.targetsEnd - key.targets) > tapeEnd) return 0;
  if (byte == QUOTE) return scanString(key, at + 1);
  if (word == 0x65757274) return addLiteral(key, 1, true) ? at + 4 : 0; // true
  if (word == 0x736c6166) return byteAt(at + 4) == 101 && addLiteral(key, 0, true) ? at + 5 : 0; // false
  const value = readNumber(at);
  return value == value && addLiteral(key, value, false) ? numberEnd : 0;
}

function addEntry(target: Target, rule: Rule, bits: u64): void {
  store<usize>(tape, changetype<usize>(target));
  store<Rule>(tape, rule, 4);
  store<u64>(tape, bits, 8);
  tape += 16;
  requiredCount += target.isRequired;
}

function addLiteral(key: Key, value: f64, isBoolean: bool): bool {
  for (let at = key.targets; at < key.targetsEnd; at += TARGET_BYTES) {
    const target = changetype<Target>(at);
    const rule = target.literalRule;
    if (rule == Rule.NONE || (rule == Rule.BOOLEAN) != isBoolean) return false;
    if (rule == Rule.INTEGER && (value != trunc(value) || value < target.min || value > target.max)) return false;
    addEntry(target, rule, reinterpret<u64>(rule == Rule.FLOAT ? <f64>(<f32>value) : value));
  }
  return true;
}

function hexDigit(byte: u32): u32 {
  return byte - 48 < 10 ? byte - 48 : (byte | 32) - 97 < 6 ? (byte | 32) - 87 : 128;
}

/** What follows a backslash stands for this character. It is outside ASCII if the escape is, or is invalid. */
function escaped(at: usize): u32 {
  const byte = byteAt(at);
  if (byte == QUOTE || byte == BACKSLASH || byte == 47) return byte;
  if (byte == 117) return load<u16>(at, 1) == 0x3030 ? (hexDigit(byteAt(at + 3)) << 4) | hexDigit(byteAt(at + 4)) : 128;
  return byte == 110 ? 10 : byte == 116 ? 9 : byte == 114 ? 13 : byte == 98 ? 8 : byte == 102 ? 12 : 128;
}

/** Copies a string to `extra` without its escapes, and returns the address of its closing quote. */
function unescape(at: usize): usize {
  for (;;) {
    const end = plainEnd(at);
    if (extra + (end - at) >= extraEnd) return 0;
    bytesCopy(extra, at, <u32>(end - at));
    extra += end - at;
    if (byteAt(end) == QUOTE) return end;
    const character = byteAt(end) == BACKSLASH ? escaped(end + 1) : 128;
    if (character > 127) return 0;
    store<u8>(extra++, character);
    at = end + (byteAt(end + 1) == 117 ? 6 : 2);
  }
  return unreachable();
}

function scanString(key: Key, text: usize): usize {
  let end = plainEnd(text);
  let length = <u32>(end - text);
  if (byteAt(end) != QUOTE) {
    const copy = extra;
    if (!(end = unescape(text))) return 0;
    text = copy;
    length = <u32>(extra - copy);
  }
  for (let at = key.targets; at < key.targetsEnd; at += TARGET_BYTES) {
    const target = changetype<Target>(at);
    const rule = target.stringRule;
    if (rule == Rule.TEXT || (rule == Rule.KEYWORD && <f64>length <= target.size)) {
      addEntry(target, rule, ((<u64>length) << 32) | text);
    } else if (rule == Rule.IP && extra + 16 < extraEnd && readIpv4(text, length, extra)) {
      addEntry(target, Rule.KEYWORD, ((<u64>16) << 32) | extra);
      extra += 16;
    } else {
      const millis = rule == Rule.DATE ? readIsoDate(text, length) : NaN;
      if (millis != millis) return 0;
      addEntry(target, rule, reinterpret<u64>(millis));
    }
  }
  return end + 1;
}

/** The tape and the extra bytes each take half of `room`. */
export function plainScan(table: Keys, source: usize, length: u32, room: usize, roomBytes: u32): bool {
  keys = table;
  unknownCount = requiredCount = 0;
  tape = room;
  extra = tapeEnd = room + (roomBytes >> 1);
  extraEnd = room + roomBytes;
  store<u8>(source + length, 0);
  const start = skipSpace(source);
  const end = byteAt(start) == 123 ? scanObject(table.root, start, 0) : 0;
  return end != 0 && skipSpace(end) == source + length && !unknownCount && requiredCount == table.requiredValues;
}

/** Takes one of the keys that the last scan did not know, or returns 0. */
export function plainNextUnknown(): usize {
  return unknownCount ? UNKNOWN_KEYS + 12 * --unknownCount : 0;
}

/** Indexes the last scan's entries from `entry` on. Returns 0, or the first whose field needs a buffer. */
export function plainIndex(entry: usize, doc: u32): usize {
  for (; entry < tape; entry += 16) {
    const target = changetype<Target>(load<usize>(entry));
    if (!target.inverter) return entry;
    const rule = load<Rule>(entry, 4);
    if (rule == Rule.KEYWORD) {
      inverterAddKeyword(target.inverter, doc, load<u32>(entry, 8), load<u32>(entry, 12));
    } else if (rule == Rule.TEXT) {
      inverterAddText(target.inverter, target.values, doc, load<u32>(entry, 8), load<u32>(entry, 12), target.size);
    } else {
      columnAppend(target.values, doc, load<f64>(entry, 8), 0);
    }
  }
  return 0;
}
