import type { Clock } from "../../base/clock.js";
import type { ClusterView } from "../../cluster/cluster-state.js";
import { rowsOf } from "../../cluster/tables.js";
import { Throttle } from "../../cluster/throttle.js";
import { openStore, repositoryOptions, type Repository } from "../../repository/repository.js";
import type { S3Host } from "../../repository/s3-store.js";
import type { Transfer } from "../../repository/shard-files.js";
import type { NamedRepository } from "./actions.js";
import { REPOSITORIES, repositoryRow } from "./records.js";

export interface RepositoryHost extends S3Host {
  readonly cluster: ClusterView;
  readonly clock: Clock;
  readonly newId: () => string;
  /** Whether clients' requests are waiting for this node. */
  readonly isBusy: () => boolean;
}

type Direction = "snapshotBytesPerSecond" | "restoreBytesPerSecond";

/** This node's connections to the registered repositories, each made on first use. */
export class Repositories {
  readonly #open = new Map<string, { readonly definition: string; readonly repository: Promise<Repository> }>();
  readonly #throttles = new Map<string, Record<Direction, Throttle>>();

  constructor(private readonly host: RepositoryHost) {
    host.cluster.onChange((state) => {
      for (const byName of [this.#open, this.#throttles]) {
        for (const name of byName.keys()) if (!rowsOf(state, REPOSITORIES).has(name)) byName.delete(name);
      }
    });
  }

  async get(name: string): Promise<Repository> {
    const { type, settings } = repositoryRow(this.host.cluster.state, name);
    const definition = JSON.stringify([type, settings]);
    const known = this.#open.get(name);
    if (known?.definition === definition) return known.repository;
    const repository = this.connect({ name, type, settings });
    this.#open.set(name, { definition, repository });
    repository.catch(() => this.#open.delete(name));
    return repository;
  }

  /** For one that need not be registered. */
  async connect({ name, ...definition }: NamedRepository): Promise<Repository> {
    const { clock, newId } = this.host;
    return { name, clock, newId, store: await openStore(name, definition, this.host) };
  }

  transfer(name: string, direction: Direction, signal: AbortSignal): Transfer {
    const { cluster, clock, isBusy } = this.host;
    const throttleOf = (rate: Direction): Throttle =>
      new Throttle(clock, () => repositoryOptions(repositoryRow(cluster.state, name))[rate], isBusy);
    const throttles = this.#throttles.get(name) ?? {
      snapshotBytesPerSecond: throttleOf("snapshotBytesPerSecond"),
      restoreBytesPerSecond: throttleOf("restoreBytesPerSecond"),
    };
    this.#throttles.set(name, throttles);
    return { signal, pace: (bytes) => throttles[direction].take(bytes, signal) };
  }
}
