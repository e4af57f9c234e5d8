import { createContext, Script } from "node:vm";
import { TrawlError } from "../../node/base/errors.js";
import type { Random } from "../support/random.js";
import type { Reply, TestNode } from "../support/start-node.js";

/** One parser, and how to make inputs for it. */
export interface Target<Input = unknown> {
  /** How many inputs the short run tries. */
  readonly cases: number;
  generate(random: Random): Input;
  /** Whether the input was accepted rather than properly refused. It throws for anything else. */
  check(input: Input, node: () => Promise<TestNode>): boolean | Promise<boolean>;
}

export interface HttpInput {
  readonly method: string;
  readonly path: string;
  readonly body?: string | Uint8Array;
}

/** No input is large, so one that takes this long is a hang even on a busy machine. */
export const HANG_MILLIS = 20_000;

// Only a script can be interrupted in the middle of a loop.
const sandbox = createContext({ job: undefined });
const callJob = new Script("job()");

/** For code that runs in this process. By default a proper refusal is a `TrawlError` below 500. */
export function accepts(
  job: () => unknown,
  isRefusal = (error: unknown): boolean => error instanceof TrawlError && error.status < 500,
): boolean {
  sandbox.job = job;
  try {
    callJob.runInContext(sandbox, { timeout: HANG_MILLIS, displayErrors: false });
    return true;
  } catch (error) {
    if (error.code !== "ERR_SCRIPT_EXECUTION_TIMEOUT" && isRefusal(error)) return false;
    throw error;
  }
}

/** A fault of ours may also hide in one item or shard of a 200. */
const UNEXPECTED = /"type" ?: ?"exception"/;

/** Throws for a 500, for no answer, and for a reply that says it is JSON and is not. */
export async function exchange(node: TestNode, { method, path, body }: HttpInput): Promise<Reply> {
  let timer: NodeJS.Timeout | undefined;
  const hang = new Promise<never>(
    (_, reject) => (timer = setTimeout(() => reject(new Error("no answer")), HANG_MILLIS)),
  );
  const logged = node.log.length;
  const reply = await Promise.race([node.request(method, path, body), hang]).finally(() => clearTimeout(timer));
  // Elasticsearch gives this status to a search that timed out and may not answer in part.
  const isFault = reply.status === 500 && !reply.text.includes("Time exceeded");
  if (!isFault && !UNEXPECTED.test(reply.text)) return reply;
  throw new Error([`${reply.status} ${reply.text.slice(0, 400)}`, ...node.log.slice(logged)].join("\n"));
}
