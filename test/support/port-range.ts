import { randomInt } from "node:crypto";
import { createServer, type Server } from "node:net";

const PORTS_PER_CLUSTER = 100;
// Below the ports that systems give to outgoing connections, one of which could take the port of a node that is down.
const FIRST_PORT = 12_000;
const RANGES = 64;

function listen(port: number): Promise<Server | undefined> {
  return new Promise((resolve) => {
    const server = createServer().unref();
    server.once("error", () => resolve(undefined));
    server.listen(port, "127.0.0.1", () => resolve(server));
  });
}

async function allFree(first: number): Promise<boolean> {
  for (let port = first; port < first + PORTS_PER_CLUSTER; port++) {
    const server = await listen(port);
    if (!server) return false;
    await new Promise((closed) => server.close(closed));
  }
  return true;
}

/** Free ports for one cluster. Listening on the port after them keeps other test processes away until `release`. */
export async function reservePorts(): Promise<{ first: number; release(): void }> {
  const start = randomInt(RANGES);
  for (let tried = 0; tried < RANGES; tried++) {
    const first = FIRST_PORT + ((start + tried) % RANGES) * (PORTS_PER_CLUSTER + 1);
    const claim = await listen(first + PORTS_PER_CLUSTER);
    if (claim && (await allFree(first))) return { first, release: () => void claim.close() };
    claim?.close();
  }
  throw new Error(`there are no ${PORTS_PER_CLUSTER} free ports in a row from ${FIRST_PORT}`);
}
