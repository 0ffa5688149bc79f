import { useState } from "react";
import { describeError } from "../../host.ts";
import { useToast } from "../../toast.tsx";

/** For actions outside a form: a failure becomes a toast with its cause and fix. */
export function useAttempt(): (failure: string, action: () => Promise<unknown>) => void {
  const toast = useToast();
  return (failure, action) => {
    action().catch((error: unknown) => toast.error(`${failure}: ${describeError(error)}`));
  };
}

/** For a form's action: one at a time, and a failure stays for the form to show. */
export function useSubmit() {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<unknown>();
  async function submit(action: () => Promise<unknown>) {
    if (busy) return;
    setBusy(true);
    setError(undefined);
    try {
      await action();
    } catch (caught) {
      setError(caught);
    } finally {
      setBusy(false);
    }
  }
  return { busy, error, submit };
}
