/** A problem that the person at the terminal can fix. It is shown as one line, without a stack trace. */
export class UsageError extends Error {}
