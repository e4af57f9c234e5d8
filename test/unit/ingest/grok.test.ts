import { Grok } from "../../../node/ingest/grok/grok.js";
import { ECS_MODES, patternLibrary } from "../../../node/ingest/grok/library.js";
import { GROK_SAMPLES } from "../../support/ingest-samples.js";

test.each(ECS_MODES)("the library's patterns compile and capture with ECS %s", (mode) => {
  const library = patternLibrary(mode);
  const define = (name: string): string | undefined => library.get(name);
  for (const name of library.keys()) expect(() => new Grok(`%{${name}}`, define)).not.toThrow();
  for (const [pattern, line, legacy, ecs] of GROK_SAMPLES) {
    expect(Object.fromEntries(new Grok(pattern, define).match(line) ?? [])).toMatchObject(mode === "v1" ? ecs : legacy);
  }
});
