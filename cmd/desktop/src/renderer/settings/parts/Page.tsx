import { Badge, Button, Flex, Heading, Skeleton, Text } from "@radix-ui/themes";
import type { LucideIcon } from "lucide-react";
import { type ReactNode, useId } from "react";
import { Fault } from "./Fault.tsx";
import type { Query } from "./useCatalog.ts";
import "../settings.css";

interface PageProps {
  title: string;
  summary: string;
  /** The page takes the window's height, and its panels scroll. */
  fill?: boolean;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, summary, fill, actions, children }: PageProps) {
  return (
    <div className="settings-page" data-fill={fill}>
      <Flex justify="between" align="center" gap="4">
        <div>
          <Heading size="6" tabIndex={-1}>
            {title}
          </Heading>
          <Text as="p" size="2" color="gray" mt="1">
            {summary}
          </Text>
        </div>
        {actions}
      </Flex>
      {children}
    </div>
  );
}

interface PanelProps {
  title: string;
  total?: number;
  detail?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Panel({ title, total, detail, actions, children }: PanelProps) {
  const heading = useId();
  return (
    <section className="settings-panel" aria-labelledby={heading}>
      <header>
        <Flex direction="column" gap="1" minWidth="0" align="start">
          <Flex align="center" gap="2">
            <Heading as="h2" size="3" id={heading}>
              {title}
            </Heading>
            {total !== undefined && (
              <Badge color="gray" radius="full">
                {total}
              </Badge>
            )}
          </Flex>
          {detail && (
            <Text as="div" size="1" color="gray" className="settings-panel-detail">
              {detail}
            </Text>
          )}
        </Flex>
        <Flex gap="2" flexShrink="0">
          {actions}
        </Flex>
      </header>
      <div className="settings-panel-body">{children}</div>
    </section>
  );
}

export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children: ReactNode }) {
  return (
    <div className="settings-empty">
      <Icon size={24} aria-hidden />
      <Text as="p" size="2" weight="medium">
        {title}
      </Text>
      <Text as="p" size="2" color="gray">
        {children}
      </Text>
    </div>
  );
}

/** Stands in for a list that has no answer: it is loading, or it failed. */
export function Pending({ query }: { query: Query<unknown> }) {
  if (query.error !== undefined) {
    return (
      <Flex p="4" direction="column">
        <Fault title="Could not load this list" error={query.error}>
          <Button size="1" variant="soft" mt="2" onClick={query.reload}>
            Try again
          </Button>
        </Fault>
      </Flex>
    );
  }
  return (
    <Flex p="4" gap="3" direction="column" role="status" aria-label="Loading">
      <Skeleton height="44px" />
      <Skeleton height="44px" />
      <Skeleton height="44px" />
    </Flex>
  );
}
