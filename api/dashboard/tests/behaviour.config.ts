import { defineConfig } from "@playwright/test";
import config from "../playwright.config";

// cmd/assay/e2e/behaviour_test.go runs this, against a server of its own.
export default defineConfig({ ...config, testDir: ".", testMatch: "behaviour.check.ts" });
