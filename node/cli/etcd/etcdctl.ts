import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { TrawlError } from "../../base/errors.js";

const TIMEOUT_MILLIS = 300_000;

export async function etcdctl(...args: string[]): Promise<void> {
  try {
    await promisify(execFile)("etcdctl", args, { timeout: TIMEOUT_MILLIS });
  } catch (error) {
    const { stderr, message } = error as Error & { stderr?: string };
    const cause = stderr?.trim().split("\n").at(-1) || message;
    throw new TrawlError(503, "etcd_exception", `[etcdctl ${args.slice(0, 2).join(" ")}] failed: ${cause}`);
  }
}
