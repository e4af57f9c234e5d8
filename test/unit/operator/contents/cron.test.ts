import { slmSchedule } from "../../../../operator/contents/cron.js";

test.each([
  ["0 2 * * *", "0 0 2 * * ?"],
  ["*/30 1-5 1 JAN *", "0 */30 1-5 1 JAN ?"],
  ["0 2 * * 1-5", "0 0 2 ? * MON,TUE,WED,THU,FRI"],
  ["0 2 * * 0,6-7", "0 0 2 ? * SUN,SAT,SUN"],
  ["0 2 * * 1/3", "0 0 2 ? * MON,THU"],
  ["0 2 * * WED", "0 0 2 ? * WED"],
  ["0 2 1 * 1", undefined],
  ["0 30 1 ? * 2", "0 30 1 ? * 2"],
  ["6h", "6h"],
])("the schedule %s is %s to _slm", (schedule, expected) => {
  expect(slmSchedule(schedule)).toBe(expected);
});
