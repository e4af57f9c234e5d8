/**
 * How a master node gives orders to the `trawl etcd` beside it: a Unix socket in the data directory, which both have
 * even as two containers. Each connection carries one order and its answer, as JSON.
 */
import { once } from "node:events";
import { chmodSync, rmSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { TrawlError, type ErrorData } from "../../base/errors.js";
import type { EtcdOrder, EtcdOutcome } from "../../http/routes/cluster/this-master.js";
import { lockDataDirectory } from "../data/data-lock.js";
import { within } from "../unix-socket.js";

export type ControlRequest = EtcdOrder | { readonly kind: "status" };
export type ControlAnswer = EtcdOutcome & { readonly authorities?: string };

const DIRECTORY = "etcd-control";
const SOCKET = "orders-1";

/** Unlike iterating over the socket, this leaves it open for the answer. */
async function receive<Message>(socket: Socket): Promise<Message> {
  const chunks: Buffer[] = [];
  socket.on("data", (chunk: Buffer) => chunks.push(chunk));
  await once(socket, "end");
  return JSON.parse(Buffer.concat(chunks).toString()) as Message;
}

/** Refuses to be the second `trawl etcd` of a data directory. Returns how to stop. */
export async function serveControl(
  dataPath: string,
  handle: (request: ControlRequest) => Promise<ControlAnswer>,
): Promise<() => void> {
  const directory = join(dataPath, DIRECTORY);
  const unlock = await lockDataDirectory(directory);
  chmodSync(directory, 0o700);
  rmSync(join(directory, SOCKET), { force: true });
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    socket.on("error", () => socket.destroy());
    void receive<ControlRequest>(socket)
      .then(handle)
      .then(
        (answer) => ({ answer }),
        (error: unknown) => ({ error: TrawlError.from(error).toData() }),
      )
      .then((reply) => socket.end(JSON.stringify(reply)));
  });
  await once(
    within(directory, () => server.listen({ path: SOCKET })),
    "listening",
  );
  return () => {
    within(directory, () => server.close());
    unlock();
  };
}

export async function askControl(
  dataPath: string,
  request: ControlRequest,
  signal?: AbortSignal,
): Promise<ControlAnswer> {
  let reply: { answer: ControlAnswer } | { error: ErrorData };
  try {
    const socket = within(join(dataPath, DIRECTORY), () => connect({ path: SOCKET, signal }));
    reply = await receive(socket.end(JSON.stringify(request)));
  } catch (error) {
    const reason = `no [trawl etcd] answers for [${dataPath}]: ${(error as Error).message}`;
    throw new TrawlError(503, "etcd_exception", reason);
  }
  if ("error" in reply) throw TrawlError.fromData(reply.error);
  return reply.answer;
}
