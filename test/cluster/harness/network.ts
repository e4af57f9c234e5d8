import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";

const ip = (command: string): void => void execFileSync("ip", command.split(" "), { stdio: "pipe" });

/**
 * Hosts on a switch. Each host is a network namespace, and the switch is a bridge in one more, so the machine's own
 * network is not touched and has no route to them.
 */
export class Network {
  readonly #prefix = `trawl-test-${randomBytes(4).toString("hex")}`;
  readonly #switch = `${this.#prefix}-switch`;
  readonly #remover;

  constructor(readonly hosts: readonly string[]) {
    const namespaces = [this.#switch, ...hosts.map((host) => this.#namespace(host))];
    // It waits for its input to end, which also happens if this process is killed.
    const script = 'read _; for name; do ip netns delete "$name"; done';
    this.#remover = spawn("sh", ["-c", script, "sh", ...namespaces], {
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    });
    try {
      for (const name of namespaces) ip(`netns add ${name}`);
      this.#connect();
    } catch (error) {
      this.#remover.stdin.end();
      throw new Error(`this test makes network namespaces, which needs root and iproute2 on Linux: ${String(error)}`);
    }
  }

  /** In the range that is reserved for documentation. */
  address(host: string): string {
    return `192.0.2.${this.hosts.indexOf(host) + 1}`;
  }

  /** The command line that runs a command on a host. */
  on(host: string, command: readonly string[]): string[] {
    return ["ip", "netns", "exec", this.#namespace(host), ...command];
  }

  /** Drops all packets from and to a host. Its link stays up, so nobody is told. */
  isolate(host: string): void {
    ip(`-n ${this.#switch} link set dev ${host} nomaster`);
  }

  /** Drops packets between two hosts, while both still reach the others. */
  separate(first: string, second: string): void {
    for (const host of [first, second]) ip(`-n ${this.#switch} link set dev ${host} type bridge_slave isolated on`);
  }

  heal(): void {
    for (const host of this.hosts) {
      ip(`-n ${this.#switch} link set dev ${host} master hub`);
      ip(`-n ${this.#switch} link set dev ${host} type bridge_slave isolated off`);
    }
  }

  async remove(): Promise<void> {
    this.#remover.stdin.end();
    await once(this.#remover, "exit");
  }

  #namespace(host: string): string {
    return `${this.#prefix}-${host}`;
  }

  #connect(): void {
    ip(`-n ${this.#switch} link add hub up type bridge`);
    for (const host of this.hosts) {
      const namespace = this.#namespace(host);
      ip(`-n ${this.#switch} link add name ${host} up master hub type veth peer name eth0 netns ${namespace}`);
      ip(`-n ${namespace} address add ${this.address(host)}/24 dev eth0`);
      for (const link of ["lo", "eth0"]) ip(`-n ${namespace} link set ${link} up`);
    }
  }
}
