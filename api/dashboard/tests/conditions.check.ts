import { expect } from "@playwright/test";
import { inspect, link, region, test } from "./rig";

test("what was sent and served is on every page, and can be pinned", async ({ page }) => {
  await page.goto(`/compare?runs=${process.env.ASSAY_TEST_CAMPAIGN ?? ""}`);
  await expect(page.getByRole("list", { name: "Warnings" })).toContainText(
    "The runs differ in quantization: fp4 in A; bf16 in B.",
  );
  await expect(page.getByRole("columnheader", { name: "Host differs" })).toBeVisible();
  await expect(page.getByRole("row", { name: "chat low 1 Small fp4 32,768" })).toBeVisible();
  await inspect(page, "conditions-compare");

  await link(page, "own m small low s1").first().click();
  await expect(region(page, "What was sent and served")).toContainText("HostSmall");

  await page.goto(`/trials/${process.env.ASSAY_TEST_TRIAL ?? ""}/details`);
  await expect(page.getByRole("main")).toContainText("Reasoning effortlowThinkingnot sent");
  await expect(page.getByRole("main")).toContainText("Context available32,768");

  await page.goto("/new/review?benchmark=toy&agent=own&provider=openrouter&model=m&setup=s1");
  await page.getByText("Stages and sampling").click();
  await page.getByLabel("Host").fill("small");
  await page.getByLabel("Quantization").fill("fp4");
  await expect(page.getByText("--host small --quantization fp4")).toBeVisible();
});
