// Writes the dashboards into the chart:  npm run generate:dashboards
import { writeFileSync } from "node:fs";
import { render } from "./dashboard.js";
import { DASHBOARDS, fileOf } from "./dashboards.js";

for (const dashboard of DASHBOARDS) writeFileSync(fileOf(dashboard.name), render(dashboard));
