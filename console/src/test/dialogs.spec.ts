import { expect, FILES, holdAnswers, inspect, MIB, noise, press, signIn, test } from "./fixtures";

test("a dialog cannot be cancelled once its request is under way", async ({ page, tenant }) => {
  await tenant.put("key", "x");
  await signIn(page, tenant);
  await page.goto(`${process.env.HAPAX_URL}/console/#/${FILES}`);
  const answers = await holdAnswers(page, (it) => it.method() === "DELETE");
  const dialog = page.getByRole("dialog");
  await press(page, "Delete key");
  await press(dialog, "Delete");
  await expect.poll(() => answers.count).toBe(1);

  await expect(dialog.getByRole("button", { name: "Cancel" })).toBeDisabled();
  // A browser lets a page refuse only the first of these.
  for (let presses = 0; presses < 3; presses++) await page.keyboard.press("Escape");
  await page.goBack();
  await expect(page.locator("h1")).toHaveText("Buckets");
  await expect(dialog).toBeVisible();
  answers.release();
  await expect(dialog).toBeHidden();
});

test("a change that got no answer is not said to have failed", async ({ page, tenant }) => {
  await tenant.put("key", "x");
  await signIn(page, tenant, FILES);
  await page.route("**/objects/key", (route) => route.fetch().then(() => route.abort()));
  await press(page, "Delete key");
  await press(page.getByRole("dialog"), "Delete");
  await expect(page.getByRole("alert")).toContainText("may have taken effect");
  await press(page, "Cancel");
  await expect(page.getByText("There are no objects here.")).toBeVisible();
});

test("a tenant's dialogs show it as it is now", async ({ page, admin, tenant }) => {
  await signIn(page, admin, "tenants");
  await expect(page.getByText(tenant.name)).toBeVisible();
  await tenant.put("key", noise(8, 2 * MIB));
  await admin.call("PATCH", `admin/tenants/${tenant.name}`, { quotaObjects: 7 });
  const dialog = page.getByRole("dialog");

  await press(page, `Remove ${tenant.name}`);
  await expect(dialog).toContainText("2 MiB can never be read again");
  await expect(dialog).toContainText("Its meter goes too");
  await inspect(page, "remove-tenant");
  await press(dialog, "Cancel");

  await press(page, `Limits of ${tenant.name}`);
  await expect(dialog.getByLabel("Most objects")).toHaveValue("7");
});
