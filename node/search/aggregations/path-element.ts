/** Splits `latency[99.9]`, `latency.max` or a name alone. Names and keys may both hold dots. */
export function splitKey(element: string, named: readonly { readonly name: string }[]): [string, string | undefined] {
  const bracket = element.indexOf("[");
  if (bracket > 0 && element.endsWith("]")) return [element.slice(0, bracket), element.slice(bracket + 1, -1)];
  if (named.some(({ name }) => name === element)) return [element, undefined];
  const owner = named.findLast(({ name }) => element.startsWith(`${name}.`));
  return owner ? [owner.name, element.slice(owner.name.length + 1)] : [element, undefined];
}
