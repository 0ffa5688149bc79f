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
      this.#clear();
      if (this.#ending?.error !== undefined) throw this.#ending.error;
      if (this.#ending) return { done: true, value: undefined };
      await new Promise<void>((resolve) => this.#waiting.push(resolve));
    }
    return { done: false, value: this.#values[this.#read++] as T };
  }

  async return(): Promise<IteratorResult<T, undefined>> {
    this.end();
    this.#clear();
    return { done: true, value: undefined };
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  #clear(): void {
    this.#values = [];
    this.#read = 0;
  }

  #wake(): void {
    for (const resolve of this.#waiting.splice(0)) resolve();
  }
}
