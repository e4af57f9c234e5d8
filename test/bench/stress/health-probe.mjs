// Checks health from a thread of its own, so that the sending of a flood is not mistaken for a slow node.
// Each message is answered with the slowest check since the one before, in milliseconds.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";

const { urls, auth, ca, servername } = workerData;
const { get } = await import(urls[0].startsWith("https:") ? "node:https" : "node:http");
let slowest = 0;
let startedAt;

parentPort.on("message", () => {
  parentPort.postMessage(Math.max(slowest, performance.now() - (startedAt ?? Infinity)));
  slowest = 0;
});

for (let turn = 0; ; turn++) {
  startedAt = performance.now();
  try {
    const url = `${urls[turn % urls.length]}/_cluster/health`;
    const [response] = await once(get(url, { auth, ca, servername, agent: false }), "response");
    await once(response.resume(), "end");
    slowest = Math.max(slowest, response.statusCode === 200 ? performance.now() - startedAt : Infinity);
  } catch {
    slowest = Infinity;
  }
  startedAt = undefined;
  await sleep(100);
}
