import { Client, confirm, expect, follow, inspect, press, rowOf, signIn, test } from "./fixtures";
import { oidcToken } from "./provider";

test("signing in refuses a wrong token, outlasts a reload, and signing out forgets it", async ({
  page,
  tenant,
}) => {
  await page.goto(process.env.HAPAX_URL);
  await page.getByLabel("Token").fill("wrong");
  await press(page, "Sign in");
  await expect(page.getByRole("alert")).toContainText("the token is not valid");
  await inspect(page, "sign-in");

  await page.getByLabel("Token").fill(` HAPAX_TOKEN=${tenant.token} `);
  await press(page, "Sign in");
  await expect(page.getByRole("banner")).toContainText(tenant.name);
  await page.reload();
  await expect(page.getByRole("navigation").getByRole("link")).toHaveText([
    "Buckets",
    "Keys",
    "Usage",
    "Enclave",
  ]);

  await press(page, "Sign out");
  await page.reload();
  await expect(page.getByLabel("Token")).toBeVisible();
  expect(
    JSON.stringify(await page.evaluate(() => [sessionStorage, localStorage, document.cookie])),
  ).not.toContain(tenant.token);
});

test("a key is made with its limits, and revoking it ends its session", async ({
  page,
  tenant,
}) => {
  await signIn(page, tenant, "keys");
  await press(page, "New key");
  await page.getByLabel("Label").fill("nightly backup");
  await page.getByLabel("delete").uncheck();
  await page.getByLabel("manage").uncheck();
  await page.getByLabel("Prefixes").fill("a, b/");
  await page.getByLabel("Expires").fill("2099-01-31");
  await inspect(page, "new-key");
  await confirm(page, "Create");
  const limited = new Client(await page.getByLabel("Token").inputValue());
  await press(page, "Done");
  await expect(rowOf(page, "nightly backup")).toContainText("read, write");
  await inspect(page, "keys");
  await limited.put("a, b/allowed", "x");
  await expect(limited.put("other", "x")).rejects.toThrow();

  await press(page, "Sign out");
  await signIn(page, limited);
  await follow(page, "files");
  await expect(rowOf(page, "allowed")).toBeVisible();
  await tenant.call("DELETE", `keys/${(await limited.call("GET", "identity")).accessKeyId}`);
  await follow(page, "Buckets");
  await expect(page.getByRole("alert")).toContainText("the token is not valid");
  await expect(page.getByLabel("Token")).toBeVisible();
});

test("a prefix without a closing slash is pointed out before the key is made", async ({
  page,
  tenant,
}) => {
  await signIn(page, tenant, "keys");
  await press(page, "New key");
  const warnings = page.getByRole("dialog").getByRole("status");
  await page.getByLabel("Prefixes").fill("db/\nweb1");
  await expect(warnings).toHaveText("No closing slash web1 also covers names such as web12/x.");
  await inspect(page, "open-prefix");
  await page.getByLabel("Prefixes").fill("db/\nweb1/");
  await expect(page.getByText("No closing slash")).toHaveCount(0);
});

test("a user of an identity provider renews the key that they made", async ({ page, tenant }) => {
  const ann = new Client(oidcToken(tenant.name, "ann"));
  const made = await ann.call("POST", "keys", { label: "laptop" });
  await signIn(page, ann, "keys");
  await expect(rowOf(page, "laptop")).toContainText("Renewed by ann");
  await expect(page.getByRole("button", { name: "Renew" })).toHaveCount(1);
  await inspect(page, "renewable-key");
  await press(page, "Renew laptop");
  await expect
    .poll(async () =>
      Date.parse((await new Client(made.token).call("GET", "identity")).limits.expires),
    )
    .toBeGreaterThan(Date.parse(made.expires));
});

test("revoking a key in the console takes its access away", async ({ page, tenant }) => {
  const other = new Client((await tenant.call("POST", "keys", { label: "old laptop" })).token);
  await signIn(page, tenant, "keys");
  await press(page, "Revoke old laptop");
  await confirm(page, "Revoke");
  await expect(rowOf(page, "old laptop")).toHaveCount(0);
  expect((await other.send("GET", "buckets")).status).toBe(401);
});

test("a tenant sees its usage and the attestation, and no operator's page", async ({
  page,
  admin,
}) => {
  const tenant = await admin.newTenant({ quotaBytes: 10_240 });
  await tenant.put("key", "x".repeat(3072));
  await signIn(page, tenant, "usage");
  await expect(page.getByRole("definition").first()).toHaveText("3 KiB");
  await expect(page.getByLabel("Quota of bytes")).toHaveJSProperty("position", 0.3);
  await inspect(page, "usage");

  await follow(page, "Enclave");
  const { measurement, clusterId } = await tenant.call("GET", "attestation");
  await expect(page.getByRole("main")).toContainText(measurement);
  await expect(page.getByRole("main")).toContainText(clusterId);
  await inspect(page, "enclave");

  await page.goto(`${process.env.HAPAX_URL}/console/#/storage`);
  await expect(page.getByRole("heading")).toHaveText("No such page");
});

test("a request that fails says why, and can be tried again", async ({ page, tenant }) => {
  await tenant.put("key", "x");
  await signIn(page, tenant);
  await press(page, "Delete files");
  await press(page.getByRole("dialog"), "Delete");
  await expect(page.getByRole("alert")).toContainText("still holds objects");
  await page.keyboard.press("Escape");

  await page.context().setOffline(true);
  await follow(page, "files");
  await expect(page.getByRole("alert")).toContainText("The server did not answer.");
  await inspect(page, "failed-request");
  await page.context().setOffline(false);
  await press(page, "Try again");
  await expect(rowOf(page, "key")).toBeVisible();
});

test("the keyboard alone makes a bucket and uploads to it", async ({ page, tenant }) => {
  async function tabTo(target) {
    await expect(target).toBeVisible();
    for (
      let presses = 0;
      !(await target.evaluate((it) => it === document.activeElement));
      presses++
    ) {
      expect(presses).toBeLessThan(30);
      await page.keyboard.press("Tab");
    }
    await page.keyboard.press("Enter");
  }
  await tenant.call("DELETE", "buckets/files");
  await signIn(page, tenant);
  await tabTo(page.getByRole("button", { name: "New bucket" }));
  await page.keyboard.type("files\n");
  await expect(page.getByRole("button", { name: "New bucket" })).toBeFocused();
  await tabTo(page.getByRole("link", { name: "files" }));
  await expect(page.getByRole("heading", { name: "files" })).toBeFocused();
  const chooser = page.waitForEvent("filechooser");
  await tabTo(page.getByRole("button", { name: "Choose files" }));
  await (
    await chooser
  ).setFiles({ name: "typed.txt", mimeType: "text/plain", buffer: Buffer.from("hello") });
  await expect.poll(() => tenant.text("typed.txt")).toBe("hello");
});
