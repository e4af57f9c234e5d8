/** Secrets, and pods that load them late, around the real decisions and real certificates. */
import type { Secret } from "../../../../operator/api/kubernetes.js";
import type { SearchCluster, TierName } from "../../../../operator/api/search-cluster.js";
import { digest, parseCertificates } from "../../../../operator/resources/pem.js";
import { planSecrets, type Holder, type SecretStep } from "../../../../operator/resources/secret-plan.js";
import { buildSecret } from "../../../../operator/resources/secret-write.js";
import { secretText } from "../../../../operator/resources/secrets.js";
import { sampleCluster } from "./sample.js";

export interface FakePod {
  readonly name: string;
  readonly tier: TierName;
  annotation?: string;
  isSilent?: boolean;
  transport?: Secret;
  http?: Secret;
  etcdAuthorities?: string;
}

/** A certificate that someone shows, and the authorities that it accepts. */
type Party = readonly [name: string, certificate: string, authorities: string];

export class SecretWorld {
  readonly secrets = new Map<string, Secret>();
  readonly pods: FakePod[] = (["master", "master", "hot", "coordinator"] as const).map((tier, at) => ({
    name: `${tier}-${at}`,
    tier,
  }));
  now = Math.floor(Date.now() / 1000) * 1000;
  readonly #acceptedUntil = new Map<string, Map<string, number>>();

  constructor(public cluster: SearchCluster = sampleCluster()) {}

  text(role: string, key: string): string {
    return secretText(this.secrets.get(`logs-${role}`), key);
  }

  put(name: string, texts: Record<string, string>): void {
    const data = Object.entries(texts).map(([key, text]) => [key, Buffer.from(text).toString("base64")]);
    this.secrets.set(name, { apiVersion: "v1", kind: "Secret", metadata: { name }, data: Object.fromEntries(data) });
  }

  mount(pod: FakePod, role: "transport" | "http"): void {
    pod[role] = this.secrets.get(`logs-${role}`) ?? pod[role];
  }

  restart(pod: FakePod): void {
    this.mount(pod, "transport");
    this.mount(pod, "http");
    pod.annotation = undefined;
    this.#startEtcd(pod);
  }

  /** Plans and applies one step. A kubelet that is not `prompt` takes no notice of an annotation. */
  async step(prompt = true): Promise<SecretStep | undefined> {
    const secrets = [...this.secrets.values()];
    const holders = this.pods.filter((pod) => pod.transport).map((pod) => this.#holder(pod));
    const step = planSecrets(this.cluster, secrets, holders, this.now);
    if (step?.kind === "write-secret") {
      const secret = await buildSecret(this.cluster, step, secrets, this.now);
      this.secrets.set(secret.metadata.name, secret);
    } else if (step && step.kind !== "wait") {
      const pod = this.pods.find(({ name }) => name === step.pod)!;
      if (step.kind === "restart-etcd") this.#startEtcd(pod);
      else pod.annotation = step.value;
      if (step.kind === "refresh-pod" && prompt)
        for (const role of ["transport", "http"] as const) this.mount(pod, role);
    }
    return step;
  }

  /** Steps until there is nothing to do but wait. */
  async settle(afterEach: () => void = () => {}): Promise<SecretStep[]> {
    const steps: SecretStep[] = [];
    for (let step; (step = await this.step());) {
      afterEach();
      if (steps.push(step) > 100) throw new Error(`it does not settle: ${step.reason}`);
      if (step.kind === "wait") break;
    }
    return steps;
  }

  async start(): Promise<this> {
    await this.settle();
    for (const pod of this.pods) this.restart(pod);
    return this;
  }

  /** Who would refuse whom. */
  distrust(): string[] {
    const parties = this.pods.flatMap(({ name, transport, etcdAuthorities }): Party[] => {
      const certificate = secretText(transport, "tls.crt");
      const node: Party = [name, certificate, secretText(transport, "ca.crt")];
      return etcdAuthorities ? [node, [`etcd of ${name}`, certificate, etcdAuthorities]] : [node];
    });
    parties.push(["operator", this.text("operator", "tls.crt"), this.text("operator", "ca.crt")]);
    const refusals = parties.flatMap(([name, certificate]) =>
      parties.filter(([, , authorities]) => !this.#accepts(authorities, certificate)).map(([by]) => `${by}: ${name}`),
    );
    const served = secretText(this.pods.at(-1)!.http, "tls.crt");
    return this.#accepts(this.text("admin", "ca.crt"), served) ? refusals : [...refusals, "client: coordinator"];
  }

  #accepts(authorities: string, certificate: string): boolean {
    const known = this.#acceptedUntil.get(authorities) ?? new Map<string, number>();
    this.#acceptedUntil.set(authorities, known);
    if (!known.has(certificate)) {
      const [leaf] = parseCertificates(certificate);
      const issuer = parseCertificates(authorities).find(({ x509 }) => leaf.x509.verify(x509.publicKey));
      known.set(certificate, Math.min(leaf.notAfter, issuer?.notAfter ?? 0));
    }
    return known.get(certificate)! > this.now;
  }

  #startEtcd(pod: FakePod): void {
    if (pod.tier === "master") pod.etcdAuthorities = secretText(pod.transport, "ca.crt");
  }

  #holder({ name, tier, annotation, isSilent, transport, http, etcdAuthorities }: FakePod): Holder {
    const tls = {
      certificate: digest(secretText(transport, "tls.crt")),
      authorities: digest(secretText(transport, "ca.crt")),
      http_certificate: tier === "coordinator" ? digest(secretText(http, "tls.crt")) : undefined,
    };
    const member = { has_data: true, may_found: false, snapshots: [], restore_id: null };
    const etcd = etcdAuthorities ? { ...member, authorities: digest(etcdAuthorities) } : undefined;
    return { pod: name, tier, annotation, status: isSilent ? undefined : { tls, etcd } };
  }
}
