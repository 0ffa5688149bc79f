/** A queue that one `for await` loop reads. Values wait until they are read. */
export class Stream<T> implements AsyncIterableIterator<T> {
  #values: T[] = [];
  #read = 0;
  #waiting: (() => void)[] = [];
  #ending: { error?: unknown } | undefined;
  readonly #release: () => void;

  /** `release` is called once, when no more values are wanted. */
  constructor(release: () => void) {
    this.#release = release;
  }

  push(value: T): void {
    if (this.#ending) return;
    this.#values.push(value);
    this.#wake();
  }

  /** The loop ends, or throws `error`, after the values that are waiting. */
  end(error?: unknown): void {
    if (this.#ending) return;
    this.#ending = { error };
    this.#release();
    this.#wake();
  }

  async next(): Promise<IteratorResult<T, undefined>> {
    while (this.#read === this.#values.length) {
      if (this.#ending?.error !== undefined) throw this.#ending.error;
      if (this.#ending) return { done: true, value: undefined };
      await new Promise<void>((resolve) => this.#waiting.push(resolve));
    }
    const value = this.#values[this.#read++] as T;
    // A loop that never quite catches up must not hold on to all that it has read.
    if (this.#read * 2 >= this.#values.length) {
      this.#values = this.#values.slice(this.#read);
      this.#read = 0;
    }
    return { done: false, value };
  }

  async return(): Promise<IteratorResult<T, undefined>> {
    this.end();
    this.#values = [];
    this.#read = 0;
    return { done: true, value: undefined };
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  #wake(): void {
    for (const resolve of this.#waiting.splice(0)) resolve();
  }
}
