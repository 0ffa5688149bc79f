import { contentSecurityPolicy } from "../shared/policy.ts";
import { readAsset } from "./assets.ts";

/** The page has a scheme of its own: one loaded from `file:` could read other files. */
export const appScheme = "app";
const appRoot = `${appScheme}://desktop/`;
export const appPage = `${appRoot}index.html`;

/** Only the app's own page, as a window's top frame, may talk to the main process. */
export function isAppFrame(frame: { url: string; parent: unknown } | null): boolean {
  return frame?.url === appPage && frame.parent === null;
}

/** Answers a request of the app's scheme from the built renderer. */
export async function serveApp(rendererDir: string, url: string): Promise<Response> {
  const asset = url.startsWith(appRoot) ? await readAsset(rendererDir, url.slice(appRoot.length)) : null;
  if (!asset) return new Response(null, { status: 404 });
  return new Response(asset.text, {
    headers: { "content-type": asset.type, "content-security-policy": contentSecurityPolicy("'none'") },
  });
}
