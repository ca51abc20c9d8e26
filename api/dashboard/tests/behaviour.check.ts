import { expect } from "@playwright/test";
import { inspect, link, region, test } from "./rig";

test("a diff leads with the counterexample, and marks each hunk", async ({ page }) => {
  const [different, unaccounted] = (process.env.ASSAY_TEST_TRIALS ?? "").split(" ");
  await page.goto(`/trials/${different ?? ""}/checks`);
  await link(page, "counterexample").click();
  await expect(region(page, "Behaviour").getByRole("group", { name: "Counterexample" })).toContainText("shipping");
  await expect(page.locator(".line.account", { hasText: /^different/ }).first()).toBeVisible();
  await inspect(page, "trial-counterexample");

  await page.goto(`/trials/${unaccounted ?? ""}/diff`);
  await expect(region(page, "Behaviour")).toContainText("not accounted for");
  await expect(page.locator(".line.account", { hasText: /^unaccounted/ }).first()).toBeVisible();
});
