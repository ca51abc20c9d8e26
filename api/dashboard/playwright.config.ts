import { defineConfig } from "@playwright/test";

// cmd/assay/e2e/dashboard_test.go starts the server, finds the browser, and runs this.
export default defineConfig({
  testDir: "tests",
  testMatch: "*.{spec,bench}.ts",
  outputDir: "test-results",
  forbidOnly: true,
  workers: 1,
  reporter: "list",
  timeout: 10 * 60_000,
  expect: { timeout: 2 * 60_000 },
  use: {
    baseURL: process.env.ASSAY_URL,
    viewport: { width: 1280, height: 860 },
    reducedMotion: "reduce",
    actionTimeout: 2 * 60_000,
    screenshot: "only-on-failure",
    launchOptions: { executablePath: process.env.ASSAY_TEST_CHROMIUM, args: ["--disable-gpu", "--disable-quic"] },
  },
});
