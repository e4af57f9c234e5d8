import { checkpoint } from "../../base/checkpoint.js";
import { TrawlError } from "../../base/errors.js";
import { MAX_CODE_POINT, type CodePointRange, type Expression } from "./expression.js";

/** An expression in normal form. Equal ones are one object, so they can serve as the states of an automaton. */
export interface Language {
  readonly id: number;
  readonly kind: Expression["kind"];
  /** Whether it holds the empty text. */
  readonly nullable: boolean;
  /** A sequence has a head and a tail. */
  readonly parts: readonly Language[];
  readonly ranges: readonly CodePointRange[];
  readonly min: number;
  readonly max: number;
}

type Details = Partial<Pick<Language, "ranges" | "min" | "max">>;

// Whatever number of states a request allows, one pattern gets about a second and some tens of megabytes.
const MAX_WORK = 1_000_000;
const MAX_LANGUAGES = 100_000;
const MAX_DEPTH = 1000;
const [LANGUAGE_BYTES, DERIVATIVE_BYTES] = [280, 56];

export function tooComplex(excess: string): TrawlError {
  const reason = `Determinizing the pattern would require ${excess}`;
  return new TrawlError(400, "too_complex_to_determinize_exception", reason);
}

/**
 * Brzozowski's derivatives: what is left of a language once a character has been read is another language. Unlike
 * the subset construction this takes intersections, complements and counted repeats without expanding anything.
 */
export class Languages {
  readonly #known = new Map<string, Language>();
  readonly #derivatives = new Map<number, Language>();
  #work = 0;
  readonly nothing: Language;
  readonly #emptyText: Language;
  readonly #anyText: Language;

  /** `onGrowth` is told about how many bytes each new thing takes, and may refuse by throwing. */
  constructor(private readonly onGrowth?: (bytes: number) => void) {
    this.nothing = this.#intern("union", [], false);
    this.#emptyText = this.#intern("sequence", [], true);
    this.#anyText = this.#repeat(this.of({ kind: "characters", ranges: [[0, MAX_CODE_POINT]] }), 0, Infinity);
  }

  of(expression: Expression, depth = 0): Language {
    if (depth > MAX_DEPTH) throw tooComplex("too deep a recursion");
    switch (expression.kind) {
      case "characters":
        if (expression.ranges.length === 0) return this.nothing;
        return this.#intern("characters", [], false, { ranges: expression.ranges });
      case "sequence":
        return expression.parts.reduceRight(
          (tail, head) => this.#sequence(this.of(head, depth + 1), tail),
          this.#emptyText,
        );
      case "repeat":
        return this.#repeat(this.of(expression.body, depth + 1), expression.min, expression.max);
      case "complement":
        return this.#complement(this.of(expression.body, depth + 1));
      default:
        return this.#combine(
          expression.kind,
          expression.parts.map((part) => this.of(part, depth + 1)),
        );
    }
  }

  /** The code points at which some set of characters begins or ends, ascending from 0. */
  boundaries(): number[] {
    const ranges = [...this.#known.values()].flatMap((language) => language.ranges);
    const points = new Set([0, ...ranges.flatMap(([first, last]) => [first, last + 1])]);
    return [...points].filter((point) => point <= MAX_CODE_POINT).sort((a, b) => a - b);
  }

  derive(language: Language, codePoint: number, depth = 0): Language {
    if (depth > MAX_DEPTH) throw tooComplex("too deep a recursion");
    const key = language.id * (MAX_CODE_POINT + 1) + codePoint;
    let derivative = this.#derivatives.get(key);
    if (!derivative) {
      this.#charge(1);
      this.onGrowth?.(DERIVATIVE_BYTES);
      derivative = this.#derivative(language, codePoint, depth + 1);
      this.#derivatives.set(key, derivative);
    }
    return derivative;
  }

  #derivative(language: Language, codePoint: number, depth: number): Language {
    const { kind, parts, min, max } = language;
    switch (kind) {
      case "characters":
        return language.ranges.some(([first, last]) => first <= codePoint && codePoint <= last)
          ? this.#emptyText
          : this.nothing;
      case "sequence": {
        if (language === this.#emptyText) return this.nothing;
        const [head, tail] = parts;
        const withinHead = this.#sequence(this.derive(head, codePoint, depth), tail);
        return head.nullable ? this.#combine("union", [withinHead, this.derive(tail, codePoint, depth)]) : withinHead;
      }
      case "repeat": {
        const rest = this.#repeat(parts[0], Math.max(min - 1, 0), max - 1);
        return this.#sequence(this.derive(parts[0], codePoint, depth), rest);
      }
      case "complement":
        return this.#complement(this.derive(parts[0], codePoint, depth));
      default:
        return this.#combine(
          kind,
          parts.map((part) => this.derive(part, codePoint, depth)),
        );
    }
  }

  #sequence(head: Language, tail: Language): Language {
    if (head === this.nothing || tail === this.nothing) return this.nothing;
    if (head === this.#emptyText) return tail;
    if (tail === this.#emptyText) return head;
    return this.#intern("sequence", [head, tail], head.nullable && tail.nullable);
  }

  #repeat(body: Language, min: number, max: number): Language {
    if (max === 0 || body === this.#emptyText) return this.#emptyText;
    if (body === this.nothing) return min === 0 ? this.#emptyText : body;
    return this.#intern("repeat", [body], min === 0 || body.nullable, { min, max });
  }

  #complement(body: Language): Language {
    if (body === this.nothing) return this.#anyText;
    if (body === this.#anyText) return this.nothing;
    return this.#intern("complement", [body], !body.nullable);
  }

  /** Flattening, sorting and dropping repeats is what keeps the number of derivatives finite. */
  #combine(kind: "union" | "intersection", members: readonly Language[]): Language {
    const [neutral, absorbing] = kind === "union" ? [this.nothing, this.#anyText] : [this.#anyText, this.nothing];
    const distinct = new Set(members.flatMap((member) => (member.kind === kind ? member.parts : member)));
    if (distinct.has(absorbing)) return absorbing;
    distinct.delete(neutral);
    const parts = [...distinct].sort((a, b) => a.id - b.id);
    if (parts.length <= 1) return parts[0] ?? neutral;
    const nullable = kind === "union" ? parts.some((part) => part.nullable) : parts.every((part) => part.nullable);
    return this.#intern(kind, parts, nullable);
  }

  #intern(kind: Language["kind"], parts: readonly Language[], nullable: boolean, details: Details = {}): Language {
    this.#charge(parts.length);
    const { ranges = [], min = 0, max = 0 } = details;
    const key = `${kind} ${parts.map((part) => part.id).join()} ${ranges.join()} ${min} ${max}`;
    let language = this.#known.get(key);
    if (!language) {
      this.onGrowth?.(LANGUAGE_BYTES + 3 * key.length);
      language = { id: this.#known.size, kind, nullable, parts, ranges, min, max };
      this.#known.set(key, language);
    }
    return language;
  }

  #charge(work: number): void {
    checkpoint();
    this.#work += work;
    if (this.#work > MAX_WORK || this.#known.size > MAX_LANGUAGES) throw tooComplex("too much work");
  }
}
