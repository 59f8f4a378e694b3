import {
  choose,
  chooseAll,
  expect,
  FILES,
  holdAnswers,
  MIB,
  noise,
  press,
  signIn,
  test,
} from "./fixtures";

const isCommit = (request) => /\/objects\/|\/complete$/.test(request.url());

for (const size of [100, 2 * MIB]) {
  test(`the counts match the bucket when replacing files of ${size} bytes is cancelled`, async ({
    page,
    tenant,
  }) => {
    const keys = ["a", "b", "c", "d", "e"];
    await Promise.all(keys.map((it) => tenant.put(it, "old")));
    await signIn(page, tenant, FILES);
    await chooseAll(page, keys, (index) => noise(20 + index, size));
    await expect(page.getByRole("status")).toHaveText("0 stored, 5 not stored");

    const answers = await holdAnswers(page, isCommit);
    await press(page, "Replace all 5");
    await expect.poll(() => answers.count).toBe(3);
    await press(page, "Cancel uploads");
    answers.release();

    await expect(page.getByRole("status")).toHaveText("3 stored, 2 not stored");
    const contents = await Promise.all(keys.map((it) => tenant.text(it)));
    expect(contents.filter((it) => it === "old")).toHaveLength(2);

    // Cancelling took the consent to replace them back.
    await press(page, "Retry all 2");
    await expect(page.getByRole("button", { name: "Replace all 2" })).toBeVisible();
  });
}

test("a large upload can be cancelled after its last byte, and leaves nothing", async ({
  page,
  tenant,
}) => {
  await signIn(page, tenant, FILES);
  const answers = await holdAnswers(page, (it) => it.method() === "PUT");
  await choose(page, "large", noise(10, 2 * MIB));
  await expect.poll(() => answers.count).toBe(1);
  await press(page, "Cancel uploads");

  await expect(page.getByRole("status")).toHaveText("0 stored, 1 not stored");
  expect(await tenant.call("GET", "usage")).toMatchObject({ objects: 0, uploads: 0 });
});

test("an upload whose answer is lost is not counted as not stored", async ({ page, tenant }) => {
  await signIn(page, tenant, FILES);
  await page.route("**/objects/key", (route) => route.fetch().then(() => route.abort()));
  await choose(page, "key", "content");

  await expect(page.getByRole("status")).toHaveText("0 stored, 1 unconfirmed");
  expect(await tenant.text("key")).toBe("content");
});
