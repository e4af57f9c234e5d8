import { admittedShare } from "../../../../node/base/admission/curve.js";
import { Gate, type Ticket } from "../../../../node/base/admission/gate.js";
import { MemoryLedger } from "../../../../node/base/memory-ledger.js";
import { MIB } from "../../../../node/base/units.js";
import { Random } from "../../../support/random.js";
import { SimulatedClock } from "../../../support/simulated-clock.js";

const QUEUE = { bytes: MIB, waitMillis: { low: 2000, high: 6000 }, maxWaitMillis: 8000 };

function setUp() {
  const clock = new SimulatedClock();
  const memory = MemoryLedger.ofCapacity(100 * MIB);
  const gate = new Gate({ name: "writes", windowBytes: () => 10 * MIB, queue: QUEUE }, memory, clock);
  const enter = (mib: number, flow = "a"): Ticket => {
    const ticket = gate.enter({ flow, bytes: mib * MIB, waitingBytes: 1024 });
    ticket.turn?.catch(() => undefined);
    return ticket;
  };
  return { clock, memory, gate, enter };
}

test("the share falls along a cosine between the watermarks", () => {
  const shares = [0, 1, 2, 3, 4, 5, 9].map((level) => admittedShare(level, { low: 1, high: 5 }));
  expect(shares).toEqual([1, 1, 0.854, 0.5, 0.146, 0, 0].map((share) => expect.closeTo(share, 3)));
});

test("the window narrows as memory fills, down to one request, and widens again", () => {
  const { memory, gate } = setUp();
  const other = memory.charge("aggregations", 0);
  const widths = [0, 75, 85, 120, 85, 0].map((mib) => {
    other.resize(mib * MIB);
    const tickets: Ticket[] = [];
    for (let ticket; (ticket = gate.tryEnter(MIB));) tickets.push(ticket);
    for (const ticket of tickets) ticket.release();
    return tickets.length;
  });
  expect(widths).toEqual([10, 7, 3, 1, 3, 10]);
});

test("a light sender is served in turn, and not behind a heavy one's queue", async () => {
  const { clock, enter } = setUp();
  const running = [enter(5), enter(5)];
  const order: string[] = [];
  for (const flow of "aaaaaab") {
    const ticket = enter(4, flow);
    void ticket.turn!.then(() => order.push(flow) && ticket.release());
  }
  running[0].release();
  await clock.advance(0);
  expect(order.join("")).toBe("abaaaaa");
});

test("a request larger than the window runs beside the small ones, one at a time", async () => {
  const { enter } = setUp();
  const [first, second, small] = [enter(30), enter(30), enter(1)];
  expect([first.turn, small.turn, second.bytes]).toEqual([undefined, undefined, 0]);
  first.release();
  await second.turn;
  expect(second.bytes).toBe(30 * MIB);
});

test("a wait ends with a refusal that says when to come back", async () => {
  const { clock, enter } = setUp();
  enter(5);
  enter(5);
  const refusal = { status: 429, type: "es_rejected_execution_exception", retryAfterSeconds: 4 };
  await expect(clock.until(enter(1).turn!)).rejects.toMatchObject(refusal);
  expect(clock.elapsed()).toBe(8000);
});

test.each([1, 2, 3])("requests that grow or are abandoned never block each other for good (seed %d)", async (seed) => {
  const { clock, memory, gate, enter } = setUp();
  const random = new Random(seed);
  let peak = 0;
  const lives = Array.from({ length: 40 }, async (_, i) => {
    const ticket = enter(1, `flow ${i % 3}`);
    if (i % 5 === 4) return ticket.release();
    await ticket.turn;
    for (let step = random.int(0, 4); step > 0; step--) {
      await ticket.resize(ticket.bytes + random.int(0, 5) * MIB);
      peak = Math.max(peak, gate.stats().bytes);
      await new Promise<void>((resolve) => clock.after(random.int(1, 20), resolve));
    }
    ticket.release();
  });
  await clock.until(Promise.all(lives));
  expect(peak).toBeLessThanOrEqual((10 + 21) * MIB);
  expect([memory.usedBytes(), gate.stats().running, gate.stats().waiting]).toEqual([0, 0, 0]);
});

test("offered five times its capacity, it stays busy and admits a steady fifth", async () => {
  const { clock, gate, enter } = setUp();
  const [serviceMillis, seconds] = [50, 40];
  const joined = new Array<number>(seconds).fill(0);
  const waits: number[] = [];
  let freeAt = 0;
  const serve = async (ticket: Ticket, since: number): Promise<void> => {
    await ticket.turn;
    waits.push(clock.elapsed() - since);
    freeAt = Math.max(freeAt, clock.elapsed()) + serviceMillis;
    clock.after(freeAt - clock.elapsed(), () => ticket.release());
  };
  for (let now = 0; now < 1000 * seconds; now += serviceMillis / 5) {
    try {
      void serve(enter(1), now).catch(() => undefined);
      joined[Math.floor(now / 1000)]++;
    } catch (error) {
      if ((error as { status?: number }).status !== 429) throw error;
    }
    await clock.advance(serviceMillis / 5);
  }
  expect(waits.length).toBeGreaterThanOrEqual((1000 * seconds) / serviceMillis);
  expect(joined.slice(15).filter((count) => Math.abs(count - 20) > 2)).toEqual([]);
  expect(Math.max(...waits.slice(-300))).toBeLessThan(QUEUE.waitMillis.high);
  expect(gate.stats().admittedShare).toBeCloseTo(0.2, 1);
});
