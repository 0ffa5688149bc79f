/**
 * The fields of `next` that differ from `previous`. A save sends only these, so that the rest of
 * the file stays as its author wrote it, even if it was edited while the sheet was open.
 */
export function changes<T extends object>(previous: T, next: T): Partial<T> {
  const changed: Partial<T> = {};
  for (const key of Object.keys(next) as (keyof T)[]) {
    if (JSON.stringify(previous[key]) !== JSON.stringify(next[key])) changed[key] = next[key];
  }
  return changed;
}

export function differs<T extends object>(previous: T, next: T): boolean {
  return Object.keys(changes(previous, next)).length > 0;
}
