/** The edit distance in code points by the full table. With `transpositions`, a swap of neighbours is one edit. */
export function editDistance(first: string, second: string, transpositions: boolean): number {
  const [a, b] = [[...first], [...second]];
  const table = Array.from({ length: a.length + 1 }, (_, i) => Array.from({ length: b.length + 1 }, (_, j) => i + j));
  for (let i = 1; i <= a.length; i++) {
    for (let j = 1; j <= b.length; j++) {
      const options = [table[i - 1][j] + 1, table[i][j - 1] + 1, table[i - 1][j - 1] + Number(a[i - 1] !== b[j - 1])];
      if (transpositions && i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1])
        options.push(table[i - 2][j - 2] + 1);
      table[i][j] = Math.min(...options);
    }
  }
  return table[a.length][b.length];
}
