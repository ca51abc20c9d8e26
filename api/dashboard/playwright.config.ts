import { defineConfig } from "@playwright/test";

/** On a cold machine a trial first waits for its Python, which other tests may be installing. */
const PATIENCE = 10 * 60_000;

// cmd/assay/e2e/dashboard_test.go starts the server, finds the browser, and runs this.
export default defineConfig({
  testDir: "tests",
  testMatch: "*.{spec,bench}.ts",
  outputDir: "test-results",
  forbidOnly: true,
  workers: 1,
  reporter: "list",
  // With more, waiting for each would outlast go test.
  maxFailures: 2,
  timeout: 30 * 60_000,
  expect: { timeout: PATIENCE },
  use: {
    baseURL: process.env.ASSAY_URL,
    viewport: { width: 1280, height: 860 },
    reducedMotion: "reduce",
    actionTimeout: PATIENCE,
    screenshot: "only-on-failure",
    launchOptions: { executablePath: process.env.ASSAY_TEST_CHROMIUM, args: ["--disable-gpu", "--disable-quic"] },
  },
});
