import fc from "fast-check";
import { Roster } from "../../../node/base/roster.js";

test("a roster lists what a Set would", () => {
  const agrees = fc.property(fc.array(fc.option(fc.nat()), { maxLength: 60 }), (steps) => {
    const [roster, twin] = [new Roster<number>(), new Set<number>()];
    const removers: (() => void)[] = [];
    for (const step of steps.flatMap((each) => [null, each])) {
      if (step === null) {
        twin.add(removers.length);
        removers.push(roster.add(removers.length));
      } else {
        twin.delete(step % removers.length);
        removers[step % removers.length]();
      }
      expect(roster.list()).toEqual([...twin]);
    }
  });
  fc.assert(agrees, { seed: 1 });
});
