import { useEffect, useState } from "react";
import type { RunEvent } from "subagentd";
import type { Approval } from "../../shared/channels.ts";
import { call, HostError, pendingApprovals, subscribe, useNotice } from "../host.ts";
import { useToast } from "../toast.tsx";
import { applyEvent, interrupt, type LiveRun } from "./runs.ts";

/** The runs of every conversation. A new window draws them from `run/status`, then follows their events. */
export function useRuns(): LiveRun[] {
  const toast = useToast();
  const [runs, setRuns] = useState<LiveRun[]>([]);
  useEffect(() => {
    let held: RunEvent[] | null = [];
    const resume = (snapshot: LiveRun[]) => {
      setRuns((held ?? []).reduce(applyEvent, snapshot));
      held = null;
    };
    const unsubscribe = subscribe("run/event", (event) => {
      if (held) held.push(event);
      else setRuns((current) => applyEvent(current, event));
    });
    snapshotRuns().then(resume, (error) => {
      toast.error(error);
      resume([]);
    });
    return unsubscribe;
  }, [toast]);
  useNotice("exit", (failure) => {
    toast.error(failure);
    setRuns(interrupt);
  });
  return runs;
}

async function snapshotRuns(): Promise<LiveRun[]> {
  const { runs } = await call("run/list", {});
  // The outcome of any other run is in its conversation's file.
  const open = runs.filter((run) => run.background || run.status === "running" || run.status === "interrupted");
  const states = await Promise.all(
    open
      .filter((run) => !run.otherProcess || run.status !== "running")
      .map(({ runId }) =>
        call("run/status", { runId }).catch((error) => {
          if (error instanceof HostError && error.errorCode === "NOT_FOUND") return null;
          throw error;
        }),
      ),
  );
  return states.filter((state) => state !== null);
}

export function useApprovals(): Approval[] {
  const toast = useToast();
  const [approvals, setApprovals] = useState<Approval[] | null>(null);
  useNotice("approvals", setApprovals);
  useEffect(() => {
    // A notice that overtakes this reply is the newer of the two.
    pendingApprovals().then((first) => setApprovals((noticed) => noticed ?? first), toast.error);
  }, [toast]);
  return approvals ?? [];
}
