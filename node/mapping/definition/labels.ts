/**
 * Kubernetes labels make `app` a value and `app.kubernetes.io/name` a field below it. Fields are keyed by their full
 * path, so both can be kept: the mapping then lists the longer names, dots and all, beside the short one.
 */

const LABEL_HOLDER = /(labels?|annotations|attributes|selector)(\.|$)/i;

/** Anywhere else, a value where an object is mapped, or the reverse, is more likely a mistake, and stays an error. */
export function areLabels(parentPath: string, paths: readonly string[]): boolean {
  return LABEL_HOLDER.test(parentPath) || paths.some((path) => path.includes("/"));
}
