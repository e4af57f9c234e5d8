import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse } from "yaml";
import { ClusterClient } from "./cluster-client.js";
import { eventually, PATIENCE_MILLIS } from "./eventually.js";
import { reservePorts } from "./port-range.js";
import { send, TRAWL } from "./start-node.js";
import { startTethered, type TetheredProcess } from "./tethered-process.js";

export interface ClusterOptions {
  readonly masters?: number;
  readonly hot?: number;
  readonly warm?: number;
  readonly coordinators?: number;
  /** For every node. */
  readonly settings?: Record<string, string>;
}

/** Many nodes share few cores, and how full the machine's disk is must not decide a test. */
export const TEST_SETTINGS = {
  "node.processors": "1",
  "cluster.routing.allocation.disk.threshold_enabled": "false",
};

function fail(message: string): never {
  throw new Error(message);
}

export function tailOf(path: string, lines: number): string {
  return [`--- ${path}`, ...(existsSync(path) ? readFileSync(path, "utf8").split("\n").slice(-lines) : [])].join("\n");
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** A node or an etcd member. `trawl cluster` starts it first; after that it is restarted by itself. */
export class ClusterProcess {
  #pid: number | undefined;

  constructor(
    readonly name: string,
    private readonly pidFile: string,
    private readonly launch: () => TetheredProcess,
  ) {}

  /** Takes up the process that has just written the pid file. */
  adopt(): void {
    this.#pid = Number(readFileSync(this.pidFile, "utf8"));
  }

  get running(): boolean {
    return this.#pid !== undefined && isRunning(this.#pid);
  }

  /** SIGKILL; resolves when the process is gone. */
  kill(): Promise<void> {
    return this.#end("SIGKILL");
  }

  /** SIGTERM; resolves when the process is gone. */
  stop(): Promise<void> {
    return this.#end("SIGTERM");
  }

  freeze(): void {
    this.#signal("SIGSTOP");
  }

  thaw(): void {
    this.#signal("SIGCONT");
  }

  /** Starts it again from its configuration file. It has not joined yet when this resolves. */
  async start(): Promise<void> {
    if (this.running) throw new Error(`${this.name} is still running`);
    rmSync(this.pidFile, { force: true });
    this.launch();
    await eventually(() => this.adopt(), 20);
  }

  #signal(signal: NodeJS.Signals): void {
    if (!this.running) throw new Error(`${this.name} is not running`);
    process.kill(this.#pid!, signal);
  }

  async #end(signal: NodeJS.Signals): Promise<void> {
    this.#signal(signal);
    await eventually(() => {
      if (this.running) throw new Error(`${this.name} still runs after ${signal}`);
    }, 10);
    this.#pid = undefined;
  }
}

const open = new Set<TestCluster>();

// Outside jest there is no such hook, and the caller closes its clusters.
globalThis.afterAll?.(async () => {
  for (const cluster of open) await cluster.close();
});

/** Real processes on loopback. Nodes are named `master-0`, `hot-1`, `warm-0`, `coordinator-0`... */
export class TestCluster extends ClusterClient {
  readonly directory = mkdtempSync(join(tmpdir(), "trawl-cluster-"));
  /** The coordinators', in order. */
  readonly urls: readonly string[];
  readonly #nodes = new Map<string, ClusterProcess>();
  readonly #etcds = new Map<string, ClusterProcess>();
  readonly #started: TetheredProcess[] = [];
  readonly #arguments: string[];
  readonly #releasePorts: () => void;
  #supervisor: TetheredProcess | undefined;

  constructor(options: ClusterOptions, ports: { first: number; release(): void }) {
    const { masters = 1, hot = 2, warm = 0, coordinators = 1, settings } = options;
    const urls = Array.from({ length: coordinators }, (_, i) => `http://127.0.0.1:${ports.first + i}`);
    super(
      urls.map((url, i) => ({
        name: `coordinator-${i}`,
        request: (method, path, body, headers) =>
          send(url, method, path, body, headers, { signal: AbortSignal.timeout(PATIENCE_MILLIS) }),
      })),
      masters + hot + warm + coordinators,
    );
    this.urls = urls;
    this.#releasePorts = ports.release;
    const flags = { dir: this.directory, port: ports.first, masters, hot, warm, coordinators };
    this.#arguments = [
      ...Object.entries(flags).flatMap(([flag, value]) => [`--${flag}`, String(value)]),
      ...Object.entries({ ...TEST_SETTINGS, ...settings }).flatMap(([name, value]) => ["-E", `${name}=${value}`]),
    ];
    for (const [kind, count] of Object.entries({ master: masters, hot, warm, coordinator: coordinators })) {
      for (let i = 0; i < count; i++) {
        const name = `${kind}-${i}`;
        this.#nodes.set(name, this.#process(name, "serve", "pid", "log"));
        if (kind === "master") this.#etcds.set(name, this.#process(name, "etcd", "etcd.pid", "etcd.log"));
      }
    }
  }

  get url(): string {
    return this.urls[0];
  }

  get nodeNames(): string[] {
    return [...this.#nodes.keys()];
  }

  node(name: string): ClusterProcess {
    return this.#nodes.get(name) ?? fail(`there is no node [${name}]`);
  }

  /** The etcd member beside a master. */
  etcd(master: string): ClusterProcess {
    return this.#etcds.get(master) ?? fail(`there is no master [${master}]`);
  }

  /** The lines that a node has logged, through all its restarts. */
  log(name: string): string[] {
    return readFileSync(join(this.directory, name, "log"), "utf8")
      .split("\n")
      .filter(Boolean);
  }

  /** Runs `trawl cluster` on the directory, and waits until every node has joined. */
  async start(): Promise<void> {
    const log = join(this.directory, "cluster.log");
    rmSync(log, { force: true });
    const supervisor = (this.#supervisor = this.#run(["cluster", ...this.#arguments], "cluster.log"));
    let exitCode: number | null | undefined;
    void supervisor.exited.then((code) => (exitCode = code));
    const isReady = (): boolean => readFileSync(log, "utf8").includes('"ready"');
    await eventually(() => exitCode !== undefined || isReady() || fail("trawl cluster is not ready"));
    if (exitCode !== undefined) fail(`trawl cluster exited with ${exitCode}`);
    for (const each of this.#processes) each.adopt();
    await eventually(() => this.expectHealth());
  }

  /** Waits for every member of etcd. A master's node can join through the others, before its own member is back. */
  async etcdHealthy(): Promise<void> {
    for (const master of this.#etcds.keys()) {
      const [url] = parse(readFileSync(join(this.directory, master, "config.yml"), "utf8"))["etcd.endpoints"];
      await eventually(async () => {
        const { status, text } = await send(url, "GET", "/health", undefined);
        if (status !== 200) fail(`${master}'s etcd: ${text}`);
      });
    }
  }

  /** SIGTERM to `trawl cluster`, which stops what it started. Resolves with its exit code. */
  async stop(): Promise<number | null> {
    process.kill(this.#supervisor!.pid, "SIGTERM");
    const code = await this.#supervisor!.exited;
    await Promise.all(this.#processes.filter((each) => each.running).map((each) => each.stop()));
    return code;
  }

  /** SIGKILL to every process. All are frozen first, so that none sees another die. */
  async kill(): Promise<void> {
    const running = this.#processes.filter((each) => each.running);
    for (const each of running) each.freeze();
    await Promise.all(running.map((each) => each.kill()));
    await this.#supervisor!.release();
  }

  /** The end of every log, to show beside a failure. */
  recentLogs(lines = 25): string {
    const paths = ["cluster.log", ...this.nodeNames.map((name) => join(name, "log"))];
    return paths.map((path) => tailOf(join(this.directory, path), lines)).join("\n");
  }

  /** Kills everything, and removes the data unless KEEP_CLUSTER is set. It is done for you after a test file. */
  async close(): Promise<void> {
    open.delete(this);
    await Promise.all(this.#started.map((each) => each.release()));
    this.#releasePorts();
    if (process.env.KEEP_CLUSTER) process.stderr.write(`kept ${this.directory}\n`);
    else rmSync(this.directory, { recursive: true, force: true, maxRetries: 5 });
  }

  get #processes(): ClusterProcess[] {
    return [...this.#nodes.values(), ...this.#etcds.values()];
  }

  #process(name: string, command: string, pidFile: string, logFile: string): ClusterProcess {
    const home = join(this.directory, name);
    const launch = (): TetheredProcess =>
      this.#run([command, "--config", join(home, "config.yml")], join(name, logFile));
    return new ClusterProcess(command === "etcd" ? `${name}'s etcd` : name, join(home, pidFile), launch);
  }

  #run(args: readonly string[], logFile: string): TetheredProcess {
    const started = startTethered([process.execPath, TRAWL, ...args], join(this.directory, logFile));
    this.#started.push(started);
    return started;
  }
}

/** A cluster from dist/ on free ports: by default one master, two hot nodes and a coordinator. Needs etcd on PATH. */
export async function startCluster(options: ClusterOptions = {}): Promise<TestCluster> {
  const cluster = new TestCluster(options, await reservePorts());
  open.add(cluster);
  try {
    await cluster.start();
  } catch (error) {
    const logs = cluster.recentLogs();
    await cluster.close();
    throw new Error(`the cluster did not start: ${String(error)}\n${logs}`, { cause: error });
  }
  return cluster;
}
