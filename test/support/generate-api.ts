import { writeFileSync } from "node:fs";
import { generatedFiles } from "./generated-api.js";

for (const [path, contents] of await generatedFiles()) writeFileSync(path, contents);
