import { pino } from "pino";
import type { Event } from "../../../../operator/api/kubernetes.js";
import { Events, type Notice } from "../../../../operator/reconcile/events.js";
import { SimulatedClock } from "../../../support/simulated-clock.js";

function recorder() {
  const clock = new SimulatedClock();
  const sent: string[] = [];
  const create = async (_: unknown, event: Event) => void sent.push(event.message!);
  const events = new Events({ create } as never, clock, pino({ level: "silent" }));
  const say = (message: string, more: Partial<Notice> = {}, generation = 1) =>
    events.record(
      { apiVersion: "trawl.dev/v1alpha1", kind: "SearchCluster", metadata: { name: "logs", uid: "1", generation } },
      { type: "Normal", reason: "Draining", message, ...more },
    );
  return { clock, sent, say };
}

test("a message is repeated only after a quarter of an hour, or for a new spec", async () => {
  const { clock, sent, say } = recorder();
  for (const message of ["hot-4", "hot-3", "hot-4"]) await say(message);
  await say("hot-3", {}, 2);
  await clock.advance(15 * 60_000);
  await say("hot-4");
  expect(sent).toEqual(["hot-4", "hot-3", "hot-3", "hot-4"]);
});

test("progress is reported twice a minute", async () => {
  const { clock, sent, say } = recorder();
  for (let left = 70; left > 0; left--) {
    await say(`${left} shards left`, { isProgress: true });
    await clock.advance(1000);
  }
  expect(sent).toEqual(["70 shards left", "40 shards left", "10 shards left"]);
});
