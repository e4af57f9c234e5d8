import { illegalArgument } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import type { Plan } from "../../plan.js";
import { bool, NONE } from "../combine-plans.js";
import { joinPlan } from "../join/join-plan.js";
import { findRelation, joinField, type Relation } from "../join/relation.js";
import { countOption, finishQuery } from "../parse-options.js";
import type { Planner } from "../planner.js";
import type { QueryKind } from "../query-kind.js";
import type { HasChildQuery, HasParentQuery, JoinQuery, ParentIdQuery } from "../query.js";

export const hasChildKind: QueryKind<HasChildQuery> = {
  parsers: {
    has_child(body, parseInner) {
      const fields = new JsonFields(body, "has_child");
      const minMatches = countOption(fields, "min_children", 1, 1);
      const maxMatches = countOption(fields, "max_children", Infinity);
      if (maxMatches < minMatches) throw illegalArgument("[has_child] 'max_children' is less than 'min_children'");
      return finishQuery(fields, {
        kind: "has_child",
        type: fields.string("type") ?? fields.missing("type"),
        query: parseInner(fields.any("query") ?? fields.missing("query")),
        scoreMode: fields.choice("score_mode", ["none", "avg", "sum", "min", "max"]) ?? "none",
        minMatches,
        maxMatches,
        ignoreUnmapped: fields.boolean("ignore_unmapped") ?? false,
        innerHits: fields.object("inner_hits"),
      });
    },
  },
  plan: planJoin,
  children: ({ query }) => [query],
};

export const hasParentKind: QueryKind<HasParentQuery> = {
  parsers: {
    has_parent(body, parseInner) {
      const fields = new JsonFields(body, "has_parent");
      return finishQuery(fields, {
        kind: "has_parent",
        type: fields.string("parent_type") ?? fields.missing("parent_type"),
        query: parseInner(fields.any("query") ?? fields.missing("query")),
        scoreMode: fields.boolean("score") ? "max" : "none",
        minMatches: 1,
        maxMatches: Infinity,
        ignoreUnmapped: fields.boolean("ignore_unmapped") ?? false,
        innerHits: fields.object("inner_hits"),
      });
    },
  },
  plan: planJoin,
  children: ({ query }) => [query],
};

export const parentIdKind: QueryKind<ParentIdQuery> = {
  parsers: {
    parent_id(body) {
      const fields = new JsonFields(body, "parent_id");
      return finishQuery(fields, {
        kind: "parent_id",
        type: fields.string("type") ?? fields.missing("type"),
        id: fields.string("id") ?? fields.missing("id"),
        ignoreUnmapped: fields.boolean("ignore_unmapped") ?? false,
      });
    },
  },

  plan(query, planner) {
    const relation = relationFor(query, planner);
    if (!relation) return NONE;
    planner.addClauses(1);
    const term = Buffer.from(query.id);
    return bool({ must: [{ kind: "term", field: relation.keyField, term }], filter: [relation.children] });
  },
};

function planJoin(query: JoinQuery, planner: Planner): Plan {
  const relation = relationFor(query, planner);
  if (!relation) return NONE;
  const { parents, children, keyField } = relation;
  const [from, to] = query.kind === "has_child" ? [children, parents] : [parents, children];
  return joinPlan(planner, query, bool({ must: [planner.plan(query.query)], filter: [from] }), to, keyField);
}

function relationFor(
  { kind, type, ignoreUnmapped }: JoinQuery | ParentIdQuery,
  planner: Planner,
): Relation | undefined {
  planner.expensive("[joining] queries");
  if (planner.nestedPath !== undefined) throw planner.error(`[${kind}] cannot be used inside a [nested] query`);
  const role = kind === "has_parent" ? "parent" : "child";
  const relation = findRelation(planner.mapping, type, role);
  if (relation || ignoreUnmapped) return relation;
  const field = joinField(planner.mapping);
  if (!field) throw planner.error(`[${kind}] no join field has been configured`);
  throw planner.error(`[${kind}] join field [${field.path}] doesn't hold [${type}] as a ${role}`);
}
