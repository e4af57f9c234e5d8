/** The part of pino's logger that the node uses. */
export type Logger = Record<"debug" | "info" | "warn" | "error", (fields: object, message: string) => void>;
