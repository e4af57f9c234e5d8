/** A socket's path may be only about 100 bytes long, so it is given relative to its directory. */
export function within<Result>(directory: string, step: () => Result): Result {
  const previous = process.cwd();
  process.chdir(directory);
  try {
    return step();
  } finally {
    process.chdir(previous);
  }
}
