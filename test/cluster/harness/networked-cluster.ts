import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { stringify } from "yaml";
import { createAuthority } from "../../support/certificates.js";
import { ClusterClient, type Endpoint } from "../../support/cluster-client.js";
import { PATIENCE_MILLIS } from "../../support/eventually.js";
import { tailOf, TEST_SETTINGS } from "../../support/start-cluster.js";
import { send, TRAWL } from "../../support/start-node.js";
import { startTethered, type TetheredProcess } from "../../support/tethered-process.js";
import type { Network } from "./network.js";

const RELAY = fileURLToPath(new URL("relay.mjs", import.meta.url));

/** On each host, a node with every role and its etcd: with mutual TLS and a password, as is required off loopback. */
export class NetworkedCluster extends ClusterClient {
  readonly #directory: string;
  readonly #password: string;
  readonly #processes: TetheredProcess[] = [];

  constructor(private readonly network: Network) {
    const directory = mkdtempSync(join(tmpdir(), "trawl-network-"));
    const password = randomBytes(12).toString("hex");
    const endpoint = (name: string): Endpoint => ({
      name,
      request: (method, path, body, headers) =>
        send(`http://${network.address(name)}:9200`, method, path, body, headers, {
          socketPath: join(directory, name, "http"),
          auth: `admin:${password}`,
          signal: AbortSignal.timeout(PATIENCE_MILLIS),
        }),
    });
    super(network.hosts.map(endpoint), network.hosts.length);
    this.#directory = directory;
    this.#password = password;
  }

  async start(): Promise<void> {
    const { network } = this;
    const authority = await createAuthority();
    const passwordFile = join(this.#directory, "password");
    writeFileSync(passwordFile, this.#password, { mode: 0o600 });
    for (const host of network.hosts) {
      const [home, address] = [join(this.#directory, host), network.address(host)];
      const ownFirst = [host, ...network.hosts.filter((other) => other !== host)];
      const settings = {
        ...TEST_SETTINGS,
        ...(await authority.writeSettings(home, [address])),
        "node.name": host,
        "node.host": host,
        "path.data": join(home, "data"),
        "network.host": address,
        "security.admin.password_file": passwordFile,
        "http.allow_plaintext": true,
        "cluster.found": "true",
        "discovery.seed_hosts": network.hosts.map((each) => `${network.address(each)}:9300`),
        "etcd.endpoints": ownFirst.map((each) => `https://${network.address(each)}:2379`),
        "etcd.peer_url": `https://${address}:2380`,
        "etcd.founders": network.hosts.map((each) => `${each}=https://${network.address(each)}:2380`),
      };
      const config = join(home, "config.yml");
      writeFileSync(config, stringify(settings));
      this.#run(host, [TRAWL, "etcd", "--config", config], "etcd.log");
      this.#run(host, [TRAWL, "serve", "--config", config], "log");
      this.#run(host, [RELAY, join(home, "http"), address, "9200"], "relay.log");
    }
    await this.green().catch((error) => {
      throw new Error(`the cluster did not start: ${String(error)}\n${this.recentLogs()}`, { cause: error });
    });
  }

  recentLogs(lines = 25): string {
    return this.network.hosts.map((host) => tailOf(join(this.#directory, host, "log"), lines)).join("\n");
  }

  async close(): Promise<void> {
    await Promise.all(this.#processes.map((each) => each.release()));
    if (process.env.KEEP_CLUSTER) process.stderr.write(`kept ${this.#directory}\n`);
    else rmSync(this.#directory, { recursive: true, force: true, maxRetries: 5 });
  }

  #run(host: string, args: readonly string[], logFile: string): void {
    const command = this.network.on(host, [process.execPath, ...args]);
    this.#processes.push(startTethered(command, join(this.#directory, host, logFile)));
  }
}
