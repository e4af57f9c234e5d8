/** A write worker times the documents, and the main thread, which has the logger, writes the lines. */
import { defineAction } from "../../base/action.js";
import type { Channel } from "../../base/channel.js";
import type { Clock } from "../../base/clock.js";
import type { Logger } from "../../base/logger.js";
import type { SlowWrite } from "../../engine/writer-host.js";
import { LineAllowance, MAX_SOURCE_LENGTH, writeSlowLine, type SlowLine } from "./slow-line.js";

interface SlowWriteLine extends SlowLine {
  readonly operation: string;
  readonly id: string;
  readonly routing: string | undefined;
}

const slowWrite = defineAction<SlowWriteLine, void>("slow-write");

/** On a write worker. */
export function slowWriteReporter(main: Channel, clock: Clock): (write: SlowWrite) => void {
  const allowance = new LineAllowance(clock);
  return ({ request: { kind, id, routing, body }, threshold, tookMillis, index, shard, sourceBytes }) => {
    const shown = body.subarray(0, Math.min(sourceBytes, MAX_SOURCE_LENGTH));
    const allowed = allowance.take(shown.length);
    if (!allowed) return;
    // As a stream, it leaves out a character that the limit cuts in two.
    const source = sourceBytes > 0 ? new TextDecoder().decode(shown, { stream: true }) : undefined;
    const truncated = (sourceBytes > 0 && shown.length < body.length) || undefined;
    const line = { threshold, took_millis: tookMillis, index, shard, operation: kind, id, routing, source, truncated };
    main.notify(slowWrite, { ...line, ...allowed });
  };
}

/** On the main thread. */
export function logSlowWrites(workers: readonly Channel[], logger: Logger): void {
  for (const worker of workers) worker.handle(slowWrite, (line) => writeSlowLine(logger, line, "slow write"));
}
