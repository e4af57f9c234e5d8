const DAYS = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];

/** Kubernetes counts Sunday as 0 or 7, and `_slm` as 1. Names mean the same to both. */
function namedDays(item: string): string {
  const match = /^([0-7])(?:-([0-7]))?(?:\/([1-7]))?$/.exec(item);
  if (!match) return item;
  const [, from, to, step] = match;
  const last = Number(to ?? (step ? 6 : from));
  const days = [];
  for (let day = Number(from); day <= last; day += Number(step ?? 1)) days.push(DAYS[day % 7]);
  return [...new Set(days)].join() || item;
}

/** A schedule as `_slm` takes it, or nothing if it has no such form. All but five fields pass as they are. */
export function slmSchedule(schedule: string): string | undefined {
  const fields = schedule.trim().split(/\s+/);
  if (fields.length !== 5) return schedule;
  const [minute, hour, day, month, weekday] = fields;
  const isAny = (field: string): boolean => field === "*" || field === "?";
  if (isAny(weekday)) return `0 ${minute} ${hour} ${isAny(day) ? "*" : day} ${month} ?`;
  return isAny(day) ? `0 ${minute} ${hour} ? ${month} ${weekday.split(",").map(namedDays).join()}` : undefined;
}
