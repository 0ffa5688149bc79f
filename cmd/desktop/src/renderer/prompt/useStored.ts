import { useReducer } from "react";

/** State that outlasts a reload. With another key, it is that key's value. */
export function useStored(storage: Storage, key: string): [string | undefined, (value: string | undefined) => void] {
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  const store = (value: string | undefined) => {
    if (value === undefined) storage.removeItem(key);
    else storage.setItem(key, value);
    redraw();
  };
  return [storage.getItem(key) ?? undefined, store];
}
