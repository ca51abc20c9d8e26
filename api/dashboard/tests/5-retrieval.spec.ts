import { expect } from "@playwright/test";
import { button, inspect, link, openTab, region, test } from "./rig";

test("a retrieval run shows the code that was put into the prompt, and the agent's calls", async ({ page }) => {
  await page.goto("/settings/services");
  const light = region(page, "Retrieval models").getByRole("listitem").filter({ hasText: "light" });
  await expect(light).toBeVisible();
  // The models are the machine's, so another test may have them already, or finish their download at any moment.
  await button(page, "Download light").evaluateAll((found: HTMLElement[]) => found[0]?.click());
  await expect(light.getByTitle("ready")).toBeVisible({ timeout: 0 });

  const draft = {
    benchmark: "toy",
    agent: "command",
    command: process.env.ASSAY_TEST_SEARCH ?? "",
    stages: "workspace_changed",
  };
  await page.goto(`/new/setup?${new URLSearchParams(draft).toString()}`);
  await page.getByRole("radio", { name: "s2_rag_ast" }).check();
  await expect(page.getByRole("radio", { name: "light" })).toBeChecked();
  await page.getByLabel("definitions and references").check();
  await inspect(page, "wizard-retrieval");
  await button(page, "Next").click();
  await expect(page.getByRole("group", { name: "assay" })).toContainText("--navigation");
  await button(page, "Start the run").click();
  await expect(page.locator(".heading")).toContainText("completed");
  await link(page, "shop/rename").click();

  await openTab(page, "Retrieval");
  await button(page, /search_code checkout/).click();
  await expect(page.locator("pre").last()).toContainText("def checkout(");
  await page.getByText("The text that was added").click();
  await expect(page.locator("pre").first()).toContainText("def _total(prices):");
  await inspect(page, "trial-retrieval");
  await link(page, "shop.py:1-5").click();
  await expect(page.locator(".line.marked")).toHaveCount(5);
});
