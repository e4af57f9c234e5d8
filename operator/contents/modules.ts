import type { ContentModule } from "./content-module.js";
import { indices } from "./indices.js";
import { lifecyclePolicies } from "./lifecycle-policies.js";
import { repositories } from "./repositories.js";
import { restores } from "./restores.js";
import { componentTemplates, indexTemplates } from "./templates.js";
import { users } from "./users.js";

export const CONTENT_MODULES: readonly ContentModule[] = [
  indices,
  indexTemplates,
  componentTemplates,
  lifecyclePolicies,
  repositories,
  restores,
  users,
];
