import { HttpError } from "../../../../operator/kube/http.js";
import { type ElectorOptions, type Lease, LeaseElector } from "../../../../operator/kube/lease-elector.js";
import { SimulatedClock } from "../../../support/simulated-clock.js";

function election() {
  const clock = new SimulatedClock();
  const store: { lease?: Lease } = {};
  let version = 0;
  function write(lease: Lease): Lease {
    if (lease.metadata.resourceVersion !== store.lease?.metadata.resourceVersion) throw new HttpError(409, "conflict");
    return (store.lease = { ...lease, metadata: { ...lease.metadata, resourceVersion: String(++version) } });
  }
  function candidate(identity: string) {
    const state = {
      isCutOff: false,
      lostAt: undefined as number | undefined,
      electedAt: undefined as number | undefined,
    };
    const answer = async <T>(job: () => T) => (state.isCutOff ? new Promise<T>(() => {}) : job());
    const put = (_: unknown, lease: Lease) => answer(() => write(lease));
    const elector = new LeaseElector({
      api: { get: () => answer(() => store.lease), create: put, replace: put } as ElectorOptions["api"],
      clock,
      lease: { namespace: "ops", name: "trawl-operator" },
      identity,
      onLost: () => (state.lostAt = clock.elapsed()),
      onError: (error) => {
        throw error;
      },
    });
    void elector.acquire(new AbortController().signal).then(() => (state.electedAt = clock.elapsed()));
    return Object.assign(state, { elector });
  }
  return { clock, store, write, candidate };
}

test("one of two candidates leads for as long as it renews", async () => {
  const { clock, store, candidate } = election();
  const [a, b] = [candidate("a"), candidate("b")];
  await clock.advance(120_000);
  expect([a.elector.isLeader, a.lostAt, b.electedAt]).toEqual([true, undefined, undefined]);
  expect(store.lease!.spec).toEqual({
    holderIdentity: "a",
    leaseDurationSeconds: 15,
    leaseTransitions: 0,
    acquireTime: "2030-01-01T00:00:00.000000Z",
    renewTime: "2030-01-01T00:02:00.000000Z",
  });
});

test("a leader whose requests hang gives up before the next is elected", async () => {
  const { clock, store, candidate } = election();
  const [a, b] = [candidate("a"), candidate("b")];
  await clock.advance(5000);
  a.isCutOff = true;
  await clock.advance(60_000);
  expect([a.lostAt, a.elector.isLeader, b.elector.isLeader]).toEqual([14_000, false, true]);
  expect(b.electedAt).toBeGreaterThanOrEqual(19_000);
  expect(store.lease!.spec!.leaseTransitions).toBe(1);
});

test("a leader that finds another's name in the lease has lost", async () => {
  const { clock, store, write, candidate } = election();
  const a = candidate("a");
  await clock.advance(1000);
  write({ ...store.lease!, spec: { holderIdentity: "b" } });
  await clock.advance(1000);
  expect(a.lostAt).toBe(2000);
});

test("a released lease is taken at the next try, and is no loss", async () => {
  const { clock, candidate } = election();
  const [a, b] = [candidate("a"), candidate("b")];
  await clock.advance(5000);
  await a.elector.release();
  await clock.advance(60_000);
  expect([a.elector.isLeader, a.lostAt, b.electedAt]).toEqual([false, undefined, 6000]);
});

test("a restarted container takes its own lease back at once", async () => {
  const { clock, candidate } = election();
  const before = candidate("a");
  await clock.advance(3000);
  before.isCutOff = true;
  const after = candidate("a");
  await clock.advance(1);
  expect(after.electedAt).toBe(3000);
});
