import { TrawlError } from "../../base/errors.js";
import { isDataNode } from "../../cluster/allocation/tiers.js";
import type { ClusterState } from "../../cluster/cluster-state.js";
import type { MasterClient } from "../../cluster/master-actions.js";
import { withTimeout } from "../../cluster/waiting.js";
import { repositoryOptions } from "../../repository/repository.js";
import { withProbe } from "../../repository/verify.js";
import * as actions from "./actions.js";
import type { Repositories } from "./repositories.js";

const PROBE_MILLIS = 25_000;

/** Returns the ids of the nodes that have passed. */
export async function verifyOnNodes(
  { clock, transport }: Pick<MasterClient, "clock" | "transport">,
  repositories: Repositories,
  { nodes }: ClusterState,
  { everyNode, ...definition }: actions.NamedRepository & { everyNode: boolean },
): Promise<string[]> {
  const repository = await repositories.connect(definition);
  if (!everyNode) return [];
  const users = [...nodes.values()].filter((node) => isDataNode(node) || node.roles.includes("master"));
  async function probeNodes(probe?: string): Promise<string[]> {
    const failures = await Promise.all(
      users.map(({ id, name }) =>
        withTimeout(clock, PROBE_MILLIS, (signal) =>
          transport.send(id, actions.probeRepository, { ...definition, probe }, signal),
        ).then(
          () => [],
          (error: unknown) => [`node [${name}]: ${TrawlError.from(error).message}`],
        ),
      ),
    );
    if (failures.flat().length > 0) throw new Error(failures.flat().join("; "));
    return users.map(({ id }) => id);
  }
  const probing = repositoryOptions(definition).isReadOnly ? probeNodes() : withProbe(repository, probeNodes);
  return probing.catch((error: unknown) => {
    const reason = `[${definition.name}] cannot be used: ${TrawlError.from(error).message}`;
    throw new TrawlError(500, "repository_verification_exception", reason);
  });
}
