/**
 * re2js parses and compiles a pattern. This lays its instructions out in arrays for `search`. They are no part of its
 * documented API, so its version is pinned, and a test compares our matches with its own.
 */
import { createRequire } from "node:module";
import type * as Re2 from "re2js";
import { illegalArgument } from "../errors.js";
import { chargeInstructions, type Costs } from "./costs.js";
import { compiledSize, type Lookaround, type Translation } from "./translate.js";

/** As re2js makes them. */
interface Instruction {
  readonly op: number;
  readonly out: number;
  readonly arg: number;
  readonly runes: ArrayLike<number>;
  matchRune(code: number): boolean;
}

/** The numbers are those of re2js, but for `LOOK`. Any other instruction fails. */
export const [CHOICE, CAPTURE, ASSERTION, MATCH, JUMP, CHARACTER, LOOK] = [1, 3, 4, 6, 7, 8, 12];
const [ONE_CHARACTER, ANY_CHARACTER, ANY_BUT_NEWLINE] = [9, 10, 11];
export const ASCII = 128;

const MAX_SIZE = 30_000;
/** What even an empty program costs, in instructions. */
const FIXED_SIZE = 8;

export interface Look extends Pick<Lookaround, "kind" | "isNegated"> {
  readonly program: Program;
}

function accepts(instruction: Instruction, code: number): boolean {
  const { op, runes } = instruction;
  if (op === ONE_CHARACTER) return code === runes[0];
  return op === ANY_CHARACTER || (op === ANY_BUT_NEWLINE ? code !== 0x0a : instruction.matchRune(code));
}

export class Program {
  readonly start: number;
  /** These four are by instruction. A choice tries `outs` first and then `args`. */
  readonly ops: Uint8Array;
  readonly outs: Int32Array;
  readonly args: Int32Array;
  /** Which of the choices it is. */
  readonly choiceNumbers: Int32Array;
  /** At `ASCII` times an instruction plus a character, whether it takes that. */
  readonly takesAscii: Uint8Array;
  /** By the `args` of a `LOOK`. */
  readonly looks: Look[] = [];
  readonly choiceCount: number = 0;
  /** Without a loop, no match has more code points. */
  readonly characterCount: number = 0;
  /** A start and an end for the match, and for each group. */
  readonly slotCount: number;
  readonly #instructions: readonly Instruction[];

  constructor(translation: Translation, costs: Costs) {
    const expected = compiledSize(translation);
    if (!(expected <= MAX_SIZE)) throw illegalArgument("it is too complex");
    chargeInstructions(FIXED_SIZE + expected, costs);
    const { groups } = translation;
    const { inst, start } = compile(translation.source);
    const size = inst.length;
    this.#instructions = inst;
    this.start = start;
    this.slotCount = 2 * (groups.length + 1);
    this.ops = Uint8Array.from(inst, ({ op }) => (op >= CHARACTER ? CHARACTER : op));
    this.outs = Int32Array.from(inst, ({ out }) => out);
    this.args = Int32Array.from(inst, ({ arg }) => arg);
    this.choiceNumbers = new Int32Array(size);
    this.takesAscii = new Uint8Array(ASCII * size);
    const lookNumbers = groups.map((group) =>
      group.kind === "capture" ? -1 : this.looks.push({ ...group, program: new Program(group.pattern, costs) }) - 1,
    );
    for (let at = 0; at < size; at++) {
      const { arg } = inst[at];
      if (this.ops[at] === CHOICE) this.choiceNumbers[at] = this.choiceCount++;
      else if (this.ops[at] === CHARACTER) {
        this.characterCount++;
        for (let code = 0; code < ASCII; code++) this.takesAscii[ASCII * at + code] = Number(accepts(inst[at], code));
      } else if (this.ops[at] === CAPTURE && lookNumbers[(arg >> 1) - 1] >= 0) {
        this.ops[at] = arg % 2 === 0 ? LOOK : JUMP;
        this.args[at] = lookNumbers[(arg >> 1) - 1];
      }
    }
  }

  takes(instruction: number, code: number): boolean {
    return accepts(this.#instructions[instruction], code);
  }
}

function compile(source: string): { readonly inst: readonly Instruction[]; readonly start: number } {
  // Loaded on first use, as every thread would pay for an import.
  const { RE2JS } = createRequire(import.meta.url)("re2js") as typeof Re2;
  try {
    return (RE2JS.compile(source) as unknown as { re2(): { prog: ReturnType<typeof compile> } }).re2().prog;
  } catch (error) {
    throw illegalArgument((error as Error).message);
  }
}
