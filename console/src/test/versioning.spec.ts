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
  signIn,
  test,
} from "./fixtures";

/** The page shows versioning enabled, the bucket has it suspended, and a write would destroy "old". */
async function openStalePage(page, tenant) {
  await tenant.put("key", "old");
  await tenant.setVersioning("enabled");
  await signIn(page, tenant, FILES);
  await expect(page.getByText("versioning enabled")).toBeVisible();
  await tenant.setVersioning("suspended");
}

for (const size of [100, 2 * MIB]) {
  test(`an upload of ${size} bytes is refused if versioning is not as the page showed`, async ({
    page,
    tenant,
  }) => {
    await openStalePage(page, tenant);
    await choose(page, "key", noise(11, size));
    await expect(page.getByRole("status")).toHaveText("0 stored, 1 not stored");
    await expect(page.getByLabel("Uploads", { exact: true })).toContainText("is now suspended");
    await expect(page.getByText("versioning suspended")).toBeVisible();

    await press(page, "Retry key");
    await expect(page.getByRole("button", { name: "Replace key" })).toBeVisible();
    expect(await tenant.history("key")).toEqual(["old"]);
  });
}

test("a delete is refused if versioning is not as the page showed", async ({ page, tenant }) => {
  await openStalePage(page, tenant);
  const dialog = page.getByRole("dialog");
  await press(page, "Delete key");
  await expect(dialog).toContainText("Its versions stay.");
  await press(dialog, "Delete");
  await expect(page.getByRole("alert")).toContainText("versioning is suspended");
  expect(await tenant.history("key")).toEqual(["old"]);

  await press(dialog, "Cancel");
  await expect(page.getByText("versioning suspended")).toBeVisible();
  await press(page, "Delete key");
  await expect(dialog).toContainText("gone for good");
});

test("with versioning suspended, replace, delete and undelete say what they do", async ({
  page,
  tenant,
}) => {
  await tenant.setVersioning("enabled");
  await tenant.put("key", "1");
  await tenant.setVersioning("suspended");
  await signIn(page, tenant, FILES);
  const dialog = page.getByRole("dialog");
  await choose(page, "key", "22");
  await press(page, "Replace key");
  await expect(page.getByRole("cell", { name: "2 B" })).toBeVisible();

  await press(page, "Delete key");
  await expect(dialog).toContainText(/\(2 B\) will be gone for good\..*1 other version stays/);
  await confirm(page, "Delete");
  expect(await tenant.history("key")).toEqual([null, "1"]);

  await follow(page, "Versions");
  await press(page, "Undelete key");
  await expect(dialog).toContainText(
    /\(1 B\) will be the current one\..*may be older than the one that was deleted/,
  );
  await inspect(page, "undelete");
  await confirm(page, "Remove");
  expect(await tenant.history("key")).toEqual(["1"]);

  await follow(page, "Objects");
  await press(page, "Delete key");
  await expect(dialog).toContainText("Its versions stay.");
  await confirm(page, "Delete");
  expect(await tenant.history("key")).toEqual([null, "1"]);
});

test("an old version that a suspended bucket would drop is named first", async ({
  page,
  tenant,
}) => {
  await tenant.put("key", "1");
  await tenant.setVersioning("enabled");
  await tenant.put("key", "22");
  await signIn(page, tenant, FILES);
  const dialog = page.getByRole("dialog");
  await press(page, "Suspend versioning");
  await expect(dialog).toContainText("destroys");
  await confirm(page, "Suspend versioning");

  await press(page, "Delete key");
  await expect(dialog).toContainText(/will be hidden\..*\(1 B\) will be gone for good/);
  await inspect(page, "suspended-delete");
  await press(dialog, "Cancel");

  await tenant.setVersioning("enabled");
  await tenant.call("DELETE", pathOf("key"));
  await tenant.setVersioning("suspended");
  await choose(page, "key", "333");
  await expect(page.getByLabel("Uploads", { exact: true })).toContainText(/destroys.*\(1 B\)/);
  expect(await tenant.history("key")).toEqual([null, "22", "1"]);
  await press(page, "Replace key");
  await expect(page.getByRole("status")).toHaveText("1 stored");
  expect(await tenant.history("key")).toEqual(["333", null, "22"]);
});

test("deleting a version says what takes its place, and stops if that changes", async ({
  page,
  tenant,
}) => {
  await tenant.setVersioning("enabled");
  for (const content of ["1", "22"]) await tenant.put("key", content);
  await signIn(page, tenant, `${FILES}&versions=all`);
  const dialog = page.getByRole("dialog");
  await page.getByLabel("Delete key").first().click();
  await expect(dialog).toContainText(
    /\(2 B\) will be gone for good\..*\(1 B\) will be the current/,
  );

  const { versions } = await tenant.call("GET", "buckets/files/versions");
  await tenant.call("DELETE", `${pathOf("key")}?version=${versions[1].version}`);
  await press(dialog, "Delete");
  await expect(page.getByRole("alert")).toContainText("versions have changed");
  expect(await tenant.history("key")).toEqual(["22"]);
});
