import assert from "node:assert/strict";
import type { Locator } from "playwright-core";
import { browserTest } from "./harness.ts";
import { button, field, markdown, panel, read, row } from "./settings.ts";

const focused = (target: Locator) => target.and(target.page().locator(":focus"));

async function tabTo(target: Locator, key?: string): Promise<void> {
  const { keyboard } = target.page();
  await target.waitFor();
  for (let presses = 0; (await focused(target).count()) === 0; presses++) {
    assert.ok(presses < 40, `Tab never reaches ${target}`);
    await keyboard.press("Tab");
  }
  if (key) await keyboard.press(key);
}

browserTest(
  "the settings pages work by keyboard alone",
  {
    files: {
      ".agents/skills/deploy.md": markdown("description: Ships a release."),
      "shop/.agents/servers/docs.json": '{"command": "docs-server"}',
    },
  },
  async (app) => {
    const { page } = app;
    const { keyboard } = page;
    const menuItem = (name: string) => focused(page.getByRole("menuitem", { name })).waitFor();

    await tabTo(button(page, "Subagents"), "Enter");
    await tabTo(button(page, "New subagent"), "Enter");
    await focused(field(page, "Name")).waitFor();
    await keyboard.type("scribe");
    await keyboard.press("Tab");
    await keyboard.type("Takes notes.");
    await tabTo(button(page, "Save"), "Enter");
    await focused(button(page, "New subagent")).waitFor();

    const scribe = row(panel(page, "Your subagents"), "scribe");
    const menu = button(scribe, "Actions for scribe");
    await tabTo(scribe.getByRole("switch"), "Space");
    await scribe.getByText("Switched off").waitFor();
    await focused(scribe.getByRole("switch")).waitFor();

    await tabTo(menu, "Enter");
    await menuItem("Edit");
    await keyboard.press("Enter");
    await focused(field(page, "Name")).waitFor();
    await keyboard.type("unwanted");
    await keyboard.press("Escape");
    await tabTo(button(page, "Discard"), "Enter");
    await focused(menu).waitFor();
    assert.match(read(app, ".agents/subagents/scribe.md"), /name: scribe\n/);

    await keyboard.press("Enter");
    await menuItem("Edit");
    await keyboard.press("End");
    await menuItem("Delete");
    await keyboard.press("Enter");
    await tabTo(button(page, "Delete"), "Enter");
    await page.getByText("You have no subagents yet").waitFor();
    await focused(page.getByRole("heading", { level: 1 })).waitFor();

    await keyboard.press("Control+3");
    await tabTo(page.getByRole("switch", { name: "Enable deploy" }), "Space");
    await page.getByText("Switched off").waitFor();

    await keyboard.press("Control+4");
    await tabTo(button(page, "Review docs"), "Enter");
    await tabTo(button(page, "Approve"), "Enter");
    await page.getByText("Needs approval").waitFor({ state: "detached" });
  },
);
