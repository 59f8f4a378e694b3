import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "src/test",
  outputDir: "target/test-results",
  globalSetup: "./src/test/server.ts",
  // They share one server, and some read its totals.
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  // Generous: these only keep a broken console from hanging the build.
  timeout: 180_000,
  expect: { timeout: 60_000 },
  use: {
    viewport: { width: 1180, height: 720 },
    actionTimeout: 60_000,
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: process.env.HAPAX_CHROMIUM,
      args: [
        "--disable-quic",
        "--no-proxy-server",
        // The browser's own services are not to be reached.
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ],
    },
  },
});
