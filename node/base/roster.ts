interface Link<Item> {
  item: Item | undefined;
  previous: Link<Item> | undefined;
  next: Link<Item> | undefined;
}

/**
 * Things that come and go with each request, in the order of their coming. A Map or a Set that churns like that
 * leaves a chain of outgrown tables, which keeps all that was ever in it alive until a full collection.
 */
export class Roster<Item> {
  #first: Link<Item> | undefined;
  #last: Link<Item> | undefined;

  /** Returns how to take it off again. Only the first call of that counts. */
  add(item: Item): () => void {
    const link: Link<Item> = { item, previous: this.#last, next: undefined };
    if (this.#last) this.#last.next = link;
    else this.#first = link;
    this.#last = link;
    return () => this.#remove(link);
  }

  find(isWanted: (item: Item) => boolean): Item | undefined {
    let link = this.#first;
    while (link && !isWanted(link.item!)) link = link.next;
    return link?.item;
  }

  /** A copy. */
  list(): Item[] {
    const items: Item[] = [];
    for (let link = this.#first; link; link = link.next) items.push(link.item!);
    return items;
  }

  #remove(link: Link<Item>): void {
    const { item, previous, next } = link;
    if (item === undefined) return;
    if (previous) previous.next = next;
    else this.#first = next;
    if (next) next.previous = previous;
    else this.#last = previous;
    link.item = link.previous = link.next = undefined;
  }
}
