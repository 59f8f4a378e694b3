import { createCipheriv, randomUUID } from "node:crypto";
import { test as base, expect } from "@playwright/test";
import axe from "axe-core";

export { expect };

export const MIB = 1024 * 1024;

export const FILES = "buckets?bucket=files";

/** The API without the console, to set things up and to check what the console did. */
export class Client {
  constructor(
    readonly token,
    readonly name = "",
  ) {}

  send(method, path, body?, headers = {}) {
    return fetch(`${process.env.HAPAX_URL}/v1/${path}`, {
      method,
      body,
      headers: { Authorization: `Bearer ${this.token}`, ...headers },
    });
  }

  async call(method, path, json?) {
    const response = await this.send(method, path, json && JSON.stringify(json));
    const text = await response.text();
    expect(response.ok, text).toBe(true);
    return text && JSON.parse(text);
  }

  async put(key, content, headers = {}) {
    expect((await this.send("PUT", pathOf(key), content, headers)).ok).toBe(true);
  }

  /** Null if there is no such object. */
  async get(key) {
    const response = await this.send("GET", pathOf(key));
    return response.status === 404 ? null : Buffer.from(await response.arrayBuffer());
  }

  async text(key) {
    return (await this.get(key))?.toString();
  }

  setVersioning(versioning) {
    return this.call("PATCH", "buckets/files", { versioning });
  }

  /** The content of each of a key's versions, newest first, with null for a delete marker. */
  async history(key) {
    const { versions } = await this.call("GET", `buckets/files/versions?prefix=${key}`);
    return Promise.all(
      versions.map(async ({ deleteMarker, version }) =>
        deleteMarker ? null : (await this.send("GET", `${pathOf(key)}?version=${version}`)).text(),
      ),
    );
  }

  /** With a bucket named files. */
  async newTenant(settings = {}) {
    const { token, name } = await this.call("POST", "admin/tenants", {
      name: `tenant-${randomUUID().slice(0, 8)}`,
      ...settings,
    });
    const tenant = new Client(token, name);
    await tenant.call("PUT", "buckets/files");
    return tenant;
  }
}

export function pathOf(key) {
  return `buckets/files/objects/${encodeURIComponent(key)}`;
}

export function noise(seed, length) {
  return createCipheriv("aes-128-ctr", Buffer.alloc(16, seed), Buffer.alloc(16)).update(
    Buffer.alloc(length),
  );
}

export const test = base.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from the pattern
  admin: ({}, use) => use(new Client(process.env.HAPAX_ADMIN_TOKEN)),
  tenant: async ({ admin }, use) => use(await admin.newTenant()),

  /** In every test: no script fails, none opens an alert, and nothing is asked of another origin. */
  page: async ({ page }, use) => {
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("dialog", (dialog) => {
      faults.push(`a dialog: ${dialog.message()}`);
      void dialog.dismiss();
    });
    page.on("request", (request) => {
      if (!request.url().startsWith(`${process.env.HAPAX_URL}/`)) faults.push(request.url());
    });
    await use(page);
    expect(faults).toEqual([]);
  },
});

export async function signIn(page, client, place = "") {
  await page.goto(`${process.env.HAPAX_URL}/console/#/${place}`);
  await page.getByLabel("Token").fill(client.token);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("button", { name: "Sign out" })).toBeVisible();
}

export function press(scope, name) {
  return scope.getByRole("button", { name, exact: true }).click();
}

export function follow(scope, name) {
  return scope.getByRole("link", { name, exact: true }).click();
}

/** Presses a dialog's button, and waits until its action has succeeded. */
export async function confirm(page, name) {
  const dialog = page.getByRole("dialog");
  await press(dialog, name);
  await expect(dialog.getByRole("button", { name, exact: true })).toBeHidden();
}

export function choose(page, name, content) {
  return chooseAll(page, [name], () => content);
}

export function chooseAll(page, names, contentOf) {
  return page
    .locator("input[type=file]")
    .first()
    .setInputFiles(
      names.map((name, index) => ({
        name,
        mimeType: "application/octet-stream",
        buffer: Buffer.from(contentOf(index)),
      })),
    );
}

/** Lets the matching requests reach the server, and keeps their answers back until the release. */
export async function holdAnswers(page, matches) {
  const held = { count: 0, release: null };
  const released = new Promise((resolve) => (held.release = resolve));
  await page.route("**/v1/**", async (route) => {
    if (!matches(route.request())) return route.fallback();
    const response = await route.fetch();
    held.count++;
    await released;
    await route.fulfill({ response });
  });
  return held;
}

export function rowOf(page, text) {
  return page.getByRole("row").filter({ hasText: text });
}

/** Checks the page as it is, wide and light and then narrow and dark, and keeps a picture of each. */
export async function inspect(page, name) {
  const wide = page.viewportSize();
  await expect(page.getByText("Loading…")).toHaveCount(0);
  await expect(page.getByText("Simulated enclave.")).toBeInViewport();
  await page.evaluate(axe.source);
  for (const [look, colorScheme, size] of [
    ["", "light", wide],
    ["-narrow", "dark", { width: 360, height: 720 }],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(size);
    await page.screenshot({ path: `target/screenshots/${name}${look}.png`, fullPage: true });
    const faults = await page.evaluate(async () =>
      (await window.axe.run({ preload: false })).violations.map(
        (it) => `${it.id}: ${it.nodes[0].html}`,
      ),
    );
    expect(faults, name + look).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth), name + look).toBe(
      size.width,
    );
  }
  await page.emulateMedia({ colorScheme: "light" });
  await page.setViewportSize(wide);
}
