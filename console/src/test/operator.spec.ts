import { readdir, truncate } from "node:fs/promises";
import { basename, join } from "node:path";
import {
  Client,
  confirm,
  expect,
  follow,
  inspect,
  MIB,
  noise,
  pathOf,
  press,
  rowOf,
  signIn,
  test,
} from "./fixtures";

async function containers() {
  const found = await readdir(join(process.env.HAPAX_DATA, "blobs/containers"), {
    recursive: true,
    withFileTypes: true,
  });
  return found.filter((it) => it.isFile()).map((it) => join(it.parentPath, it.name));
}

test("storage and shards show what deduplication and compression saved", async ({
  page,
  admin,
  tenant,
}) => {
  const shards = async () => (await admin.call("GET", "admin/shards")).shards;
  const before = await shards();
  // Hex compresses to half.
  const content = Buffer.from(noise(3, 8 * MIB).toString("hex"));
  for (const key of ["monday", "tuesday", "wednesday", "thursday"]) await tenant.put(key, content);
  await signIn(page, admin);
  const saved = async (by) =>
    parseFloat(
      await page.locator(`dt:text("Saved by ${by}") + dd`).filter({ hasText: "MiB" }).innerText(),
    );
  expect(Math.abs((await saved("deduplication")) - 48)).toBeLessThan(2);
  expect(Math.abs((await saved("compression")) - 8)).toBeLessThan(2);
  await follow(page, "Hour");
  await expect(page.getByRole("img", { name: "over time" })).toBeVisible();
  await inspect(page, "storage");
  await page.getByText("As a table").click();
  // The server's first sample, and now.
  await expect(page.getByLabel("Sizes over time").locator("tbody tr").nth(1)).toBeVisible();

  await follow(page, "Shards");
  const after = await shards();
  await expect(page.locator("td[data-title='Look-ups per chunk']")).toHaveText(
    after.map((it) => (it.lookups / it.offeredChunks).toFixed(2)),
  );
  // The figures include earlier tests. Of these four uploads, the first took two for each chunk.
  const added = (name) => after.reduce((sum, it, shard) => sum + it[name] - before[shard][name], 0);
  expect(added("lookups") / added("offeredChunks")).toBeCloseTo(2 / 4, 1);
  await inspect(page, "shards");
});

test("storage shows what deltas saved", async ({ page, admin, tenant }) => {
  const content = noise(8, 8 * MIB);
  await tenant.put("night-1", content);
  // A change in every chunk leaves nothing to deduplicate.
  for (let at = 0; at < content.length; at += 10_000) content[at]++;
  await tenant.put("night-2", content);
  await signIn(page, admin);
  const tile = page.locator(`dt:text("Saved by deltas") + dd`).filter({ hasText: "MiB" });
  expect(Math.abs(parseFloat(await tile.innerText()) - 8)).toBeLessThan(0.5);
  await inspect(page, "storage-deltas");
});

test("the parts of storage add up while deleted data awaits collection", async ({
  page,
  admin,
  tenant,
}) => {
  /** In MiB, by label. */
  async function tiles() {
    await page.reload();
    await expect(page.locator(".tiles dt").first()).toBeVisible();
    const shown = {};
    let balance = 0;
    for (const tile of await page.locator(".tiles > div").allInnerTexts()) {
      const [, label, amount, unit] = /^(.*)\n+(\S+) (\w+)/.exec(tile);
      shown[label] = parseFloat(amount) * 1024 ** (["B", "KiB", "MiB"].indexOf(unit) - 2);
      balance += /^(Saved|Stored)/.test(label) ? -shown[label] : shown[label];
    }
    // Each figure is rounded.
    expect(Math.abs(balance), JSON.stringify(shown)).toBeLessThan(1);
    return shown;
  }
  const collect = (graceSeconds) => admin.call("POST", "admin/gc?wait=true", { graceSeconds });
  await tenant.put("large", noise(6, 60 * MIB));
  const { id } = await tenant.call("POST", "buckets/files/uploads", { key: "unfinished" });
  await tenant.send("PUT", `buckets/files/uploads/${id}/parts/1`, noise(7, 2 * MIB));
  await collect(0);
  await signIn(page, admin);
  const first = await tiles();

  await tenant.call("DELETE", pathOf("large"));
  expect(await tiles()).toMatchObject({
    "Awaiting collection": 60,
    "Unfinished uploads": 2,
    "Saved by deduplication": first["Saved by deduplication"],
  });
  await inspect(page, "storage-awaiting");

  // The first of these cycles keeps the object for a checkpoint.
  await collect(3600);
  await tiles();
  await collect(0);
  expect(await tiles()).toMatchObject({ "Awaiting collection": 0 });
});

test("an operator gives a tenant a new key, and revokes the lost one", async ({
  page,
  admin,
  tenant,
}) => {
  await tenant.put("key", "still here");
  const lost = (await tenant.call("GET", "identity")).accessKeyId;
  await signIn(page, admin, "tenants");
  await follow(page, `Keys of ${tenant.name}`);
  await press(page, "New key");
  await page.getByLabel("Label").fill("<b>replacement");
  await confirm(page, "Create");
  const renewed = new Client(await page.getByLabel("Token").inputValue());
  await press(page, "Done");
  await expect(rowOf(page, "<b>replacement")).toBeVisible();
  await inspect(page, "tenant-keys");

  await press(page, `Revoke ${lost}`);
  await confirm(page, "Revoke");
  expect((await tenant.send("GET", "buckets")).status).toBe(401);
  expect(await renewed.text("key")).toBe("still here");
});

test("an operator makes a zone and a tenant, limits it, and removes it", async ({
  page,
  admin,
}) => {
  await signIn(page, admin, "zones");
  await press(page, "New zone");
  await page.getByLabel("Name").fill("research");
  await page.getByLabel("Privacy policy").selectOption("tuned");
  await confirm(page, "Create");
  await expect(rowOf(page, "research")).toContainText("tuned");
  await inspect(page, "zones");

  await follow(page, "Tenants");
  await press(page, "New tenant");
  await page.getByLabel("Name").fill("acme");
  await page.getByLabel("Zone").fill("research");
  await page.getByRole("dialog").getByLabel("Quota").fill("lots");
  await press(page, "Create");
  await expect(page.getByRole("alert")).toContainText('"lots" is not a size');
  await page.getByRole("dialog").getByLabel("Quota").fill("1.5 MiB");
  await confirm(page, "Create");
  const acme = new Client(await page.getByLabel("Token").inputValue());
  await inspect(page, "secrets");
  await press(page, "Done");
  await acme.call("PUT", "buckets/files");
  await acme.put("key", noise(4, MIB));

  await press(page, "Limits of acme");
  await page.getByLabel("Most objects").fill("7");
  await page.getByLabel("Suspended").check();
  await confirm(page, "Save");
  expect(await admin.call("GET", "admin/tenants/acme")).toMatchObject({
    zone: "research",
    quotaBytes: 1.5 * MIB,
    quotaObjects: 7,
    suspended: true,
  });
  await expect(rowOf(page, "acme")).toContainText("suspended");
  await inspect(page, "tenants");

  await follow(page, "research");
  const epochs = page.locator("td[data-title=Epoch]");
  await expect(epochs).toHaveText(["1", "1", "1", "1"]);
  await press(page, "New epoch");
  await confirm(page, "Start");
  await expect(epochs).toHaveText(["2", "2", "2", "2"]);
  await inspect(page, "zone");

  await follow(page, "Tenants");
  await press(page, "Remove acme");
  await page.getByLabel("Type its name").fill("other");
  await press(page.getByRole("dialog"), "Remove");
  await expect(page.getByRole("alert")).toContainText("not the tenant's name");
  await page.getByLabel("Type its name").fill("acme");
  await confirm(page, "Remove");
  expect((await admin.send("GET", "admin/tenants/acme")).status).toBe(404);
});

test("jobs run with progress, can be cancelled, and a read or a scrub names what is damaged", async ({
  page,
  admin,
  tenant,
}) => {
  await signIn(page, admin, "upkeep");
  const earlier = (await admin.call("GET", "admin/jobs")).jobs.filter((it) => it.kind === "gc");
  await press(page, "Run collection");
  await expect(rowOf(page, /collection \d/)).toHaveText(Array(earlier.length + 1).fill(/done/));

  const before = await containers();
  await tenant.put("<i>unlucky</i>", noise(5, 2 * MIB));
  const written = (await containers()).filter((it) => !before.includes(it));

  // Slowly, so that it is seen running.
  const { id } = await admin.call("POST", "admin/scrub", { bytesPerSecond: 64 * 1024 });
  await expect(rowOf(page, `scrub ${id}`)).toContainText(/containers: \d+ of \d+/);
  await expect(page.getByLabel(`Progress of scrub ${id}`)).toBeVisible();
  await press(page, "Run collection");
  await expect(page.getByRole("alert")).toContainText(`job ${id} (scrub) is running`);
  await press(page, "Dismiss");
  await inspect(page, "upkeep");
  await press(page, `Cancel scrub ${id}`);
  await expect(rowOf(page, `scrub ${id}`)).toContainText("it was cancelled");

  await Promise.all(written.map((it) => truncate(it, 100)));
  expect((await tenant.send("GET", pathOf("<i>unlucky</i>"))).status).toBe(500);
  await follow(page, "Storage");
  await expect(page.getByRole("alert")).toContainText("Damaged segments");
  await page.getByRole("link", { name: "See which objects" }).click();
  await expect(rowOf(page, "<i>unlucky</i>")).toContainText(tenant.name);
  await expect(rowOf(page, "<i>unlucky</i>")).toContainText(
    /Put containers\/\S+.* back from a copy of the blob store, or upload the same content into an empty bucket/,
  );
  await expect(page.getByRole("table", { name: "Damaged blobs" })).toContainText(
    basename(written[0]),
  );
  await inspect(page, "damage");

  await press(page, "Run scrub");
  await expect(rowOf(page, /scrub \d/).first()).toContainText("damaged objects: 1");
  await expect(rowOf(page, "<i>unlucky</i>")).toContainText(tenant.name);
});
