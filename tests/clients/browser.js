// Headless Chromium, looking at the checkout through a server on loopback.
import { once } from "node:events";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { delimiter, extname, join } from "node:path";

import { chromium } from "playwright-core";

/** @import { AddressInfo } from "node:net" */
/** @import { Page } from "playwright-core" */

export const root = join(import.meta.dirname, "../..");

const TYPES = new Map([
  [".html", "text/html"],
  [".js", "text/javascript"],
  [".wasm", "application/wasm"],
]);

async function serveCheckout() {
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url ?? "", "http://localhost"); // Resolves any "..".
    try {
      const body = await readFile(join(root, pathname));
      response.setHeader(
        "Content-Type",
        TYPES.get(extname(pathname)) ?? "application/octet-stream",
      );
      response.end(body);
    } catch {
      response.writeHead(404).end();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

function findChromium() {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const found = process.env.CHROMIUM ?? folders.map((at) => join(at, "chromium")).find(existsSync);
  if (!found) throw new Error("There is no chromium on PATH. Set CHROMIUM to the browser's path.");
  return found;
}

export async function openBrowser() {
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: [
      // Drawing in software gives the same pixels, and the same formats, on every machine.
      "--use-angle=swiftshader",
      "--enable-unsafe-swiftshader",
      "--disable-quic",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
  const server = await serveCheckout();
  const { port } = /** @type {AddressInfo} */ (server.address());
  return {
    /**
     * Opens a page, works with it, and keeps a picture of it. `complaints` has the page's errors
     * and warnings, which is where WebGL reports a bad upload.
     *
     * @template T
     * @param {string} path
     * @param {string} picture
     * @param {(page: Page) => Promise<T>} work
     */
    async visit(path, picture, work) {
      const page = await browser.newPage({ viewport: { width: 800, height: 450 } });
      /** @type {string[]} */
      const complaints = [];
      page.on("pageerror", (error) => complaints.push(error.message));
      page.on("console", (message) => {
        const isAdvice = message.text().includes("GPU stall due to ReadPixels");
        if (/error|warning/.test(message.type()) && !isAdvice) complaints.push(message.text());
      });
      try {
        await page.goto(`http://127.0.0.1:${port}/${path}`);
        const result = await work(page);
        const file = join(root, "build/clients/renders", `${picture}.png`);
        await page.screenshot({ path: file, fullPage: true });
        return { result, complaints };
      } catch (error) {
        throw new Error([error, ...complaints].join("\n"), { cause: error });
      } finally {
        await page.close();
      }
    },

    async close() {
      await browser.close();
      server.close();
    },
  };
}
