import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import {
  choose,
  confirm,
  expect,
  FILES,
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

async function download(page, button) {
  const [started] = await Promise.all([page.waitForEvent("download"), button.click()]);
  return {
    name: started.suggestedFilename(),
    url: started.url(),
    content: await readFile(await started.path()),
  };
}

// In the C locale, Maven could not clean a name that is not ASCII away, and no build would start.
test.afterEach(() => rm(test.info().outputPath("trip"), { recursive: true, force: true }));

test("a dropped folder is uploaded with progress, and downloads whole", async ({
  page,
  tenant,
}, info) => {
  const files = {
    "trip/film.mov": noise(1, 6 * MIB),
    "trip/notes/día 1.txt": Buffer.from("sun"),
    "trip/empty": Buffer.alloc(0),
  };
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(info.outputPath(path)), { recursive: true });
    await writeFile(info.outputPath(path), content);
  }
  await signIn(page, tenant, FILES);
  await expect(page.getByText("There are no objects here.")).toBeVisible();

  const browser = await page.context().newCDPSession(page);
  const limit = (uploadThroughput) =>
    browser.send("Network.emulateNetworkConditions", {
      offline: false,
      latency: 0,
      downloadThroughput: -1,
      uploadThroughput,
    });
  await browser.send("Network.enable");
  await limit(MIB / 4);
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await browser.send("Input.dispatchDragEvent", {
      type,
      x: 500,
      y: 400,
      data: { items: [], files: [info.outputPath("trip")], dragOperationsMask: 1 },
    });
  }
  const position = () => page.getByLabel("All uploads").evaluate((it) => it.position);
  await expect.poll(position).toBeGreaterThan(0.05);
  expect(await position()).toBeLessThan(1);
  await inspect(page, "uploading");
  await limit(-1);
  await expect(page.getByRole("status")).toHaveText("3 stored");
  for (const [key, content] of Object.entries(files))
    expect((await tenant.get(key)).equals(content), key).toBe(true);

  await press(page, "Close");
  await follow(page, "trip/");
  await inspect(page, "objects");
  for (const key of ["trip/film.mov", "trip/empty"]) {
    const saved = await download(page, page.getByLabel(`Download ${key}`));
    expect(saved.name).toBe(key.slice("trip/".length));
    expect(saved.content.equals(files[key])).toBe(true);
    expect(saved.url).not.toContain(tenant.token);
  }
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("an upload replaces nothing unasked, and a refused one can be retried", async ({
  page,
  admin,
}) => {
  const tenant = await admin.newTenant({ quotaBytes: MIB });
  await tenant.put("report", "old");
  await signIn(page, tenant, FILES);
  await choose(page, "report", "new");
  await expect(page.getByLabel("Uploads", { exact: true })).toContainText(
    "An object of this name exists.",
  );
  await choose(page, "large", noise(2, 4 * MIB));
  await expect(page.getByLabel("Uploads", { exact: true })).toContainText(
    "the quota of 1048576 leaves room",
  );
  await inspect(page, "refused-uploads");
  expect(await tenant.text("report")).toBe("old");

  await admin.call("PATCH", `admin/tenants/${tenant.name}`, { quotaBytes: null });
  await press(page, "Replace report");
  await press(page, "Retry large");
  await expect(page.getByRole("status")).toHaveText("2 stored");
  expect(await tenant.text("report")).toBe("new");
  await expect(rowOf(page, "large")).toContainText("4 MiB");
});

test("a delete spares an object that has changed since it was listed", async ({ page, tenant }) => {
  await tenant.put("key", "seen");
  await signIn(page, tenant, FILES);
  await press(page, "Delete key");
  await tenant.put("key", "not seen yet");
  await press(page.getByRole("dialog"), "Delete");
  await expect(page.getByRole("alert")).toBeVisible();
  expect(await tenant.text("key")).toBe("not seen yet");
});

test("a download that fails says so", async ({ page, tenant }) => {
  await tenant.put("key", "x");
  await signIn(page, tenant, FILES);
  // Between the console's first look and the download itself.
  await page.route("**/downloads/**", async (route) => {
    await tenant.call("DELETE", pathOf("key"));
    await route.continue();
  });
  await press(page, "Download key");
  await expect(page.getByRole("alert")).toContainText("The download did not start.");
  await press(page, "Download key");
  await expect(page.getByRole("alert")).toContainText("no object with this key");
});

test("old versions are listed, downloaded, and brought back", async ({ page, tenant }) => {
  await tenant.put("plan.txt", "first");
  await signIn(page, tenant, FILES);
  await press(page, "Keep old versions");
  await confirm(page, "Keep old versions");
  await choose(page, "plan.txt", "the second");
  await expect(rowOf(page, "plan.txt")).toContainText("10 B");
  await press(page, "Close");
  await press(page, "Delete plan.txt");
  await confirm(page, "Delete");
  await expect(page.getByText("There are no objects here.")).toBeVisible();

  await follow(page, "Versions");
  await expect(rowOf(page, "plan.txt")).toHaveText([/delete marker/, /10 B.*old/, /5 B.*old/]);
  await inspect(page, "versions");
  expect(
    (await download(page, page.getByLabel("Download plan.txt").last())).content.toString(),
  ).toBe("first");
  await press(page, "Undelete plan.txt");
  await confirm(page, "Remove");
  expect(await tenant.text("plan.txt")).toBe("the second");
});

test("a long listing comes a page at a time", async ({ page, tenant }) => {
  await Promise.all(Array.from({ length: 205 }, (_, it) => tenant.put(`key-${1000 + it}`, "")));
  await signIn(page, tenant, FILES);
  await expect(page.locator("tbody tr")).toHaveCount(200);
  await press(page, "Show more");
  await expect(page.locator("tbody tr")).toHaveCount(205);
  await page.getByLabel("Prefix").fill("key-120");
  await press(page, "Go");
  await expect(page.locator("tbody tr")).toHaveCount(5);
});

test("a sealed bucket can be browsed, and says how to open it", async ({ page, tenant }) => {
  await tenant.call("PUT", "buckets/vault", { mode: "sealed" });
  await signIn(page, tenant);
  await expect(rowOf(page, "vault")).toContainText("sealed");
  await expect(rowOf(page, "vault")).toContainText("without SGX, also root on the server");
  await inspect(page, "buckets");
  await follow(page, "vault");
  await expect(page.getByText("opens only with your own key")).toBeVisible();
  await expect(page.getByText("Drop files")).toHaveCount(0);
});

test("a name full of markup stays text", async ({ page, tenant }) => {
  const folder = `<img src=x onerror=alert(1)>"'&amp;?a=b#c%41+ `;
  const file = `<svg onload=alert(2)><b>\u202egnp.exe${"w".repeat(120)}`;
  await tenant.put(`${folder}/../${file}`, "content");
  await signIn(page, tenant, FILES);
  await follow(page, `${folder}/`);
  await follow(page, "../");
  await page.reload();
  await expect(page.getByRole("heading")).toHaveText(`files / ${folder} / ..`);
  await expect(page.getByRole("cell").first()).toHaveText(file.replace("\u202e", "\\u202e"));
  await inspect(page, "markup");
  expect(
    (await download(page, page.getByRole("button", { name: "Download" }))).content.toString(),
  ).toBe("content");
  await page.getByRole("button", { name: "Delete" }).click();
  await expect(page.getByRole("dialog")).toContainText("<svg onload=alert(2)>");
  await expect(page.locator("main, dialog").locator("img, svg, b")).toHaveCount(0);
  await confirm(page, "Delete");
  expect((await tenant.call("GET", "usage")).objects).toBe(0);
});

test("a stored page cannot run in the console's origin", async ({ page, tenant }) => {
  await tenant.put("page.html", "<h1>stored</h1><script>document.title = 'ran'</script>", {
    "Content-Type": "text/html",
  });
  await signIn(page, tenant);
  // A link carries no token, so it takes a proxy or an extension to get even this far.
  await page.setExtraHTTPHeaders({ Authorization: `Bearer ${tenant.token}` });
  await page.goto(`${process.env.HAPAX_URL}/v1/${pathOf("page.html")}`);
  await expect(page.getByRole("heading")).toHaveText("stored");
  expect(await page.evaluate(() => [document.title, origin])).toEqual(["", "null"]);
});

test("the console's own page refuses markup from a string", async ({ page, tenant }) => {
  await signIn(page, tenant);
  await expect(page.evaluate(() => (document.body.innerHTML = "<b>"))).rejects.toThrow(
    "TrustedHTML",
  );
});
