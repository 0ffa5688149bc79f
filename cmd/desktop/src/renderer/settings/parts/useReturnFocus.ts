import { useState } from "react";

/**
 * An `onCloseAutoFocus` for a dialog that has no trigger. Focus goes back to what opened it, or to
 * the page when that is gone, as a deleted row is.
 */
export function useReturnFocus(): (event: Event) => void {
  const [opener] = useState(() => document.activeElement);
  return (event) => {
    event.preventDefault();
    if (opener instanceof HTMLElement) opener.focus();
    catchLostFocus();
    // The refresh that takes the opener away may come after the dialog has closed.
    const observer = new MutationObserver(catchLostFocus);
    observer.observe(document.body, { childList: true, subtree: true });
    document.addEventListener("focusin", () => observer.disconnect(), { once: true });
  };
}

function catchLostFocus() {
  if (document.activeElement !== document.body) return;
  document.querySelector<HTMLElement>(".settings-page h1")?.focus({ preventScroll: true });
}
