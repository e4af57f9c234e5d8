/** Takes a text apart at fixed delimiters. */
import { illegalArgument, quoted } from "../base/errors.js";
import { ordinaryPath } from "./ingest-document.js";

interface Key {
  readonly name: string;
  /** `+` appends, `?` skips, `*` gives a field's name and `&` its value. */
  readonly modifier: string;
  readonly order: number;
  /** Whether the delimiter after it may repeat. */
  readonly isPadded: boolean;
  readonly delimiter: string;
}

function parseKey(text: string, delimiter: string): Key {
  const isPadded = text.endsWith("->");
  const bare = isPadded ? text.slice(0, -2) : text;
  const modifier = /^[+?*&]?/.exec(bare)![0];
  const order = modifier === "+" ? /\/\d{1,9}$/.exec(bare)?.[0] : undefined;
  const name = bare.slice(modifier.length, bare.length - (order?.length ?? 0));
  if (/^[+?*&]/.test(name))
    throw illegalArgument(`Unable to parse key: ${text} Reason: multiple modifiers are not allowed.`);
  if (name === "" && modifier !== "" && modifier !== "?") {
    throw illegalArgument(`Unable to parse key: ${text} Reason: The key name could be determined`);
  }
  return { name, modifier, order: Number(order?.slice(1) ?? 0), isPadded, delimiter };
}

export class Dissector {
  readonly #prefix: string;
  readonly #keys: Key[];
  /** The places of the keys that make each field, in the order in which they are joined. */
  readonly #fields = new Map<string, number[]>();
  readonly #references: (readonly [name: number, value: number])[] = [];

  constructor(
    private readonly pattern: string,
    private readonly separator: string,
  ) {
    const fail = (reason: string): Error => illegalArgument(`Unable to parse pattern: ${pattern} Reason: ${reason}`);
    const [prefix, ...rest] = pattern.split(/%\{([^}]{0,1000})\}/);
    this.#prefix = prefix;
    const keys = (this.#keys = rest.flatMap((text, i) => (i % 2 === 0 ? parseKey(text, rest[i + 1]) : [])));
    if (keys.length === 0) throw fail("Unable to find any keys or delimiters.");
    const pairs = new Map<string, number[]>();
    const appended = new Set(keys.filter(({ modifier }) => modifier === "+").map(({ name }) => name));
    keys.forEach(({ name, modifier }, i) => {
      if (name === "" || modifier === "?") return;
      const table = modifier === "*" || modifier === "&" ? pairs : this.#fields;
      if ((table === pairs || appended.has(name)) && table.has(name)) table.get(name)!.push(i);
      else table.set(name, [i]);
    });
    for (const places of this.#fields.values()) places.sort((a, b) => keys[a].order - keys[b].order);
    for (const [name, [a, b, ...more]] of pairs) {
      if (b === undefined || more.length > 0 || keys[a].modifier === keys[b].modifier) {
        throw fail(
          `Found invalid key/reference associations: '${name}' Please ensure each '*<key>' is matched with a matching '&<key>`,
        );
      }
      this.#references.push(keys[a].modifier === "*" ? [a, b] : [b, a]);
    }
  }

  dissect(text: string): (readonly [field: string, value: string])[] {
    const values = this.#cut(text);
    if (!values) {
      throw illegalArgument(
        `Unable to find match for dissect pattern: ${this.pattern} against source: ${quoted(text)}`,
      );
    }
    return [
      ...[...this.#fields].map(([name, places]) => [name, places.map((i) => values[i]).join(this.separator)] as const),
      ...this.#references.map(([name, value]) => [ordinaryPath(values[name]), values[value]] as const),
    ];
  }

  #cut(text: string): string[] | undefined {
    if (!text.startsWith(this.#prefix)) return undefined;
    const values: string[] = [];
    let at = this.#prefix.length;
    for (const { delimiter, isPadded } of this.#keys) {
      const end = delimiter === "" ? text.length : text.indexOf(delimiter, at);
      if (end < 0) return undefined;
      values.push(text.slice(at, end));
      at = end + delimiter.length;
      while (isPadded && delimiter !== "" && text.startsWith(delimiter, at)) at += delimiter.length;
    }
    return values;
  }
}
