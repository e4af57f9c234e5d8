import { randomUUID } from "node:crypto";
import fs from "node:fs/promises";
import { basename, dirname, join, resolve, sep } from "node:path";
import { checkBlobName, repositoryError } from "./blob-store.js";
import type { BlobRange, BlobStore, Chunks, ListedBlob } from "./blob-store.js";

function unless(...codes: string[]): (error: NodeJS.ErrnoException) => undefined {
  return (error) => {
    if (!codes.includes(error.code ?? "")) throw error;
  };
}

/** With every symbolic link followed, as far as the path exists. */
async function realPath(path: string): Promise<string> {
  const real = await fs.realpath(path).catch(unless("ENOENT"));
  return real ?? join(await realPath(dirname(path)), basename(path));
}

function isWithin(root: string, path: string): boolean {
  return path === root || path.startsWith(root.endsWith(sep) ? root : root + sep);
}

async function syncDirectory(path: string): Promise<void> {
  const directory = await fs.open(path, "r");
  await directory.sync().finally(() => directory.close());
}

/** A directory that every master and data node has mounted. It must support hard links, as NFS does. */
export class FsStore implements BlobStore {
  private constructor(
    private readonly repository: string,
    private readonly root: string,
  ) {}

  /** A relative location is below the first of the `allowed` directories. */
  static async open(repository: string, location: string, allowed: readonly string[]): Promise<FsStore> {
    const roots = await Promise.all(allowed.map((path) => realPath(resolve(path))));
    const root = roots.length > 0 && (await realPath(resolve(roots[0], location)).catch(() => undefined));
    if (root && roots.some((each) => isWithin(each, root))) return new FsStore(repository, root);
    const why = roots.length === 0 ? " because this setting is empty" : "";
    const problem = `location [${location}] doesn't match any of the locations specified by path.repo${why}`;
    throw repositoryError(repository, problem, 400);
  }

  async read(name: string, range?: BlobRange): Promise<Buffer | undefined> {
    const file = await fs.open(await this.#pathOf(name), "r").catch(unless("ENOENT"));
    try {
      if (!file || !range) return await file?.readFile();
      const bytes = Buffer.allocUnsafeSlow(range.length);
      let done = 0;
      for (let read = -1; read !== 0 && done < bytes.length; done += read) {
        read = (await file.read(bytes, done, bytes.length - done, range.offset + done)).bytesRead;
      }
      return bytes.subarray(0, done);
    } finally {
      await file?.close();
    }
  }

  write(name: string, _: number, chunks: Chunks): Promise<void> {
    return this.#publish(name, chunks, fs.rename);
  }

  /** Unlike a rename, a link never replaces its target, and NFS makes that decision on the server. */
  async create(name: string, bytes: Uint8Array): Promise<boolean> {
    const linked = this.#publish(name, [bytes], fs.link).then(() => true);
    return (await linked.catch(unless("EEXIST"))) ?? false;
  }

  async *list(folder: string): AsyncGenerator<ListedBlob> {
    const path = await this.#pathOf(folder);
    for (const name of (await fs.readdir(path).catch(unless("ENOENT"))) ?? []) {
      const stats = await fs.lstat(join(path, name)).catch(unless("ENOENT"));
      if (stats?.isDirectory()) yield* this.list(`${folder}/${name}`);
      else if (stats?.isFile()) yield { name: `${folder}/${name}`, sizeBytes: stats.size };
    }
  }

  async delete(names: readonly string[]): Promise<void> {
    const folders = new Set<string>();
    for (const name of names) {
      const path = await this.#pathOf(name);
      await fs.rm(path, { force: true });
      if (name.split("/").length > 2) folders.add(dirname(path));
    }
    for (const folder of folders) await fs.rmdir(folder).catch(unless("ENOTEMPTY", "EEXIST", "ENOENT"));
  }

  async #publish(name: string, chunks: Chunks, move: (from: string, to: string) => Promise<void>): Promise<void> {
    const path = await this.#pathOf(name);
    const folder = dirname(path);
    const firstMade = await fs.mkdir(folder, { recursive: true });
    for (let made = folder; firstMade && made.length >= firstMade.length; made = dirname(made)) {
      await syncDirectory(dirname(made));
    }
    const temporary = `${path}.${randomUUID()}.tmp`;
    const file = await fs.open(temporary, "wx");
    try {
      await fs
        .writeFile(file, chunks)
        .then(() => file.datasync())
        .finally(() => file.close());
      await move(temporary, path);
      await syncDirectory(folder);
    } finally {
      await fs.rm(temporary, { force: true });
    }
  }

  async #pathOf(name: string): Promise<string> {
    checkBlobName(name);
    const path = await realPath(join(this.root, name));
    if (isWithin(this.root, path)) return path;
    throw repositoryError(this.repository, `[${name}] is a link that leads out of the repository`);
  }
}
