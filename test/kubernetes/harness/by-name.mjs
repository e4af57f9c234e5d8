/** A sequencer for jest. Any order of the files works, but this one makes the fewest clusters. */
export default class ByName {
  sort(files) {
    return files.toSorted((one, other) => one.path.localeCompare(other.path));
  }

  cacheResults() {}
}
