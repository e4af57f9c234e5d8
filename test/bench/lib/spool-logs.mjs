// A thread that makes one share of a spool of logs.
import { parentPort, workerData } from "node:worker_threads";
import { withId, writeBulks } from "./loading.mjs";
import { Logs } from "./logs.mjs";

const { file, seed, count, from, to } = workerData;
const logs = new Logs(seed, count);
parentPort.postMessage(writeBulks(file, from, to, (i) => withId(i, logs.doc(i))));
