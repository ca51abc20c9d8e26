import { expect } from "@playwright/test";
import { button, inspect, link, region, test } from "./rig";

test("an open verdict counts against the rate on every page", async ({ page }) => {
  const rate = /50\.0% 2\/4.*2 open3 tasks left out/;
  await page.goto(`/campaigns/${process.env.ASSAY_TEST_CAMPAIGN ?? ""}`);
  await expect(page.getByRole("row", { name: /command/ })).toContainText(rate);
  await expect(page.getByRole("row", { name: /noop/ })).toContainText("0.0% 0/43 tasks left out");
  await expect(page.getByRole("row", { name: /noop/ })).toContainText("sound: 0.0% 0/30.0% to 56.1%2 unsound left out");
  await expect(page.locator(".heading")).toContainText("at least $1.50");
  await inspect(page, "rates-campaign");

  await link(page, "command").click();
  await expect(region(page, "Totals")).toContainText("verified50.0% 2/42 open3 tasks left outperformed100.0% 7/7");
  await expect(region(page, "Totals")).toContainText("costat least $1.50");
  const sound = region(page, "Rates on sound tasks");
  await expect(sound).toContainText(/2 unsound tasks left out.*verified66\.7% 2\/320\.8% to 93\.9%1 open/);
  await inspect(page, "rates-run");

  await page.goBack();
  await page.getByRole("main").getByRole("link", { name: "Compare" }).click();
  await expect(region(page, "Rates").getByRole("row", { name: /command/ })).toContainText(rate);
  await expect(sound.getByRole("row", { name: /noop/ })).toContainText("2 unsound tasks left out0.0% 0/3");
  await expect(region(page, "Paired differences")).toContainText("−50.0");
  await expect(page.getByRole("list", { name: "Warnings" })).toContainText("leave out 3 tasks");
  await inspect(page, "rates-compare");
  await button(page, "Only where runs differ").click();
  await expect(region(page, "Tasks by run")).toContainText("2 tasks");
});
