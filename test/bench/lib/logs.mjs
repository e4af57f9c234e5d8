// Synthetic service logs. Document i depends only on the seed, the corpus size and i.
import { Random, mix, weighted } from "./random.mjs";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const START = Date.UTC(2024, 2, 4);
export const SPAN = 14 * DAY;
export const MAX_LATE = 10 * MINUTE;

const keyword = { type: "keyword" };
const object = (properties) => ({ properties });
export const LOG_MAPPINGS = object({
  "@timestamp": { type: "date" },
  seq: { type: "long" },
  level: keyword,
  service: keyword,
  host: object({ name: keyword, region: keyword }),
  client: object({ ip: { type: "ip" }, agent: keyword, user: keyword }),
  http: object({
    method: keyword,
    url: keyword,
    status: { type: "integer" },
    bytes: { type: "long" },
    millis: { type: "float" },
  }),
  trace: keyword,
  tags: keyword,
  message: { type: "text" },
});

const split = (text) => text.split(" ");
export const LEVELS = weighted([
  ["INFO", 80],
  ["DEBUG", 11],
  ["WARN", 6],
  ["ERROR", 3],
]);
export const STATUSES = weighted([
  [200, 156],
  [304, 14],
  [201, 6],
  [302, 6],
  [404, 8],
  [400, 3],
  [401, 2],
  [429, 1],
  [500, 3],
  [503, 1],
]);
export const REGIONS = ["north", "west", "east", "south"].flatMap((side) =>
  ["eu", "us", "ap"].map((land) => `${land}-${side}`),
);
export const SERVICES = ["api", "worker", "cache"].flatMap((role) =>
  split("cart search login billing media mail stock orders geo feed ads report").map((name) => `${name}-${role}`),
);
export const TAGS = split("prod edge internal canary mobile batch retry beta audit legacy sampled partner");
export const PHRASES = [
  "request completed",
  "cache miss for key",
  "session opened for user",
  "query finished on replica",
  "connection reset by upstream",
  "token refreshed for client",
  "retrying request after timeout",
  "slow query on primary",
  "message published to queue",
  "rate limit reached for user",
  "job scheduled on worker",
  "failed to open connection",
  "payment declined by issuer",
  "lock wait timeout on table",
  "disk usage above threshold",
];
const METHODS = weighted([
  ["GET", 40],
  ["POST", 7],
  ["PUT", 2],
  ["DELETE", 1],
]);
const COMMON_WORDS = split(
  "the to for in of with from request user on error id after connection failed not cache " +
    "timeout server retry session value query file response client started closed invalid upstream queue token",
);
const SYLLABLES = [..."bdfgklmnprstvz"].flatMap((consonant) => [..."aeiou"].map((vowel) => consonant + vowel));

function invent(count, random, make) {
  const values = new Set();
  while (values.size < count) values.add(make(random));
  return [...values];
}
const inventWord = (r) => Array.from({ length: r.int(2, 4) }, () => r.pick(SYLLABLES)).join("");

export class Logs {
  constructor(seed, count) {
    this.seed = seed;
    this.count = count;
    const random = new Random(seed, "vocabulary");
    this.words = [...COMMON_WORDS, ...invent(50_000, random, inventWord)];
    this.hosts = invent(2000, random, (r) => ({ name: `node-${r.hex()}.internal`, region: r.skewed(REGIONS) }));
    this.urls = invent(
      100_000,
      random,
      (r) => `/v${r.int(1, 3)}/${r.skewed(this.words)}/${r.pick(this.words)}/${r.int(1, 99_999)}`,
    );
    this.agents = invent(
      300,
      random,
      (r) =>
        `Mozilla/5.0 (${r.pick(["X11; Linux x86_64", "Windows NT 10.0", "Android 14", "iPhone"])}) ` +
        `${r.pick(["Chrome", "Firefox", "Safari"])}/${r.int(100, 130)}.0.${r.int(1000, 6999)}`,
    );
  }

  /** Traffic swells and ebbs each day, and one event in fifty arrives late. */
  #time(i, r) {
    const even = (i / this.count) * SPAN;
    const daily = ((0.5 * DAY) / (2 * Math.PI)) * Math.sin((2 * Math.PI * even) / DAY);
    return Math.floor(START + even + daily - r.between(0, r.chance(0.02) ? MAX_LATE : 2000));
  }

  #message(r) {
    let message = `${r.skewed(PHRASES)}:`;
    for (let n = r.int(8, 34) + (r.chance(0.15) ? r.int(0, 30) : 0); n > 0; n--) {
      message += ` ${r.chance(0.06) ? r.zipf(100_000) : r.skewed(this.words)}`;
    }
    return message;
  }

  doc(i) {
    const r = new Random(this.seed, i);
    const visitor = r.chance(0.5) ? r.zipf(1_000_000) : r.int(0, 999_999);
    const ip = mix(visitor + this.seed);
    return {
      "@timestamp": new Date(this.#time(i, r)).toISOString(),
      seq: i,
      level: r.pick(LEVELS),
      service: r.skewed(SERVICES),
      host: r.skewed(this.hosts),
      client: {
        ip: `${1 + (ip % 223)}.${(ip >>> 8) & 255}.${(ip >>> 16) & 255}.${ip >>> 24}`,
        agent: r.skewed(this.agents),
        user: `u${mix(ip).toString(36)}`,
      },
      http: {
        method: r.pick(METHODS),
        url: r.skewed(this.urls),
        status: r.pick(STATUSES),
        bytes: Math.round(r.logNormal(4000, 1.4)),
        millis: Math.round(r.logNormal(35, 1) * 100) / 100,
      },
      trace: r.hex() + r.hex() + r.hex() + r.hex(),
      tags: [...new Set([r.skewed(TAGS), r.skewed(TAGS), r.skewed(TAGS)])],
      message: this.#message(r),
    };
  }
}
