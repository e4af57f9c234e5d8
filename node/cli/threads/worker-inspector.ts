import type { Session } from "node:inspector/promises";

export interface InspectedThread {
  readonly name: string;
  /** A call of the inspector's protocol. It stays unsettled if the thread does not answer. */
  post(method: string, params?: object): Promise<unknown>;
}

/**
 * The workers that are running. The inspector interrupts a worker to deliver a message, so one that is deep in a search
 * answers too, where a message on its port would wait for the search to end.
 */
export async function inspectWorkers(session: Session): Promise<InspectedThread[]> {
  const workers: InspectedThread[] = [];
  const waiting = new Map<number, (result: unknown) => void>();
  let lastId = 0;
  session.on("NodeWorker.receivedMessageFromWorker", ({ params }) => {
    const { id, result } = JSON.parse(params.message) as { id: number; result?: unknown };
    waiting.get(id)?.(result);
  });
  session.on("NodeWorker.attachedToWorker", ({ params: { sessionId, workerInfo } }) => {
    workers.push({
      // A title is like "[worker 2] search".
      name: `${workerInfo.title.split("] ").at(-1)}#${workerInfo.workerId}`,
      post: (method, params) =>
        new Promise((resolve, reject) => {
          const id = ++lastId;
          waiting.set(id, resolve);
          const message = JSON.stringify({ id, method, params });
          session.post("NodeWorker.sendMessageToWorker", { sessionId, message }).catch(reject);
        }),
    });
  });
  await session.post("NodeWorker.enable", { waitForDebuggerOnStart: false });
  return [...workers];
}
