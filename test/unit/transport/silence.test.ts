import { defineAction } from "../../../node/base/action.js";
import type { Link, LinkListener } from "../../../node/transport/link.js";
import { NetworkTransport } from "../../../node/transport/network-transport.js";
import { SimulatedClock } from "../../support/simulated-clock.js";

const ignore = (): void => undefined;
const logger = { debug: ignore, info: ignore, warn: ignore, error: ignore };
const wait = defineAction<{ millis: number; bytes?: Uint8Array }, Uint8Array | undefined>("wait");
const BYTES_PER_STEP = 1000;
const STEP_MILLIS = 100;

/** Two nodes, and a slow line between them that can be cut without a word to either. */
function connect() {
  const clock = new SimulatedClock();
  const line = { isCut: false };
  const linkTo = (listener: () => LinkListener): Link => {
    const queue: { frame: Uint8Array; left: number }[] = [];
    const step = (): void => {
      if (line.isCut) return;
      listener().receiving?.();
      if ((queue[0].left -= BYTES_PER_STEP) <= 0) listener().received(queue[0].frame);
      if (queue[0].left <= 0) queue.shift();
      if (queue.length > 0) clock.after(STEP_MILLIS, step);
    };
    const send = (frame: Uint8Array): void => {
      if (queue.push({ frame, left: frame.length }) === 1) clock.after(STEP_MILLIS, step);
    };
    return { queuedBytes: 0, send, close: ignore };
  };
  const dial = (_: string, dialler: LinkListener): Link => {
    const listener = b.accept(linkTo(() => dialler));
    clock.after(0, () => dialler.opened?.());
    return linkTo(() => listener);
  };
  const [a, b]: NetworkTransport[] = ["a", "b"].map(
    (nodeId) =>
      new NetworkTransport({
        identity: { clusterName: "", nodeId, incarnation: "" },
        address: nodeId,
        dial,
        clock,
        logger,
      }),
  );
  a.setPeers(new Map([["b", { transportAddress: "b", incarnation: "" }]]));
  b.handle(wait, ({ millis, bytes }) => new Promise((resolve) => clock.after(millis, () => resolve(bytes))));
  const outcome = async (millis: number, request: Promise<unknown>): Promise<unknown> => {
    let result: unknown = "pending";
    const keep = (value: unknown): unknown => (result = value);
    request.then(keep, keep);
    await clock.advance(millis);
    return result;
  };
  return { a, line, outcome };
}

test("a slow handler is waited for", async () => {
  const { a, outcome } = connect();
  expect(await outcome(61_000, a.send("b", wait, { millis: 60_000 }))).toBeUndefined();
});

test("so are a request and a response that are slow to cross", async () => {
  const { a, outcome } = connect();
  expect(await outcome(65_000, a.send("b", wait, { millis: 0, bytes: new Uint8Array(300_000) }))).toHaveLength(300_000);
});

test("a line that is cut fails its requests, and the next request dials again", async () => {
  const { a, line, outcome } = connect();
  await outcome(5000, a.send("b", wait, { millis: 0 }));
  line.isCut = true;
  const request = a.send("b", wait, { millis: 0 });
  expect(await outcome(9000, request)).toBe("pending");
  expect(await outcome(3000, request)).toMatchObject({ type: "node_disconnected_exception" });
  line.isCut = false;
  expect(await outcome(1000, a.send("b", wait, { millis: 0 }))).toBeUndefined();
});
