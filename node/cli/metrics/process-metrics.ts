import { X509Certificate } from "node:crypto";
import { ACCOUNTS } from "../../base/memory-ledger.js";
import { nodeStats } from "../../coordinator/admin/node-actions.js";
import { trawlVersion } from "../../coordinator/admin/trawl-version.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import type { NodeTls } from "../settings/tls-files.js";
import { byEntry, byKey, type MetricSet } from "./metric-set.js";
import { Sampled } from "./sampled.js";

const TICK_MILLIS = 100;

export function addProcessMetrics(metrics: MetricSet, { memory, transport }: NodeServices): void {
  metrics.addBy("version", "build_info", "Always 1.", () => ({ [trawlVersion()]: 1 }));
  metrics.add("start_time_seconds", "When the process started.", () => performance.timeOrigin / 1000);
  metrics.add("cpu_seconds_total", "Processor time of all threads.", () => {
    const { user, system } = process.cpuUsage();
    return (user + system) / 1e6;
  });
  watchEventLoop(metrics);

  metrics.add("memory_resident_bytes", "The process's resident size.", () => process.memoryUsage.rss());
  metrics.add("memory_limit_bytes", "What the resident size must stay under.", () => memory.limitBytes);
  metrics.add("memory_pressure_ratio", "0 when idle, 1 when nothing more is admitted.", () => memory.pressure());
  metrics.add("memory_shedding", "1 while the watchdog has requests refused.", () => Number(memory.isShedding));
  metrics.addBy("account", "memory_used_bytes", "What each account of the ledger holds.", () =>
    byKey(ACCOUNTS, (account) => memory.usedBytes(account)),
  );
  metrics.addBy("account", "memory_refusals_total", "Reservations that found no room.", () =>
    byKey(ACCOUNTS, (account) => memory.refusals(account)),
  );

  const stats = new Sampled(() => transport.send(transport.localNodeId, nodeStats, ["thread_pool", "fs", "http"]));
  metrics.beforeScrape(() => stats.refresh());
  metrics.add("disk_size_bytes", "The volumes of the data directories.", () => stats.value?.fs?.total.total_in_bytes);
  metrics.add("disk_available_bytes", "What is left of them.", () => stats.value?.fs?.total.available_in_bytes);
  metrics.add("http_connections", "Open connections of clients.", () => stats.value?.http?.current_open);
  metrics.addBy("pool", "workers", "Worker threads.", () => byEntry(stats.value?.thread_pool, (pool) => pool.threads));
  metrics.addBy("pool", "worker_queue", "Jobs that wait for a worker.", () =>
    byEntry(stats.value?.thread_pool, (pool) => pool.queue),
  );
  metrics.addBy("pool", "worker_rejections_total", "Jobs that were refused, as too many waited.", () =>
    byEntry(stats.value?.thread_pool, (pool) => pool.rejected),
  );
  metrics.addBy("direction", "transport_bytes_total", "Traffic with other nodes.", () => {
    const traffic = transport.stats?.();
    return traffic && { received: traffic.rxBytes, sent: traffic.txBytes };
  });
}

/** A histogram rather than a recent maximum, so that one scraper takes nothing away from another. */
function watchEventLoop(metrics: MetricSet): void {
  const delays = metrics.histogram("event_loop_delay_seconds", "How late a timer of the main thread fires.", []);
  let last = performance.now();
  setInterval(() => {
    const now = performance.now();
    delays.observe(Math.max(0, now - last - TICK_MILLIS) / 1000);
    last = now;
  }, TICK_MILLIS).unref();
}

interface Validity {
  readonly from: number;
  readonly to: number;
}

function validities(pem: Buffer | undefined): Validity[] {
  const blocks = pem?.toString().match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
  return blocks.map((block) => {
    const { validFrom, validTo } = new X509Certificate(block);
    return { from: Date.parse(validFrom) / 1000, to: Date.parse(validTo) / 1000 };
  });
}

export function addCertificateMetrics(metrics: MetricSet, tls: NodeTls): void {
  let current: Record<string, Validity | undefined> = {};
  metrics.beforeScrape(() => {
    const transport = tls.transport?.();
    current = {
      transport: validities(transport?.cert).at(0),
      http: validities(tls.http?.().cert).at(0),
      // While an authority is being replaced, the old one may well expire.
      authority: validities(transport?.ca)
        .sort((a, b) => a.to - b.to)
        .at(-1),
    };
  });
  metrics.addBy("certificate", "certificate_expiry_timestamp_seconds", "When a certificate in use expires.", () =>
    byEntry(current, (validity) => validity?.to),
  );
  metrics.addBy("certificate", "certificate_lifetime_seconds", "For how long it was issued.", () =>
    byEntry(current, (validity) => validity && validity.to - validity.from),
  );
}
