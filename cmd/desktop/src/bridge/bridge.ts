import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { readAsset } from "../main/assets.ts";
import type { Host } from "../main/host.ts";
import { contentSecurityPolicy } from "../shared/policy.ts";

export interface Bridge {
  /** The page's address. Its first segment is the token that every request needs. */
  url: string;
  close(): void;
}

/** Does for a browser on this machine what Electron's IPC does for a window. Only tests use it. */
export async function startBridge(host: Host, rendererDir: string): Promise<Bridge> {
  const token = Buffer.from(randomBytes(24).toString("hex"));

  async function serve(request: IncomingMessage, response: ServerResponse) {
    const [, first = "", ...rest] = (request.url ?? "").split("/");
    const given = Buffer.from(first);
    if (given.length !== token.length || !timingSafeEqual(given, token)) {
      return response.writeHead(403).end("the bridge's token is missing or wrong");
    }
    const send = (type: string, text: string) =>
      response
        .writeHead(200, { "content-type": type, "content-security-policy": contentSecurityPolicy("'self'") })
        .end(text);

    const name = rest.join("/") || "index.html";
    if (request.method === "POST" && rest[0] === "invoke") {
      return send("application/json", JSON.stringify(await host.handle(rest[1] ?? "", await json(request))));
    }
    if (name === "notices") {
      response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
      const unsubscribe = host.subscribe((notice) => response.write(`data: ${JSON.stringify(notice)}\n\n`));
      return response.on("close", unsubscribe);
    }
    if (name === "page.js") return send("text/javascript", await readFile(new URL("page.js", import.meta.url), "utf8"));
    const asset = await readAsset(rendererDir, name);
    if (!asset) return response.writeHead(404).end();
    const withBridge = () => asset.text.replace("<head>", '<head><script src="page.js"></script>');
    return send(asset.type, name === "index.html" ? withBridge() : asset.text);
  }

  const server = createServer((request, response) => {
    serve(request, response).catch((error) => response.writeHead(400).end(String(error)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/${token}/`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
