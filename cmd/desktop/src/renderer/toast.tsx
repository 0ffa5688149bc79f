import { IconButton, Portal, Text, Theme } from "@radix-ui/themes";
import { CircleAlert, CircleCheck, X } from "lucide-react";
import { createContext, type ReactNode, useContext, useMemo, useState } from "react";
import { describeError } from "./host.ts";

export interface Toaster {
  success(message: string): void;
  /** Takes a message, or whatever a call rejected with. */
  error(error: unknown): void;
}

interface Toast {
  id: string;
  kind: "success" | "error";
  message: string;
}

const lifetimeMs = { success: 5000, error: 15000 };
const ToastContext = createContext<Toaster | null>(null);

/** The result never changes, so it is safe in a dependency list. */
export function useToast(): Toaster {
  const toaster = useContext(ToastContext);
  if (!toaster) throw new Error("useToast needs a ToastProvider");
  return toaster;
}

export function ToastProvider({ children }: { children: ReactNode }) {
  const [toasts, setToasts] = useState<Toast[]>([]);
  const toaster = useMemo(() => {
    const dismiss = (id: string) => setToasts((all) => all.filter((toast) => toast.id !== id));
    const show = (kind: Toast["kind"], message: string) => {
      const id = crypto.randomUUID();
      setToasts((all) => [...all.filter((toast) => toast.message !== message).slice(-3), { id, kind, message }]);
      setTimeout(() => dismiss(id), lifetimeMs[kind]);
    };
    return {
      dismiss,
      success: (message: string) => show("success", message),
      error: (error: unknown) => show("error", describeError(error)),
    };
  }, []);

  return (
    <ToastContext value={toaster}>
      {children}
      <Portal>
        <Theme hasBackground={false}>
          <section className="toasts" aria-label="Notifications" aria-live="polite">
            {toasts.map(({ id, kind, message }) => (
              <div key={id} className="toast" data-kind={kind}>
                {kind === "success" ? <CircleCheck size={16} /> : <CircleAlert size={16} />}
                <Text size="2">{message}</Text>
                <IconButton
                  size="1"
                  variant="ghost"
                  color="gray"
                  aria-label="Dismiss"
                  onClick={() => toaster.dismiss(id)}
                >
                  <X size={14} />
                </IconButton>
              </div>
            ))}
          </section>
        </Theme>
      </Portal>
    </ToastContext>
  );
}
