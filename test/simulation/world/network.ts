import type { Accept, Dial, Link, LinkListener } from "../../../node/transport/link.js";
import type { SimulatedProcess } from "./simulated-process.js";
import type { World } from "./world.js";

/** TCP's keep-alive finds a connection whose other end has vanished without a word. */
const KEEP_ALIVE_MILLIS = 25_000;

type Packet = "connect" | "connected" | "reset" | Uint8Array;

/** One end of a connection. */
class Socket implements Link {
  readonly queuedBytes = 0;
  peer: Socket = this;
  /** Nothing until the connection is accepted. */
  owner: SimulatedProcess | undefined;
  listener: LinkListener | undefined;
  isClosed = false;
  /** What is sent from here arrives no earlier. */
  stalledUntil = 0;
  /** Sent from here and not yet arrived, and arrived here and not yet read. */
  readonly outgoing: Packet[] = [];
  readonly incoming: Packet[] = [];

  constructor(
    private readonly network: Network,
    readonly host: string,
  ) {}

  send(frame: Uint8Array): void {
    if (!this.isClosed) this.network.transmit(this, frame);
  }

  close(): void {
    this.network.reset(this);
  }
}

/** Hosts joined by TCP: a connection keeps its order, and a partition holds its packets back rather than losing them. */
export class Network {
  readonly #servers = new Map<string, { readonly owner: SimulatedProcess; readonly accept: Accept }>();
  readonly #sockets = new Set<Socket>();
  readonly #cuts = new Set<readonly [from: string, to: string]>();
  readonly #refusals = new Set<readonly [from: string, to: string]>();
  readonly #switchedOff = new Set<string>();
  readonly #held: (() => void)[] = [];

  constructor(
    private readonly world: World,
    /** How long the next packet takes. */
    public delay: () => number,
  ) {}

  /** A host's address is its name. */
  listen(owner: SimulatedProcess, accept: Accept): void {
    this.#servers.set(owner.name, { owner, accept });
    if (this.#switchedOff.delete(owner.name)) this.#release();
  }

  dialer(owner: SimulatedProcess): Dial {
    return (address, listener) => {
      const [near, far] = [new Socket(this, owner.name), new Socket(this, address)];
      [near.peer, far.peer, near.owner, near.listener] = [far, near, owner, listener];
      this.#sockets.add(near);
      if (owner.isAlive) this.transmit(near, "connect");
      return near;
    };
  }

  /** Runs `arrive` once a packet has got from one host to the other. */
  carry(from: string, to: string, arrive: () => void): void {
    this.world.scheduler.after(this.delay(), () => {
      if (this.#isCut(from, to)) this.#held.push(() => this.carry(from, to, arrive));
      else arrive();
    });
  }

  /** Stops packets in one direction. Returns what lets them through again. */
  cut(from: string, to: string): () => void {
    const cut = [from, to] as const;
    this.#cuts.add(cut);
    return () => {
      if (this.#cuts.delete(cut)) this.#release();
    };
  }

  /** Like a firewall that answers with resets: connections break, and new ones fail at once. Returns what ends it. */
  refuse(from: string, to: string): () => void {
    const route = [from, to] as const;
    this.#refusals.add(route);
    this.breakConnections(from, to);
    return () => void this.#refusals.delete(route);
  }

  /**
   * Stalls the connections that one host has opened to another. Returns what resets them at that end alone, so that
   * what was sent arrives after its sender has given up on it and has connected anew.
   */
  strand(from: string, to: string, millis: number): () => void {
    const sockets = [...this.#sockets].filter(({ host, peer }) => host === from && peer.host === to);
    for (const socket of sockets) socket.stalledUntil = this.world.scheduler.time + millis;
    return () => {
      for (const socket of sockets) {
        this.reset(socket);
        this.#hand(socket, "reset");
      }
    };
  }

  /** Resets the connections between two hosts. Some of what is on its way is lost. */
  breakConnections(a: string, b: string, share = 1): void {
    for (const socket of [...this.#sockets]) {
      if (socket.host !== a || socket.peer.host !== b || !this.world.random.chance(share)) continue;
      for (const end of [socket, socket.peer]) {
        this.reset(end);
        this.#hand(end, "reset");
      }
    }
  }

  /** After a crash the kernel closes the connections of a process. After a power cut nobody does. */
  disconnect(owner: SimulatedProcess, hasLostPower: boolean): void {
    this.#servers.delete(owner.name);
    if (hasLostPower) this.#switchedOff.add(owner.name);
    for (const socket of [...this.#sockets]) {
      if (socket.owner !== owner) continue;
      if (hasLostPower) this.#vanish(socket);
      else this.reset(socket);
    }
  }

  transmit(from: Socket, packet: Packet): void {
    from.outgoing.push(packet);
    const { scheduler } = this.world;
    const arrive = (): void => {
      if (scheduler.time < from.stalledUntil)
        return void scheduler.after(from.stalledUntil - scheduler.time + 1, arrive);
      const next = from.outgoing.shift();
      if (next) this.#arrive(from.peer, next);
    };
    this.carry(from.host, from.peer.host, arrive);
  }

  reset(socket: Socket): void {
    if (socket.isClosed) return;
    this.#forget(socket);
    this.transmit(socket, "reset");
  }

  #vanish(socket: Socket): void {
    this.#forget(socket);
    this.world.scheduler.after(KEEP_ALIVE_MILLIS, () => this.#arrive(socket.peer, "reset"));
  }

  #forget(socket: Socket): void {
    const { random } = this.world;
    socket.isClosed = true;
    this.#sockets.delete(socket);
    if (random.chance(0.5)) socket.outgoing.length = random.int(0, socket.outgoing.length);
  }

  #arrive(socket: Socket, packet: Packet): void {
    if (socket.isClosed) {
      if (packet !== "reset") this.transmit(socket, "reset");
    } else if (packet === "connect") {
      const server = this.#servers.get(socket.host);
      const isRefused = [...this.#refusals].some(([from, to]) => from === socket.peer.host && to === socket.host);
      if (!server || isRefused) return this.reset(socket);
      socket.owner = server.owner;
      this.#sockets.add(socket);
      this.#hand(socket, packet, server.accept);
    } else {
      if (packet === "reset") this.#forget(socket);
      this.#hand(socket, packet);
    }
  }

  /** Passes a packet to the process, which may be paused. */
  #hand(socket: Socket, packet: Packet, accept?: Accept): void {
    socket.incoming.push(packet);
    socket.owner?.main.whenFree(() => {
      const next = socket.incoming.shift()!;
      if (next === "connect") {
        socket.listener = accept!(socket);
        if (!socket.isClosed) this.transmit(socket, "connected");
      } else if (next === "connected") socket.listener?.opened?.();
      else if (next === "reset") socket.listener?.closed("connection reset");
      else socket.listener?.received(next);
    });
  }

  #isCut(from: string, to: string): boolean {
    if (this.#switchedOff.has(from) || this.#switchedOff.has(to)) return true;
    for (const cut of this.#cuts) if (cut[0] === from && cut[1] === to) return true;
    return false;
  }

  #release(): void {
    for (const resend of this.#held.splice(0)) resend();
  }
}
