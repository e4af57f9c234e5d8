/**
 * Keeps two nodes out of one data directory. Each listens on a socket of its own in `DATA/lock` and then tries the
 * others there: one that answers belongs to a live node. The kernel closes a socket however its process ends, so
 * nothing stays locked after a crash, and process ids, which are reused and differ between containers, play no part.
 */
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { within } from "../unix-socket.js";
import { UsageError } from "../usage-error.js";

async function isAlive(directory: string, name: string): Promise<boolean> {
  const socket = within(directory, () => connect({ path: name }));
  try {
    await once(socket, "connect");
    return true;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return code !== "ECONNREFUSED" && code !== "ENOENT";
  } finally {
    socket.destroy();
  }
}

/** The process id of the node that is using the directory, if one is. It takes no lock. */
export async function findLockHolder(dataPath: string): Promise<string | undefined> {
  const directory = join(dataPath, "lock");
  for (const name of existsSync(directory) ? readdirSync(directory) : []) {
    if (name.endsWith(".sock") && (await isAlive(directory, name))) return name.split("-")[1];
  }
  return undefined;
}

/** Call it before anything else in the process uses a relative path. Returns how to unlock. */
export async function lockDataDirectory(dataPath: string, option = "--data"): Promise<() => void> {
  const directory = join(dataPath, "lock");
  mkdirSync(directory, { recursive: true });
  const ownName = `pid-${process.pid}-${randomBytes(6).toString("hex")}.sock`;
  const server = createServer((socket) => socket.destroy()).unref();
  await once(
    within(directory, () => server.listen({ path: ownName })),
    "listening",
  );
  const unlock = (): void => {
    rmSync(join(directory, ownName), { force: true });
    server.close();
  };
  for (const name of readdirSync(directory).filter((other) => other !== ownName && other.endsWith(".sock"))) {
    if (await isAlive(directory, name)) {
      unlock();
      throw new UsageError(
        `the data directory [${dataPath}] is in use by process ${name.split("-")[1]}: stop it, or choose another with ${option}`,
      );
    }
    rmSync(join(directory, name), { force: true });
  }
  return unlock;
}
