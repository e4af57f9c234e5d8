/** Nodes as an operator runs them: with TLS, management and admin ports, `trawl etcd`, and no permission to found. */
import { once } from "node:events";
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { request, type RequestOptions } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import type { NodeStatus } from "../../../node/http/admin-api.js";
import type { TlsCredentials } from "../../../node/transport/web-sockets.js";
import { createAuthority, type Authority } from "../../support/certificates.js";
import { eventually } from "../../support/eventually.js";
import { reservePorts } from "../../support/port-range.js";
import { scratchDirectory, TRAWL, type Reply } from "../../support/start-node.js";
import { startTethered, type TetheredProcess } from "../../support/tethered-process.js";

const PORTS = { http: 0, transport: 1, management: 2, admin: 3, etcdClient: 4, etcdPeer: 5 };
const PORTS_PER_NODE = 10;
type Command = "serve" | "etcd";
type Answer = Pick<Reply, "status" | "body"> & { readonly response: IncomingMessage };

export async function sendSecurely(url: string, options: RequestOptions, body?: unknown): Promise<Answer> {
  const sent = request(url, { agent: false, headers: { "content-type": "application/json" }, ...options });
  sent.end(typeof body === "string" ? body : JSON.stringify(body));
  const [response] = (await once(sent, "response")) as [IncomingMessage];
  return { status: response.statusCode!, body: JSON.parse(await text(response)), response };
}

export class ManagedNode {
  readonly #running = new Map<Command, TetheredProcess>();

  constructor(
    readonly name: string,
    readonly home: string,
    private readonly firstPort: number,
    private readonly client: () => TlsCredentials,
  ) {
    mkdirSync(home, { recursive: true });
  }

  address(use: keyof typeof PORTS): string {
    return `127.0.0.1:${this.port(use)}`;
  }

  port(use: keyof typeof PORTS): number {
    return this.firstPort + PORTS[use];
  }

  install(credentials: Partial<TlsCredentials>): void {
    for (const [part, pem] of Object.entries(credentials)) {
      writeFileSync(join(this.home, "next.pem"), pem);
      renameSync(join(this.home, "next.pem"), join(this.home, `${part}.pem`));
    }
  }

  start(command: Command): void {
    const line = [process.execPath, TRAWL, command, "--config", join(this.home, "config.yml")];
    this.#running.set(command, startTethered(line, join(this.home, `${command}.log`)));
  }

  process(command: Command): TetheredProcess {
    return this.#running.get(command)!;
  }

  log(command: Command): string {
    return readFileSync(join(this.home, `${command}.log`), "utf8");
  }

  async kill(): Promise<void> {
    await Promise.all([...this.#running.values()].map((each) => each.release()));
  }

  probe(path: string): Promise<Response> {
    return fetch(`http://${this.address("management")}${path}`);
  }

  async status(): Promise<NodeStatus> {
    return (await eventually(() => this.probe("/status"))).json() as Promise<NodeStatus>;
  }

  ready(): Promise<void> {
    return eventually(async () => expect(await (await this.probe("/readyz")).text()).toBe("ok\n"));
  }

  /** Through the admin port of a master, or else the HTTP port. */
  request(method: string, path: string, body?: unknown, options?: RequestOptions): Promise<Answer> {
    const address = this.address(this.#running.has("etcd") ? "admin" : "http");
    return sendSecurely(`https://${address}${path}`, { method, ...this.client(), ...options }, body);
  }

  async ok(method: string, path: string, body?: unknown): Promise<Reply["body"]> {
    const reply = await this.request(method, path, body);
    if (reply.status >= 300) throw new Error(`${method} ${path}: ${JSON.stringify(reply.body)}`);
    return reply.body;
  }
}

export interface ManagedShape {
  readonly masters: number;
  /** These also serve HTTP. */
  readonly data: number;
  readonly settings?: Readonly<Record<string, unknown>>;
}

export class ManagedCluster {
  authority!: Authority;
  /** What requests are sent with. */
  client!: TlsCredentials;
  masters: ManagedNode[] = [];
  data: ManagedNode[] = [];
  #releasePorts = (): void => undefined;

  get nodes(): ManagedNode[] {
    return [...this.masters, ...this.data];
  }

  async prepare(shape: ManagedShape): Promise<void> {
    const [directory, ports] = [scratchDirectory(), await reservePorts()];
    this.#releasePorts = () => ports.release();
    this.authority = await createAuthority();
    this.client = await this.authority.issue();
    const create = (kind: string, count: number, offset: number): ManagedNode[] =>
      Array.from({ length: count }, (_, i) => {
        const [name, firstPort] = [`${kind}-${i}`, ports.first + (offset + i) * PORTS_PER_NODE];
        return new ManagedNode(name, join(directory, name), firstPort, () => this.client);
      });
    this.masters = create("master", shape.masters, 0);
    this.data = create("hot", shape.data, shape.masters);
    for (const node of this.nodes) {
      node.install(await this.authority.issue());
      writeFileSync(join(node.home, "config.yml"), JSON.stringify({ ...this.#settingsOf(node), ...shape.settings }));
    }
  }

  start(): void {
    for (const node of this.nodes) node.start("serve");
    for (const master of this.masters) master.start("etcd");
  }

  /** Founds on the first master, and adds the others. */
  async form(): Promise<void> {
    const [first, ...others] = this.masters;
    const { node_id } = await first.status();
    await eventually(() => first.ok("POST", "/_node/_found", { node_id }));
    for (const other of others) await this.addMember(other, first);
    for (const node of this.nodes) await node.ready();
  }

  async addMember(master: ManagedNode, through: ManagedNode): Promise<void> {
    const peer_url = `https://${master.address("etcdPeer")}`;
    await eventually(() => through.ok("POST", "/_cluster/masters", { peer_url }));
    await eventually(() => through.ok("POST", `/_cluster/masters/${master.name}/_promote`));
  }

  async stop(): Promise<void> {
    await Promise.all(this.nodes.map((node) => node.kill()));
    this.#releasePorts();
  }

  #settingsOf(node: ManagedNode): Record<string, unknown> {
    const [cert, key, ca] = ["cert", "key", "ca"].map((part) => join(node.home, `${part}.pem`));
    const ownFirst = [node, ...this.masters.filter((other) => other !== node)];
    const forMaster = {
      "node.roles": ["master"],
      "http.enabled": false,
      "admin.port": node.port("admin"),
      "etcd.endpoints": ownFirst.map((master) => `https://${master.address("etcdClient")}`),
      "etcd.peer_url": `https://${node.address("etcdPeer")}`,
      "etcd.pidfile": join(node.home, "etcd.pid"),
    };
    const forData = { "node.roles": ["data"], "http.ssl.certificate": cert, "http.ssl.key": key };
    return {
      "node.name": node.name,
      "node.host": node.name,
      "node.processors": 1,
      "path.data": join(node.home, "data"),
      "http.port": node.port("http"),
      "transport.port": node.port("transport"),
      "management.port": node.port("management"),
      "discovery.seed_hosts": this.masters.map((master) => master.address("transport")),
      "transport.ssl.certificate": cert,
      "transport.ssl.key": key,
      "transport.ssl.certificate_authorities": ca,
      "cluster.routing.allocation.disk.threshold_enabled": false,
      ...(this.masters.includes(node) ? forMaster : forData),
    };
  }
}
