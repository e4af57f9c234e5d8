import { nextRun } from "../../../../node/cluster/settings/schedule.js";
import type { Retention } from "../../../../node/lifecycle/snapshots/policy-records.js";
import { expiredSnapshots } from "../../../../node/lifecycle/snapshots/retention.js";
import type { SnapshotInfo } from "../../../../node/repository/format.js";

/** A Wednesday. */
const NOW = Date.parse("2027-02-10T12:00:00Z");

test.each([
  ["0 30 1 * * ?", "2027-02-11T01:30:00"],
  ["0 0/15 * * * ?", "2027-02-10T12:15:00"],
  ["0 0 0 ? * 1", "2027-02-14T00:00:00"],
  ["0 0 9 ? * MON-FRI", "2027-02-11T09:00:00"],
  ["0 0 0 L * ?", "2027-02-28T00:00:00"],
  ["0 0 0 14W * ?", "2027-02-15T00:00:00"],
  ["0 0 0 ? * 6#3", "2027-02-19T00:00:00"],
  ["0 0 0 ? * 6L", "2027-02-26T00:00:00"],
  ["0 0 0 1 JAN ? 2030", "2030-01-01T00:00:00"],
  ["0 0 0 1 1 ? 2020", undefined],
  ["90m", "2027-02-10T13:30:00"],
])("the schedule [%s] next comes at %s", (schedule, expected) => {
  expect(nextRun(schedule, NOW)).toBe(expected && Date.parse(`${expected}Z`));
});

test.each(["* * * * *", "0 0 25 * * ?", "daily", "0", "", "2030-01-01 00:00:00"])("[%s] is no schedule", (schedule) => {
  expect(() => nextRun(schedule, NOW)).toThrow("invalid schedule");
});

test("retention goes by age within its counts, and a partial snapshot never stands in for a complete one", () => {
  const snapshots = [1, 2, 3, 4, 5].map(
    (age) =>
      ({ name: String(age), startedAt: NOW - age, failures: age === 1 || age === 4 ? [{}] : [] }) as SnapshotInfo,
  );
  const expired = (retention: Retention): string =>
    expiredSnapshots(snapshots, retention, NOW)
      .map(({ name }) => name)
      .join("");
  expect(expired({ expireAfterMillis: 3 })).toBe("45");
  expect(expired({ expireAfterMillis: 0, minCount: 2 })).toBe("145");
  expect(expired({ expireAfterMillis: 9, maxCount: 1 })).toBe("35");
  expect(expired({ maxCount: 2 })).toBe("45");
});
