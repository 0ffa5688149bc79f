import { useState } from "react";

/**
 * An `onCloseAutoFocus` for a dialog that has no trigger. Focus goes back to what opened it, or to
 * the page when that is gone, as a deleted row is.
 */
export function useReturnFocus(): (event: Event) => void {
  const [opener] = useState(() => document.activeElement);
  return (event) => {
    event.preventDefault();
    const present = opener instanceof HTMLElement && opener.isConnected && opener !== document.body;
    if (present) opener.focus();
    else if (document.activeElement === document.body)
      document.querySelector<HTMLElement>(".settings-page h1")?.focus();
  };
}
