// The viewer, used through its page on files whose right picture is known.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { after, test } from "node:test";

import { openBrowser, root } from "./browser.js";
import {
  bin,
  difference,
  folder,
  kiln,
  startServer,
  Viewer,
  write,
  writeTga,
} from "./viewer-page.js";

const server = await startServer();
const browser = await openBrowser();
after(() => (server.stop(), browser.close()));

const figure = join(root, "testdata/demo/characters/figure.glb");
const MIDDLE = [0.48, 0.48, 0.52, 0.52];
// prettier-ignore
const QUARTERS = [[200, 40, 90], [60, 180, 20], [30, 100, 220], [240, 210, 130]];

/** @type {(values: number[], wanted: number[], within: number, what?: string) => void} */
function assertNear(values, wanted, within, what = "") {
  const isNear = values.length > 0 && values.every((n, i) => Math.abs(n - wanted[i]) <= within);
  assert.ok(isNear, `${what} ${values} should be within ${within} of ${wanted}`);
}

/** @type {(value: number, bound: number) => void} */
const assertOver = (value, bound) => assert.ok(value > bound, `${value} should be over ${bound}`);

/** @type {Record<string, (viewer: Viewer) => Promise<void>>} */
const checks = {
  async "every format, in every container, gives the source's texels"(viewer) {
    writeTga(
      "quarters.tga",
      48,
      48,
      (x, y) => QUARTERS[2 * Math.floor(y / 24) + Math.floor(x / 24)],
    );
    const formats = allFormats();
    const others = [
      "bc1.dds",
      "bc5.dds",
      "bc7.dds",
      "bgra8.dds",
      "r16f.dds",
      "etc2.ktx",
      "r8.ktx",
      "bgra8.ktx",
    ];
    const names = [...formats.map((format) => `${format}.ktx2`), ...others];
    const jobs = [
      ...names.map((name) => [name, { format: name.split(".")[0] }]),
      ...["bc3", "bgra8", "r8"].map((format) => [
        `${format}_legacy.dds`,
        { format, "dds-header": "legacy" },
      ]),
      ["packed.ktx2", { zstd: true }],
      ["odd.ktx2", { format: "bc1", "max-size": 46 }],
      ["odd.ktx", { format: "r8", "max-size": 46 }],
      ...["png", "webp", "jpg", "tga", "exr", "hdr"].map((kind) => [`picture.${kind}`, {}]),
    ].map(([name, options]) => ({
      tool: "texture",
      inputs: ["quarters.tga"],
      output: `${name}`,
      options: Object.assign({ role: "data" }, options),
    }));
    write("formats.json", JSON.stringify({ version: 1, jobs }));
    kiln("build", "formats.json", "-o", "formats");
    for (const { output } of jobs) {
      await viewer.open(`formats/${output}`);
      if (output.includes("-hdr")) {
        // The software GPU has only the LDR profile.
        assert.match(await viewer.message(), /This GPU or browser has no astc.*-hdr/);
        continue;
      }
      assert.equal(await viewer.message(), "");
      // A container opens with its mips side by side, and the second place is in mip 1.
      const places = output.startsWith("picture")
        ? [
            [0.3, 0.7],
            [0.7, 0.3],
          ]
        : [
            [0.15, 0.65],
            [0.88, 0.25],
          ];
      for (const [i, [u, v]] of places.entries()) {
        const texel = (await viewer.texel(u, v)).slice(0, 3).map((n) => (n < 1 ? 255 * n : n));
        assertNear(texel, QUARTERS[2 - i], 5, output);
      }
      if (names.includes(output)) assert.equal(await viewer.fact("Format"), output.split(".")[0]);
    }
  },

  async "a texture shows each mip and each channel"(viewer) {
    kiln("texture", "quarters.tga", "-o", "quarters.ktx2", "--role", "data");
    await viewer.open("quarters.ktx2");
    assertNear((await viewer.look([0.68, 0.23, 0.74, 0.3])).color, QUARTERS[0], 0);
    await viewer.set("Mip", 0);
    const corner = [0.2, 0.2, 0.4, 0.4];
    assertNear((await viewer.look(corner)).color, QUARTERS[0], 0);
    await viewer.set("Channels", "G");
    assertNear((await viewer.look(corner)).color, [40, 40, 40], 0);
    await viewer.set("Channels", "RGB");
    assert.equal(await viewer.fact("Mips"), "6");
    await viewer.set("Mip", 5);
    assertNear((await viewer.look(corner)).color, [132.5, 132.5, 115], 1);
  },

  async "a normal map faces the lamp that it leans towards, in every packing"(viewer) {
    writeTga("leaning.tga", 8, 8, () => [64, 191, 218]); // To the left, and up.
    for (const packing of ["xyz", "rg", "ag", "rrrg", "oct"]) {
      kiln("normal", "leaning.tga", "-o", `${packing}.ktx2`, "--packing", packing);
      await viewer.open(`${packing}.ktx2`);
      const lit = [];
      for (const angle of [135, 45, 225, 315]) {
        await viewer.set("Angle", angle);
        lit.push((await viewer.look(MIDDLE)).brightness);
      }
      assertOver(lit[0], lit[1] + 10);
      assertNear([lit[1]], [lit[2]], 3, packing);
      assertOver(lit[2], lit[3] + 10);
    }
  },

  async "a specular map shines on its albedo, only where it is bright"(viewer) {
    writeTga("wall.tga", 8, 8, () => [120, 20, 20]);
    writeTga("wall_s.tga", 8, 8, (x) => Array(3).fill(x < 4 ? 100 : 0));
    await viewer.open("wall_s.tga");
    await viewer.set("Angle", 90);
    const sides = async () => [
      await viewer.look([0.35, 0.3, 0.42, 0.4]),
      await viewer.look([0.58, 0.3, 0.65, 0.4]),
    ];
    const [shiny, matte] = await sides();
    assertOver(matte.color[0], 2 * matte.color[1]);
    assertOver(shiny.color[1], matte.color[1] + 40);
    await viewer.set("Specular", false);
    for (const side of await sides()) assertNear(side.color, matte.color, 2);
  },

  async "an environment blurs from sphere to sphere, and is not mirrored"(viewer) {
    // Red where x is positive and else blue, with green above the horizon.
    writeTga("sky.tga", 64, 32, (x, y) =>
      (x >= 16 && x < 48 ? [200, 0, 0] : [0, 0, 200]).with(1, y < 16 ? 200 : 0),
    );
    let first;
    for (const [preset, name, ...more] of [
      ["gltf", "sky.ktx2"],
      ["three", "sky_three.dds", "--format", "bc6h", "--curve", "linear"],
      ["filament", "sky.ktx", "--format", "r11g11b10f", "--levels", "3", "--rotate", "90"],
      ["untold", "sky_flat.ktx2", "--format", "rgb9e5", "--levels", "3", "--rotate", "90"],
    ]) {
      kiln("env", "sky.tga", "-o", name, "--size", "32", "--preset", preset, ...more);
      await viewer.open(name);
      await viewer.set("Preset", preset);
      const [upperLeft, lowerRight] = [
        await viewer.look([0, 0, 0.2, 0.2]),
        await viewer.look([0.8, 0.8, 1, 1]),
      ];
      assertNear(
        upperLeft.color.map((n) => Math.round(n / 200)),
        [0, 1, 1],
        0,
        name,
      );
      assertNear(
        lowerRight.color.map((n) => Math.round(n / 200)),
        [1, 0, 0],
        0,
        name,
      );
      const row = await viewer.look([0, 0.35, 1, 0.5]);
      assertOver(8, difference(row, (first ??= row)));
    }
    const [mirror, rough] = [
      await viewer.look([0.09, 0.4, 0.16, 0.47]),
      await viewer.look([0.84, 0.4, 0.91, 0.47]),
    ];
    assertOver(mirror.spread, 2 * rough.spread);
  },

  async "a model plays its clips, counts its triangles, and fills the view"(viewer) {
    const report = kiln(
      "mrm",
      figure,
      "-o",
      "figure.glb",
      "--levels",
      "4",
      "--profile",
      "web",
      "--json",
    );
    /** @type {{levels: {triangles: number}[]}[]} */
    const parts = JSON.parse(report).jobs[0].stats.parts;
    kiln("crowd", figure, "-o", "figure_far.glb");
    await viewer.open("figure.glb");
    const start = await viewer.look();
    await viewer.set("Time", 0.25);
    assertOver(difference(start, await viewer.look()), 0.3);
    await viewer.set("Time", 0);
    for (const level of [0, 3]) {
      await viewer.set("Detail", level / 3);
      const triangles = parts.reduce((sum, { levels }) => sum + levels[level].triangles, 0);
      assert.equal(await viewer.fact("Triangles"), triangles.toLocaleString("en"));
      assert.equal(difference(start, await viewer.look()) > 0.1, level > 0);
    }
    await viewer.set("View", "300 of them");
    const [near, far] = (await viewer.fact("Drawn")).match(/\d+/g)?.map(Number) ?? [];
    assert.equal(near + far, 300);
    assertOver(near, 5);
    assertOver(far, 200);
    assertOver(10 * near, Number(await viewer.fact("Draw calls")));
    const plain = await viewer.look();
    await viewer.set("Tint far", true);
    assertOver(difference(plain, await viewer.look()), 0.3);
  },

  async "fog follows its strength, offset and scale, from a volume or an atlas"(viewer) {
    const options = ["--size", "16", "--octaves", "1", "--cells", "2", "--contrast", "3"];
    kiln("fog", "-o", "fog.png", "--godot", ...options);
    kiln("fog", "-o", "fog.ktx2", "--format", "r16", "--mips", ...options);
    await viewer.open("fog.png");
    const atlas = await viewer.look();
    await viewer.open("fog.ktx2");
    assertOver(0.5, difference(atlas, await viewer.look()));
    await viewer.set("Offset Z", 16); // One tile.
    assertOver(0.5, difference(atlas, await viewer.look()));
    await viewer.set("Offset Z", 8);
    const shifted = await viewer.look();
    assertOver(difference(atlas, shifted), 5);
    await viewer.set("Scale", 8);
    assertOver(difference(shifted, await viewer.look()), 5);
    const middle = [0.4, 0.45, 0.6, 0.55];
    assertOver((await viewer.look(middle)).spread, 8);
    await viewer.set("Strength", 0);
    assertOver(2, (await viewer.look(middle)).spread);
  },

  async "a map shows each of CS:O2's images alone, also when they are raw"(viewer) {
    execFileSync(join(root, "build/tests/kiln-generate"), [
      "cso2-map",
      "4",
      join(folder, "yard.bsp"),
    ]);
    kiln("lightmap", "yard.bsp", "-o", "maps");
    kiln("lightmap", "yard.bsp", "-o", "raw", "--raw");
    await viewer.open("maps/yard/map.glb");
    /** @type {Record<string, number>} */
    const shown = {};
    const ground = [0.45, 0.9, 0.55, 1];
    for (const layer of ["a", "b", "c", "d", "sun_mask"]) {
      await viewer.set("Layer", layer);
      // The sunlit ground is white in those of 8 bits.
      shown[layer] = (await viewer.look(["a", "b"].includes(layer) ? ground : undefined)).color[0];
    }
    // tests/samples/maps.hpp makes each further image a little darker.
    assertNear([(shown.b / shown.a) ** 2.2], [1 / 1.15], 0.03);
    assertOver(shown.c, shown.d);
    assertOver(shown.d, shown.sun_mask);
    assertOver(shown.sun_mask, 30);
    await viewer.open("raw/yard/lightmaps.json");
    await viewer.set("Layer", "a");
    assertNear([(await viewer.look(ground)).color[0]], [shown.a], 6);
  },

  async "a walker starts at the spawn point, keeps to the ground and stops at a wall"(viewer) {
    const { keyboard } = viewer.page;
    const eye = async () => (await viewer.fact("Eye")).split(" ").map(Number);
    /** @type {(key: string, isDone: (now: number[], before: number[]) => boolean) => Promise<number[]>} */
    const hold = async (key, isDone) => {
      await keyboard.down(key);
      await viewer.settle();
      let [now, before] = [await eye(), [NaN]];
      while (!isDone(now, before)) {
        for (let frame = 0; frame < 3; frame++) await viewer.settle();
        [now, before] = [await eye(), now];
      }
      await keyboard.up(key);
      return now;
    };
    await viewer.open("maps/yard/lightmaps.json");
    await viewer.page.locator("#surface > div").focus();
    assert.deepEqual(await eye(), [240, 40, 64]);
    // The block ahead begins at x = 32, and is 24 to 120 long.
    const [x, y, z] = await hold("w", (now, before) => now[0] === before[0] || now[0] < 32);
    assertNear([x], [128], 72);
    assert.deepEqual([y, z], [40, 50]);
    await keyboard.press("f");
    assert.deepEqual((await hold("w", (now) => now[0] < 32)).slice(1), [40, 50]);
  },

  async "a scene of kiln-pack shows its light and its textures alone"(viewer) {
    const pack = join(root, "testdata/demo/packs/yard.pk3");
    const seen = [];
    for (const light of ["vertex", "lightmap"]) {
      kiln("pack", pack, "--target", "gltf", "--light", light, "-o", light);
      await viewer.open(`${light}/yard/yard.glb`);
      assert.equal(await viewer.fact("Light"), light);
      assert.equal(await viewer.fact("Eye"), "240 240 50");
      const looks = [];
      for (const show of ["Lit", "Light alone", "Textures alone"]) {
        await viewer.set("Show", show);
        looks.push(await viewer.look([0.58, 0.48, 0.67, 0.6])); // A brick wall in the shade.
      }
      const [lit, shade, textures] = looks.map(({ color: [red, , blue] }) => red / blue);
      assertOver(textures, 1.5 * lit);
      assertOver(lit, 1.5 * shade);
      seen.push(looks[0]);
    }
    assertOver(10, difference(seen[0], seen[1]));

    write("mod/maps/two.bsp", readFileSync(join(folder, "yard.bsp")));
    kiln("pack", "mod", "--target", "gltf", "--unit", "0.1", "-o", "large");
    await viewer.open("large/mod/two.glb");
    await viewer.set("Start", "Spawn 2");
    assert.equal(await viewer.fact("Eye"), "200 300 64");
  },

  async "a file that cannot be opened gets a message, and its name stays text"(viewer) {
    const whole = readFileSync(join(folder, "quarters.ktx2"));
    const markup = `<img src=x onerror="document.body.remove()"> #1 50%+?é`;
    /** @type {[string, string | Uint8Array, RegExp][]} */
    const cases = [
      ["cut.ktx2", whole.subarray(0, -100), /cut short/],
      ["huge.ktx2", Buffer.from(whole).fill(0x7f, 20, 28), /size cannot be right/],
      ["cut.glb", readFileSync(figure).subarray(0, 999), /cut short/],
      ["empty.png", "", /damaged/],
      ["text.glb", "hello", /no glTF/],
      [
        "lonely.gltf",
        '{"asset": {"version": "2.0"}, "buffers": [{"uri": "gone.bin"}]}',
        /no file 'gone.bin'/,
      ],
      ["later/lightmaps.json", '{"version": 2}', /Version 2/],
      [`${markup}.txt`, "", /The viewer opens/],
    ];
    for (const [name, bytes, message] of cases) {
      write(name, bytes);
      await viewer.open(name);
      assert.match(await viewer.message(), message);
    }
    assert.ok((await viewer.message()).startsWith(markup));
    write(`${markup}/${markup}.ktx2`, whole);
    await viewer.open(`${markup}/${markup}.ktx2`);
    await viewer.page.reload(); // The address names the file.
    await viewer.settle();
    assert.equal(await viewer.page.locator("h2").textContent(), `${markup}.ktx2`);
    assertNear(await viewer.texel(0.3, 0.3), [...QUARTERS[0], 255], 0);
    assert.equal(await viewer.page.locator("img").count(), 0);
  },

  async "files that are dropped together find each other"(viewer) {
    const files = ["wall_s.tga", "wall.tga"].map((name) => ({
      name,
      bytes: [...readFileSync(join(folder, name))],
    }));
    await viewer.page.evaluate((files) => {
      const dataTransfer = new DataTransfer();
      for (const { name, bytes } of files)
        dataTransfer.items.add(new File([new Uint8Array(bytes)], `my ${name}`));
      dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }, files);
    await viewer.page.getByRole("heading", { name: "my wall_s.tga" }).waitFor();
    const { color } = await viewer.look([0.58, 0.3, 0.65, 0.4]);
    assertOver(color[0], 2 * color[1]);
  },

  async "a saved source shows under kiln build --watch, with the settings kept"(viewer) {
    writeTga("live/art.tga", 8, 8, () => [10, 20, 30]);
    write("live/kiln.json", '{"version": 1, "jobs": [{"tool": "texture", "inputs": ["*.tga"]}]}');
    const watch = spawn(bin, ["build", join(folder, "live"), "--watch", "-q"], {
      stdio: "inherit",
    });
    /** @param {number} green */
    const awaitGreen = async (green) => {
      while ((await viewer.look(MIDDLE)).color[0] !== green) await viewer.page.waitForTimeout(20);
    };
    try {
      await viewer.open("live/baked/art.ktx2");
      await viewer.set("Channels", "G");
      await awaitGreen(20);
      writeTga("live/art.tga", 8, 8, () => [10, 170, 30]);
      await awaitGreen(170);

      rmSync(join(folder, "live/baked"), { recursive: true });
      await viewer.page.getByText("There is no file 'art.ktx2'").waitFor();
      writeTga("live/art.tga", 8, 8, () => [10, 99, 30]);
      await awaitGreen(99);
    } finally {
      watch.kill();
    }
    const frames = await viewer.frames();
    write("another.txt", "");
    await viewer.page.getByRole("searchbox").fill("another");
    await viewer.page.getByTitle("another.txt").waitFor();
    assert.equal(await viewer.page.locator("#list button").count(), 1);
    assert.equal(await viewer.frames(), frames, "it draws only when there is cause");
  },
};

/** @returns {string[]} All values of `--format`. */
function allFormats() {
  /** @type {string[][]} */
  const lists = [];
  JSON.parse(kiln("build", "--schema"), (_, value) => {
    if (Array.isArray(value) && value.includes("uastc") && value.includes("bc7")) lists.push(value);
    return value;
  });
  return lists[0].filter((name) => typeof name === "string");
}

test("the viewer", { timeout: 600_000 }, async (t) => {
  const { complaints } = await browser.visit(
    "tests/clients/scenes/index.html",
    "viewer",
    async (page) => {
      const viewer = new Viewer(page);
      await viewer.start(server.url);
      for (const [name, check] of Object.entries(checks)) {
        await t.test(name, { timeout: 120_000 }, () => check(viewer));
        await page.screenshot({ path: join(root, "build/clients/renders/viewer", `${name}.png`) });
      }
    },
  );
  assert.deepEqual(complaints, []);
});

test("the viewer's server gives only the page and the folder's files, and only by its own name", async () => {
  write(".hidden/secret.txt", "");
  write("page.html", "<script></script>");
  /** @type {(path: string, headers?: Record<string, string>) => Promise<import("node:http").IncomingMessage>} */
  const ask = async (path, headers) =>
    (await once(get(server.url, { path, headers }), "response"))[0].resume();
  while ((await ask("/files/page.html")).statusCode !== 200)
    await new Promise((go) => setTimeout(go, 20));
  assert.equal((await ask("/files/page.html")).headers["content-type"], "application/octet-stream");
  for (const path of [
    "/files/.hidden/secret.txt",
    "/files/..%2Fpackage.json",
    "/..%2F..%2Ftests/clients/browser.js",
    "/%zz",
  ]) {
    assert.equal((await ask(path)).statusCode, 404, path);
  }
  assert.equal((await ask("/files/page.html", { host: "elsewhere.test" })).statusCode, 403);
});
