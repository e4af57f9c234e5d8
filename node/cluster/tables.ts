/**
 * Named rows in the cluster state, for what a feature keeps there: users, policies, the progress of a job. Each row is
 * stored under a key of its own, and a node carries along the tables that it does not know.
 */
import type { ClusterState } from "./cluster-state.js";

/** A row is plain JSON data, and its property names are part of the stored format. */
export interface Table<Row extends object> {
  readonly name: string;
  /** Never set; it only carries the type. */
  readonly row?: Row;
}

const NO_ROWS: ReadonlyMap<string, never> = new Map<string, never>();

const globalTables: Table<object>[] = [];

/** The name must hold no slash. A `global` table holds definitions, which a snapshot keeps with the global state. */
export function defineTable<Row extends object>(name: string, { global = false } = {}): Table<Row> {
  if (global) globalTables.push({ name });
  return { name };
}

export const GLOBAL_TABLES: readonly Table<object>[] = globalTables;

/** The map keeps its identity until one of its rows changes. */
export function rowsOf<Row extends object>(state: ClusterState, table: Table<Row>): ReadonlyMap<string, Row> {
  return (state.tables.get(table.name) ?? NO_ROWS) as ReadonlyMap<string, Row>;
}

/** The state with a row set, or removed if there is none; the state itself if that changes nothing. */
export function withRow<Row extends object>(
  state: ClusterState,
  table: Table<Row>,
  id: string,
  row: Row | undefined,
): ClusterState {
  if (rowsOf(state, table).get(id) === row) return state;
  const rows = new Map(rowsOf(state, table));
  if (row) rows.set(id, row);
  else rows.delete(id);
  const tables = new Map(state.tables).set(table.name, rows);
  if (rows.size === 0) tables.delete(table.name);
  return { ...state, tables };
}

/** The state itself if it has none of these rows. */
export function withoutRows(state: ClusterState, table: Table<object>, ids: readonly string[]): ClusterState {
  const rows = new Map(rowsOf(state, table));
  if (ids.filter((id) => rows.delete(id)).length === 0) return state;
  const tables = new Map(state.tables).set(table.name, rows);
  if (rows.size === 0) tables.delete(table.name);
  return { ...state, tables };
}
