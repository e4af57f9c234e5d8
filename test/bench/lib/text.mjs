// The text track: two English dictionaries from Debian, one document per entry, and searches drawn from them.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { gunzipSync } from "node:zlib";
import { Random } from "./random.mjs";

const DICTIONARIES = ["gcide", "wn"];
const DICTD = "usr/share/dictd";
const BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

export const TEXT_MAPPINGS = {
  properties: { title: { type: "text" }, body: { type: "text" }, book: { type: "keyword" } },
};

/** The dictionary's path without an extension: the installed one, or else one unpacked into the cache. */
function locate(name) {
  const cache =
    process.env.RACE_CACHE ?? path.join(process.env.XDG_CACHE_HOME || path.join(os.homedir(), ".cache"), "trawl-race");
  const dir = path.join(cache, `dict-${name}`);
  const found = ["/", dir].map((root) => path.join(root, DICTD, name)).find((base) => fs.existsSync(`${base}.index`));
  if (found) return found;
  fs.mkdirSync(dir, { recursive: true });
  execFileSync("apt-get", ["download", `dict-${name}`], { cwd: dir, stdio: "pipe" });
  execFileSync("dpkg-deb", ["-x", fs.readdirSync(dir).find((file) => file.endsWith(".deb")), "."], { cwd: dir });
  return path.join(dir, DICTD, name);
}

/** Drops pronunciations, source notes and markup, and keeps the prose with its punctuation. */
const clean = (entry) =>
  entry
    .replace(/\\[^\\\n]*\\|\[(1913 Webster|WordNet|PJC|Webster 1913)[^\]]*\]|[{}]/g, "")
    .replace(/[^!-~]+/g, " ")
    .trim();

function entries(book) {
  const base = locate(book);
  const text = gunzipSync(fs.readFileSync(`${base}.dict.dz`));
  const number = (digits) => [...digits].reduce((n, digit) => n * 64 + BASE64.indexOf(digit), 0);
  const byOffset = new Map(); // several headwords can share an entry
  for (const line of fs.readFileSync(`${base}.index`, "latin1").split("\n")) {
    const [title, offset, length] = line.split("\t");
    if (!length || title.startsWith("00") || byOffset.has(offset)) continue;
    byOffset.set(offset, () => ({
      title,
      body: clean(text.latin1Slice(number(offset), number(offset) + number(length))),
      book,
    }));
  }
  return [...byOffset.values()];
}

/** At most `limit` documents, in a seeded order. */
export function loadText(seed, limit) {
  const random = new Random(seed, "text");
  return DICTIONARIES.flatMap(entries)
    .map((read) => ({ read, order: random.float() }))
    .sort((a, b) => a.order - b.order)
    .slice(0, limit)
    .map(({ read }) => read());
}

export function textOperations(docs) {
  const sample = docs.slice(0, 30_000).map((doc) => doc.body.toLowerCase());
  const frequency = new Map();
  for (const body of sample) {
    for (const word of new Set(body.match(/[a-z]{2,}/g))) frequency.set(word, (frequency.get(word) ?? 0) + 1);
  }
  const ranked = [...frequency.keys()].sort((a, b) => frequency.get(b) - frequency.get(a));
  const stopWords = new Set(ranked.slice(0, 50));
  const longWords = ranked.filter((word) => word.length >= 6).slice(0, 10_000);
  const clauses = sample
    .flatMap((body) => body.match(/\b[a-z]{2,}( [a-z]{2,})+\b/g) ?? [])
    .map((clause) => clause.split(" "));

  /** Neighbouring words of real prose, so that every phrase and conjunction has a match. */
  function passage(r, length, accept = () => true) {
    for (let tries = 0; tries < 100_000; tries++) {
      const clause = r.pick(clauses);
      if (clause.length < length) continue;
      const from = r.int(0, clause.length - length);
      const words = clause.slice(from, from + length);
      if (accept(words)) return words.join(" ");
    }
    throw new Error("the text corpus is too small to draw queries from");
  }
  const stops = (words) => words.filter((word) => stopWords.has(word)).length;
  const topic = (r) => passage(r, r.int(2, 3), (words) => words.length - stops(words) >= 2);
  const wordy = (r) => passage(r, 3, (words) => stops(words) >= 2);
  const misspelt = (r) => {
    const letters = [...r.pick(longWords)];
    letters[r.int(1, letters.length - 1)] = r.pick("aeioustn");
    return letters.join("");
  };

  const termBetween = (from, to) => (r) => ({ term: { body: ranked[r.int(from, Math.min(to, ranked.length - 1))] } });
  const and = (words) => (r) => ({ match: { body: { query: words(r), operator: "and" } } });
  const or = (words) => (r) => ({ match: { body: words(r) } });
  const phrase = (words, slop) => (r) => ({ match_phrase: { body: { query: words(r), slop } } });
  const top = (query, extra) => (r) => ({ query: query(r), size: 10, track_total_hits: false, ...extra });
  const count = (query) => (r) => ({ query: query(r), size: 0, track_total_hits: true });

  const top10 = {
    "term-common": top(termBetween(0, 1000)),
    "term-rare": top(termBetween(1000, 30_000)),
    and: top(and(topic)),
    "and-common": top(and(wordy)),
    or: top(or(topic)),
    "or-long": top(or((r) => passage(r, r.int(6, 9)))),
    "or-with-count": top(or(wordy), { track_total_hits: true }),
    phrase: top(phrase(topic)),
    "phrase-common": top(phrase(wordy)),
    "phrase-slop": top(phrase(topic, 2)),
    prefix: top((r) => ({ prefix: { body: r.pick(longWords).slice(0, r.int(3, 5)) } })),
    fuzzy: top((r) => ({ fuzzy: { body: { value: misspelt(r), fuzziness: "AUTO" } } })),
    "multi-match": top((r) => ({ multi_match: { query: topic(r), fields: ["title^2", "body"], tie_breaker: 0.3 } })),
    "highlight-whole": top(or(topic), { highlight: { fields: { body: { number_of_fragments: 0 } } } }),
    "highlight-snippets": top(or(topic), {
      highlight: { fields: { body: { number_of_fragments: 3, fragment_size: 100 } } },
    }),
  };
  const counts = {
    "count-term": count(termBetween(0, 3000)),
    "count-and": count(and(wordy)),
    "count-or": count(or(wordy)),
    "count-phrase": count(phrase(wordy)),
  };
  return Object.entries({ "text-top10": top10, "text-count": counts }).flatMap(([group, table]) =>
    Object.entries(table).map(([name, draw]) => ({ group, name, kind: "search", draw })),
  );
}

export const TEXT_MIX = ["and-common", "and", "or", "phrase", "multi-match", "count-and"];
