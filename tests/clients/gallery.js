// node gallery.js ADDRESS FOLDER: takes the README's pictures in the viewer, for scripts/gallery.sh.
import { join } from "node:path";

import { openBrowser } from "./browser.js";
import { Viewer } from "./viewer-page.js";

const [address, folder] = process.argv.slice(2);
const browser = await openBrowser();
try {
  const { complaints } = await browser.visit(
    "tests/clients/scenes/index.html",
    "gallery",
    async (page) => {
      const viewer = new Viewer(page);
      /** @param {string} name */
      const take = (name) => page.locator("canvas").screenshot({ path: join(folder, name) });
      page.setDefaultTimeout(180_000);
      await page.emulateMedia({ reducedMotion: "reduce" });
      await page.goto(address);
      await page.addStyleTag({ content: "#surface { visibility: hidden }" });
      await page.setViewportSize({ width: 1728, height: 750 });

      await viewer.open("cloister/cloister.glb");
      await take("map.png");
      await viewer.open("hero_mrm.glb");
      await viewer.set("View", "300 of them");
      await take("character.png");
    },
  );
  if (complaints.length > 0) throw new Error(complaints.join("\n"));
} finally {
  await browser.close();
}
