/** The one thing in a repository that changes. Each generation is created only if nobody has created it before. */
import { repositoryError } from "./blob-store.js";
import { decodeRecord, encodeRecord, type Catalog } from "./format.js";
import type { Repository } from "./repository.js";

const FOLDER = "catalog";
const DIGITS = 12;
/** A listing is not taken in one instant. With this many to spare, it cannot miss all of the latest. */
const KEPT_GENERATIONS = 16;
const MAX_ATTEMPTS = 64;

export interface Generation {
  /** Zero for a repository to which nothing has been written. */
  readonly number: number;
  readonly catalog: Catalog;
  /** Blobs of the folder that nobody needs. */
  readonly outdated: readonly string[];
}

/** By repository. This process's own changes take turns rather than race. */
const turns = new WeakMap<Repository, Promise<unknown>>();

function blobOf(generation: number): string {
  return `${FOLDER}/${String(generation).padStart(DIGITS, "0")}`;
}

/** Never an earlier generation in place of a damaged one: it may list snapshots whose blobs are gone. */
export async function readGeneration(repository: Repository): Promise<Generation> {
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const numbers = new Map<string, number>();
    let number = 0;
    for await (const { name } of repository.store.list(FOLDER)) {
      const found = /^catalog\/(\d{12})(\.[\w-]+\.tmp)?$/.exec(name);
      if (found) numbers.set(name, Number(found[1]));
      if (found && !found[2]) number = Math.max(number, Number(found[1]));
    }
    if (number === 0) return { number, catalog: { snapshots: [], claims: [] }, outdated: [] };
    const bytes = await repository.store.read(blobOf(number));
    const outdated = [...numbers].flatMap(([name, each]) => (each <= number - KEPT_GENERATIONS ? name : []));
    if (bytes) return { number, catalog: await decodeRecord(repository, blobOf(number), bytes), outdated };
  }
  throw repositoryError(repository.name, "lists a catalog that cannot be read");
}

export async function readCatalog(repository: Repository): Promise<Catalog> {
  return (await readGeneration(repository)).catalog;
}

/**
 * Applies `change` to the latest catalog until it returns that catalog itself, which it must do once its work is there.
 * Only that reading counts as success: a write may succeed unheard, or take the number of a generation long deleted.
 */
export function changeCatalog(repository: Repository, change: (catalog: Catalog) => Catalog): Promise<Catalog> {
  const run = async (): Promise<Catalog> => {
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const { number, catalog, outdated } = await readGeneration(repository);
      const next = change(catalog);
      if (next === catalog) return catalog;
      const isCreated = await repository.store.create(blobOf(number + 1), await encodeRecord(next));
      if (isCreated) await repository.store.delete(outdated);
    }
    throw repositoryError(repository.name, "is being changed by another writer without pause", 503);
  };
  const result = (turns.get(repository) ?? Promise.resolve()).then(run, run);
  turns.set(repository, result);
  return result;
}
