// Random documents, and the slow, obvious account of what a segment of them must hold.
import { bytes, f64, i32, scratch, u8, withScratch, zeroedScratch } from "../../../../node/kernels/heap.js";
import { Phrase } from "../../../../node/kernels/phrases.js";
import { walkerSeek } from "../../../../node/kernels/walker.js";
import { encodeLength } from "../../../../node/engine/segment/length-norm.js";
import { SegmentBuffer } from "../../../../node/engine/segment/segment-buffer.js";
import { WINDOW_BYTES, WINDOW_DOCS } from "../../../../node/engine/segment/segment.js";
import { ParsedDocument } from "../../../../node/mapping/parsed-document.js";

const GAP = 100;
const word = (r, variety) => `w${Math.floor(variety ** r.float()).toString(36)}`;
const wide = (value) => (Number.isSafeInteger(Number(value)) ? Number(value) : value);

let ticks = 0;
const NUMBERS = {
  counter: () => (ticks += 3),
  constant: () => 7,
  stepped: (r) => 1_700_000_000_000 + 1000 * r.int(-5000, 5000),
  spread: (r) => r.int(-(2 ** 52), 2 ** 52),
  decimal: (r) => r.int(-99_999, 99_999) / 100,
  float: (r) => Math.fround(r.int(0, 99_999) / 100),
  noise: (r) => Math.fround(r.float()),
  double: (r) => r.pick([r.float(), -0.5, 1e300, 2 ** -1074]),
  long: (r) => wide(r.pick([2n ** 53n, -(2n ** 63n) + 9n, 2n ** 64n - 9n, 0n]) + BigInt(r.int(-8, 8))),
};
const KEYWORDS = {
  few: (r) => r.pick(["", "a", "é", "😀", "ｚ"]),
  coded: (r) => {
    const alphabet = r.pick(["0123456789", "0123456789abcdef", "0123456789ABCDEF", "09af-.:_", "0aZ"]);
    return Array.from({ length: r.pick([32, r.int(5, 45)]) }, () => r.pick([...alphabet])).join("");
  },
  many: (r) => `${"shared/prefix/".repeat(r.int(0, 2))}${word(r, 20_000)}${"\0".repeat(r.int(0, 1))}`,
};
export const FIELDS = [
  ...Object.keys(NUMBERS).map((path) => ({ path, storage: "number" })),
  ...Object.keys(KEYWORDS).map((path) => ({ path, storage: "keyword" })),
  { path: "text", storage: "text" },
];

/** Each is `{ stored, values, nested }`, where `values` has a list per field and `nested` is a list of such. */
export function randomDocuments(r, count, firstSeqNo, withNested) {
  ticks = firstSeqNo;
  const shapes = FIELDS.map(() => r.pick([() => 1, () => 1, () => r.int(0, 3), () => Number(r.chance(0.001))]));
  const sentence = () => Array.from({ length: r.chance(0.002) ? 700 : r.int(0, 8) }, () => word(r, 500));
  const values = () =>
    Object.fromEntries(
      FIELDS.map(({ path }, i) => [
        path,
        Array.from({ length: shapes[i]() }, () => (NUMBERS[path] ?? KEYWORDS[path] ?? sentence)(r)),
      ]),
    );
  return Array.from({ length: count }, (_, i) => ({
    stored: {
      id: `é${firstSeqNo + i}`.slice(r.int(0, 1)),
      routing: r.pick([undefined, "", "north"]),
      version: r.pick([1, 300, 2 ** 53 - 1]),
      seqNo: firstSeqNo + i,
      primaryTerm: 3,
      source: new TextEncoder().encode(
        JSON.stringify({ text: sentence().join(" "), padding: "-".repeat(r.int(0, 90)) }),
      ),
    },
    values: values(),
    nested: withNested ? Array.from({ length: r.int(0, 2) }, values) : [],
  }));
}

export function writeDocuments(disk, path, documents, options, previous) {
  const buffer = new SegmentBuffer();
  const parsed = new ParsedDocument();
  const add = (values) => {
    for (const field of FIELDS) {
      for (const value of values[field.path]) {
        if (field.storage === "number") parsed.addNumber(field, value);
        else if (field.storage === "keyword") parsed.addKeyword(field, value);
        else if (value.length % 2) parsed.addStandardText(field, value.join(" ").toUpperCase(), GAP);
        else {
          value.forEach((term, position) => parsed.addToken(field, term, position));
          parsed.endTokens(field, value.length - 1, GAP);
        }
      }
    }
  };
  for (const { stored, values, nested } of documents) {
    parsed.reset(stored.source);
    for (const child of nested) {
      add(child);
      parsed.endNested("child");
    }
    add(values);
    buffer.add(parsed, stored);
  }
  try {
    return buffer.write(disk, path, options, previous);
  } finally {
    buffer.release();
  }
}

const compare = (a, b) =>
  typeof a === "string" ? Buffer.compare(Buffer.from(a), Buffer.from(b)) : a < b ? -1 : Number(a > b);

export function sortDocuments(documents, sort) {
  const order = ({ field, descending, mode, missing }, a, b) => {
    const [x, y] = [a, b].map(({ values }) => values[field].toSorted(compare).at(mode === "min" ? 0 : -1));
    if (x === undefined || y === undefined)
      return (Number(x === undefined) - Number(y === undefined)) * (missing === "last" ? 1 : -1);
    return descending ? compare(y, x) : compare(x, y);
  };
  return documents.toSorted(
    (a, b) => sort.reduce((found, key) => found || order(key, a, b), 0) || a.stored.seqNo - b.stored.seqNo,
  );
}

function expectedField(rows, { path, storage }) {
  const postings = new Map();
  const occur = (term, doc) => {
    if (!postings.has(term)) postings.set(term, []);
    const list = postings.get(term);
    if (list.at(-1)?.[0] !== doc) list.push([doc]);
    return list.at(-1);
  };
  const column = rows.map((values, doc) => {
    if (storage === "number") return values[path].toSorted(compare);
    if (storage === "keyword") return [...new Set(values[path])].sort(compare).filter((term) => occur(term, doc));
    let position = 0;
    for (const sentence of values[path]) {
      for (const term of sentence) occur(term, doc).push(position++);
      position += GAP;
    }
    return values[path].length > 0 ? [encodeLength(values[path].flat().length)] : [];
  });
  return { column, postings: [...postings].sort(([a], [b]) => compare(a, b)) };
}

function readPostings(segment, { path, storage }) {
  const all = [];
  for (const cursor = segment.terms(path)?.cursor(); cursor?.next();) {
    withScratch(() => {
      const postings = cursor.postings();
      const walker = segment.terms(path).walker(segment.terms(path).find(cursor.term()));
      const positionsIn = positionsOf(segment.terms(path), cursor);
      const list = [];
      for (let block = 0; block < postings.blockCount; block++) {
        for (let i = 0, count = postings.load(block); i < count; i++) {
          const doc = i32[(postings.docs >> 2) + i];
          const frequency = i32[(postings.frequencies() >> 2) + i];
          const positions = storage === "text" && positionsIn(doc);
          list.push(positions ? [doc, ...positions] : [doc]);
          const impacts = postings.impacts + 4 * block;
          const bounded =
            !positions ||
            (u8[impacts + Math.min(frequency, 3) - 1] <= u8[segment.norms(path) + doc] &&
              u8[impacts + 3] >= Math.min(frequency, 255));
          if (!bounded || walkerSeek(walker, doc) !== doc) throw new Error(`wrong skip entry for document ${doc}`);
        }
      }
      all.push([Buffer.from(cursor.term()).toString(), list]);
    });
  }
  return all;
}

function readColumn(segment, { path, storage }, terms) {
  const cursor = segment.column(path)?.cursor();
  return Array.from({ length: segment.docCount }, (_, doc) => {
    if (!cursor) return [];
    cursor.load(Math.floor(doc / WINDOW_DOCS));
    const [starts, i] = [cursor.starts() >> 2, doc % WINDOW_DOCS];
    const [from, to] = starts ? [i32[starts + i], i32[starts + i + 1]] : [i, i + 1];
    const value = (index) =>
      storage === "keyword" ? terms[i32[(cursor.ordinals() >> 2) + index]] : cursor.exact(index);
    return Array.from({ length: to - from }, (_, k) => value(from + k));
  });
}

const setBits = (address, count) =>
  Array.from({ length: count }, (_, doc) => doc).filter((doc) => u8[address + (doc >> 3)] & (1 << (doc & 7)));
// Far quicker than toEqual on large values.
const show = (value) => JSON.stringify(value, (_, item) => (typeof item === "bigint" ? `${item}n` : item));

function checkRanges(r, segment, path, column) {
  const values = column.flat();
  const bitset = scratch(segment.windowCount * WINDOW_BYTES);
  const cursor = segment.column(path).cursor();
  for (let trial = 0; trial < 4; trial++) {
    const [min, max] = [
      r.pick([-Infinity, r.pick(values), r.pick(values)]),
      r.pick([Infinity, r.pick(values), r.pick(values)]),
    ];
    for (let window = 0; window < segment.windowCount; window++)
      cursor.matchRange(window, min, max, bitset + window * WINDOW_BYTES);
    const expected = column.flatMap((own, doc) => (own.some((value) => value >= min && value <= max) ? [doc] : []));
    expect(show(setBits(bitset, segment.windowCount * WINDOW_DOCS))).toBe(show(expected));
  }
  const first = column.slice(0, WINDOW_DOCS).flat().map(Number);
  cursor.load(0);
  expect(show([...f64.subarray(cursor.doubles() >> 3, (cursor.doubles() >> 3) + first.length)])).toBe(show(first));
  expect(segment.column(path).maxes[0]).toBe(first.reduce((a, b) => Math.max(a, b), -Infinity));
}

function checkSeeks(r, segment, path, postings) {
  const cursor = segment.terms(path).cursor();
  const terms = postings.map(([term]) => Buffer.from(term));
  for (let trial = 0; trial < 60; trial++) {
    const near = r.chance(0.5) ? r.int(0, terms.length - 1) : Math.min(terms.length - 1, cursor.ordinal + r.int(1, 40));
    const target = r.pick([
      terms[near],
      terms[near].subarray(0, -1),
      Buffer.concat([terms[near], Buffer.of(r.pick([0, 255]))]),
    ]);
    const ordinal = terms.findIndex((term) => term.compare(target) >= 0);
    expect([cursor.seek(target), cursor.ordinal]).toEqual(
      ordinal < 0 ? [false, terms.length] : [terms[ordinal].equals(target), ordinal],
    );
    if (r.chance(0.5) && ordinal >= 0) continue;
    cursor.seekOrdinal(near);
    expect(bytes.toString("utf8", cursor.termAddress, cursor.termAddress + cursor.termLength)).toBe(postings[near][0]);
    if (trial % 10) continue;
    const bitset = zeroedScratch(segment.windowCount * WINDOW_BYTES);
    cursor.addDocsTo(bitset);
    expect(show(setBits(bitset, segment.docCount))).toBe(show(postings[near][1].map(([doc]) => doc)));
  }
}

export function expectSegmentToHold(r, segment, documents) {
  const rows = documents.flatMap(({ values, nested }) => [...nested, values]);
  expect([segment.docCount, segment.rootCount]).toEqual([rows.length, documents.length]);
  for (const field of FIELDS) {
    withScratch(() => {
      const { column, postings } = expectedField(rows, field);
      expect(show(readPostings(segment, field))).toBe(show(postings));
      expect(
        show(
          readColumn(
            segment,
            field,
            postings.map(([term]) => term),
          ),
        ),
      ).toBe(show(column));
      if (field.storage === "number" && segment.column(field.path)) checkRanges(r, segment, field.path, column);
      if (postings.length === 0) return;
      checkSeeks(r, segment, field.path, postings);
      const occurrences = postings.flatMap(([, list]) => list);
      expect(segment.terms(field.path)).toMatchObject({
        docCount: new Set(occurrences.map(([doc]) => doc)).size,
        totalFrequency: occurrences.reduce((sum, posting) => sum + Math.max(1, posting.length - 1), 0),
      });
    });
  }
  let root = -1;
  const describe = ({ source, ...rest }) => show([rest, Buffer.from(source).toString()]);
  const wrong = documents.filter(({ stored, nested }) => {
    root += nested.length + 1;
    const found = show(segment.findId(stored.id)) === `[${root}]` && segment.firstNested(root) === root - nested.length;
    return !found || describe(segment.document(root)) !== describe(stored);
  });
  expect(wrong).toEqual([]);
  expect(segment.findId("absent")).toEqual([]);
}

/** Reads a text term's positions, by document. */
export function positionsOf(dictionary, cursor) {
  const phrase = new Phrase([{ position: 0, walkers: [dictionary.walker(cursor.entry())] }], 0);
  return (doc) => phrase.leadPositions(doc);
}
