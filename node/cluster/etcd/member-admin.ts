/** Changes to etcd's members, made by the elected master. Each is harmless to repeat, and answers with the members. */
import { defineAction } from "../../base/action.js";
import { illegalArgument, resourceNotFound } from "../../base/errors.js";
import type { MasterService } from "../master-service.js";
import type { EtcdMember, EtcdMembers } from "./etcd-members.js";

/** `member` is an id or a name. */
export type MemberRequest =
  | { readonly kind: "list" }
  | { readonly kind: "add"; readonly peerUrl: string }
  | { readonly kind: "promote" | "remove"; readonly member: string };

export type MemberStatus = EtcdMember & { readonly isServing: boolean };

export const manageMembers = defineAction<MemberRequest, readonly MemberStatus[]>("master/etcd-members", "control");

export function serveMemberAdmin(service: MasterService, etcd: EtcdMembers | undefined): void {
  service.answer(manageMembers, async (_, request) => {
    if (!etcd) throw illegalArgument("a single node is its own master, and has no etcd");
    const members = await changeMembers(etcd, request);
    return Promise.all(members.map(async (member) => ({ ...member, isServing: await etcd.isServing(member) })));
  });
}

/** etcd 3.4 lists members from one member's memory, which can lag. So the answer is the list with the change made. */
export async function changeMembers(etcd: EtcdMembers, request: MemberRequest): Promise<readonly EtcdMember[]> {
  const members = await etcd.listMembers();
  if (request.kind === "list") return members;
  if (request.kind === "add") {
    if (members.some(({ peerUrls }) => peerUrls.includes(request.peerUrl))) return members;
    return [...members, await etcd.addLearner(request.peerUrl)];
  }
  const member = members.find(({ id, name }) => id === request.member || name === request.member);
  if (!member) throw resourceNotFound(`etcd has no member [${request.member}]`);
  if (request.kind === "promote") {
    if (member.isLearner) await etcd.promoteMember(member.id);
    return members.map((other) => (other === member ? { ...member, isLearner: false } : other));
  }
  const others = members.filter((other) => other !== member);
  if (others.every(({ isLearner }) => isLearner))
    throw illegalArgument(`[${request.member}] is the last voting member`);
  await etcd.removeMember(member.id);
  return others;
}
