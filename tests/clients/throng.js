// node throng.js NEAR FAR: times scenes/throng.js on two files. For each kind of frame, it prints
// the milliseconds of CPU time that the page's thread spends on a character.
import { openBrowser } from "./browser.js";

/** @import { Page } from "playwright-core" */

const [near, far] = process.argv.slice(2);

/** @param {Page} page */
async function timeAll(page) {
  await page.route("**/near.glb", (route) => route.fulfill({ path: near }));
  await page.route("**/far.glb", (route) => route.fulfill({ path: far }));
  const batches = await page.evaluateHandle(
    /** @returns {Promise<Record<string, () => number>>} */
    async (url) => (await import(url)).prepare("near.glb", "far.glb"),
    "./throng.js",
  );
  const devTools = await page.context().newCDPSession(page);
  await devTools.send("Performance.enable");
  const cpuMs = async () => {
    const { metrics } = await devTools.send("Performance.getMetrics");
    return 1000 * (metrics.find(({ name }) => name === "ThreadTime")?.value ?? NaN);
  };

  const medians = [];
  for (const name of await batches.evaluate((all) => Object.keys(all))) {
    const times = [];
    while (times.length < 8) {
      const start = await cpuMs();
      const characters = await batches.evaluate((all, key) => all[key](), name);
      times.push(((await cpuMs()) - start) / characters);
    }
    medians.push(times.slice(3).sort((a, b) => a - b)[2]); // The first three warm up.
  }
  return medians;
}

const browser = await openBrowser();
try {
  const scenes = "tests/clients/scenes/index.html";
  const { result, complaints } = await browser.visit(scenes, "throng", timeAll);
  if (complaints.length > 0) throw new Error(complaints.join("\n"));
  console.log(result.map((figure) => figure.toPrecision(2)).join(" "));
} finally {
  await browser.close();
}
