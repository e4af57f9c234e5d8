import { once } from "node:events";
import { hostname } from "node:os";
import { KubeConfig } from "@kubernetes/client-node";
import { pino } from "pino";
import { systemClock as clock } from "../kube/clock.js";
import { messageOf } from "../kube/http.js";
import { KubeApi } from "../kube/kube-api.js";
import { LeaseElector } from "../kube/lease-elector.js";
import { Metrics } from "../reconcile/metrics.js";
import { Operator } from "../reconcile/operator.js";
import { serveProbes } from "./probes.js";

export interface OperatorFlags {
  readonly imageRepository: string;
  readonly imageTag: string;
  readonly imagePullPolicy?: string;
  readonly imagePullSecret?: string[];
  readonly watchNamespace?: string;
  readonly leaseNamespace: string;
  readonly leaseName: string;
  readonly port: number;
  readonly concurrency: number;
  readonly logLevel: string;
}

/** Resolves after SIGTERM or SIGINT. The loss of the Lease ends the process. */
export async function runOperator(flags: OperatorFlags): Promise<void> {
  const logger = pino({
    level: flags.logLevel,
    base: undefined,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
  });
  const stop = new AbortController();
  const stopped = once(stop.signal, "abort");
  for (const signal of ["SIGTERM", "SIGINT"]) process.once(signal, () => stop.abort());

  const metrics = new Metrics();
  const config = new KubeConfig();
  config.loadFromDefault();
  const api = new KubeApi(config, (method, code) => metrics.requests.inc({ method, code: code ?? "none" }));
  const elector = new LeaseElector({
    api,
    clock,
    lease: { namespace: flags.leaseNamespace, name: flags.leaseName },
    identity: hostname(),
    onError: (error) => logger.warn({ error: messageOf(error) }, "cannot read or write the Lease"),
    onLost() {
      logger.error("lost the Lease");
      process.exit(1);
    },
  });
  metrics.gauge("leader", "1 in the replica that holds the Lease.", [], () => [[{}, Number(elector.isLeader)]]);
  await serveProbes(flags.port, metrics.registry, () => elector.isTakingPart);

  logger.info({ namespace: flags.watchNamespace ?? "all" }, "waiting for the Lease");
  if (!(await elector.acquire(stop.signal))) return;
  logger.info("elected");
  const operator = new Operator({
    api,
    clock,
    logger,
    metrics,
    image: {
      repository: flags.imageRepository,
      tag: flags.imageTag,
      pullPolicy: flags.imagePullPolicy,
      pullSecrets: flags.imagePullSecret,
    },
    namespace: flags.watchNamespace,
    concurrency: flags.concurrency,
    isLeader: () => elector.isLeader,
  });
  await operator.start();
  await stopped;
  await operator.stop();
  await elector.release();
  logger.info("stopped");
}
