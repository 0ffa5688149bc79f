// Plays the demo and saves docs/desktop.png. Given a folder, it saves each stage there instead, in light and dark.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { launchChromium, openApp } from "./harness.ts";

const folder = process.argv[2];
const published = fileURLToPath(new URL("../../../docs/desktop.png", import.meta.url));

const browser = await launchChromium();
for (const colorScheme of folder ? (["light", "dark"] as const) : (["light"] as const)) {
  const { page, close } = await openApp(browser, { firstRun: true, colorScheme });
  const stage = (name: string) => folder && page.screenshot({ path: join(folder, `${name}-${colorScheme}.png`) });
  try {
    await page.setViewportSize({ width: 1280, height: 730 });
    await page.getByRole("button", { name: "Run the demo" }).waitFor();
    await stage("welcome");
    await page.getByRole("button", { name: "Run the demo" }).click();
    await page.getByText("read src/cart.js").waitFor();
    await stage("running");
    await page.getByRole("button", { name: "Allow" }).waitFor();
    await page.getByRole("button", { name: /code-reviewer/ }).click();
    await page.getByRole("complementary").locator("summary").click();
    await page.mouse.move(0, 0);
    await (stage("approval") || page.screenshot({ path: published }));
  } finally {
    await close();
  }
}
await browser.close();
