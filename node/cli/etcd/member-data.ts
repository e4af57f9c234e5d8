/**
 * A member's data directory, and its replacement by a restore or a reset. The new one is built as `DIR.partial`, and
 * decided on by its rename to `DIR.next`. It carries the id of the order, so the order is applied once, whenever the
 * process dies. The old one is kept as `DIR.aside-TIME`.
 */
import { randomUUID } from "node:crypto";
import { chmodSync, existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { localDisk as disk } from "../../base/local-disk.js";
import type { Settings } from "../../base/settings.js";
import type { EtcdPeer } from "../../cluster/etcd/etcd-launch.js";
import { firstDataPath } from "../settings/data-paths.js";
import { readRecord, writeRecord } from "../record-file.js";
import { etcdctl } from "./etcdctl.js";

const ORDERS = "applied-orders";
const REMEMBERED_ORDERS = 100;
const KEPT_ASIDE = 3;

export class MemberData {
  readonly directory: string;

  constructor(settings: Settings) {
    this.directory = resolve(String(settings["etcd.data_dir"] ?? join(firstDataPath(settings), "etcd")));
  }

  get hasLog(): boolean {
    return disk.list(join(this.directory, "member", "wal")).length > 0;
  }

  get database(): string {
    return join(this.directory, "member", "snap", "db");
  }

  /** The ids of restores and resets, oldest first. */
  get appliedOrders(): string[] {
    return readRecord<string[]>(this.directory, ORDERS) ?? [];
  }

  /** Makes it a cluster of one, from a snapshot or else from its own database. etcd must not be running. */
  restore(id: string, { name, peerUrl }: EtcdPeer, snapshot: string | undefined): Promise<void> {
    return this.#replace(id, (target) =>
      etcdctl(
        ...["snapshot", "restore", snapshot ?? this.database, `--data-dir=${target}`, `--name=${name}`],
        ...[`--initial-cluster=${name}=${peerUrl}`, `--initial-advertise-peer-urls=${peerUrl}`],
        // A new token gives a new cluster id, by which masters know that the state was rewound.
        `--initial-cluster-token=${randomUUID()}`,
        `--skip-hash-check=${snapshot === undefined}`,
      ),
    );
  }

  reset(id: string): Promise<void> {
    return this.#replace(id, () => Promise.resolve());
  }

  /** Completes a replacement that has been decided on, if there is one. */
  settle(): void {
    const { directory } = this;
    const parent = dirname(directory);
    if (!existsSync(`${directory}.next`)) return;
    if (existsSync(join(directory, "member"))) disk.rename(directory, `${directory}.aside-${Date.now()}`);
    else disk.remove(directory);
    disk.rename(`${directory}.next`, directory);
    disk.syncDirectory(parent);
    const aside = disk.list(parent).filter((name) => name.startsWith(`${basename(directory)}.aside-`));
    for (const name of aside.sort().slice(0, -KEPT_ASIDE)) disk.remove(join(parent, name));
  }

  async #replace(id: string, fill: (target: string) => Promise<void>): Promise<void> {
    const partial = `${this.directory}.partial`;
    disk.remove(partial);
    await fill(partial);
    for (const made of [join(partial, "member", "snap"), join(partial, "member")]) {
      if (existsSync(made)) disk.syncDirectory(made);
    }
    writeRecord(partial, ORDERS, [...this.appliedOrders, id].slice(-REMEMBERED_ORDERS));
    // etcd wants its directory to be private.
    chmodSync(partial, 0o700);
    disk.rename(partial, `${this.directory}.next`);
    disk.syncDirectory(dirname(this.directory));
    this.settle();
  }
}
