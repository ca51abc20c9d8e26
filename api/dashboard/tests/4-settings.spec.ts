import { expect } from "@playwright/test";
import { button, inspect, link, region, test } from "./rig";

test("a benchmark's overrides are refused beside their field, frozen by a run, and reset", async ({
  page,
  server,
  expectedErrors,
}) => {
  expectedErrors.push(/422.*\/settings/);
  await page.goto("/settings/benchmarks/toy?view=overrides");
  const [prompt, passed, options] = [
    page.getByLabel("Prompt template"),
    page.getByLabel("Pass expression"),
    page.getByLabel("Overrides for pytest_suite"),
  ];
  await options.fill("[1]");
  await button(page, "Save").click();
  await expect(options).toHaveAccessibleDescription(/must be an object/);
  await options.fill('{"timeoutSeconds": 99}');
  await passed.fill("no_such_gate");
  await button(page, "Save").click();
  await expect(passed).toHaveAccessibleDescription(/no_such_gate/);
  await inspect(page, "settings-overrides");
  await passed.fill("workspace_changed");
  await prompt.fill("Please: {{.Instruction}}");
  await button(page, "Save").click();
  await expect(page.getByText("overridden")).toHaveCount(3);

  const { run, trial } = await server.submit({ command: "echo >> shop.py", stages: ["workspace_changed"] });
  await button(page, "Reset").click();
  await expect(prompt).toHaveValue("{{.Instruction}}");
  await server.wait(run);
  await page.goto(`/trials/${trial}/prompt`);
  await expect(region(page, "Prompt")).toContainText("Please: Rename");
  await expect(region(page, "Verdict")).toContainText("Passed: yes");
});

test("provisioning, services, plugins, providers and defaults", async ({ page }) => {
  await page.goto("/settings/benchmarks/toy");
  await button(page, "Provision").click();
  await expect(page.getByRole("log")).toContainText("Done: 1 repository.");
  await expect(region(page, "Repositories")).toContainText("shophere");
  await expect(button(page, "Provision")).toBeEnabled();
  await inspect(page, "settings-benchmarks");
  await link(page, "Services").click();
  await expect(region(page, "Services")).toContainText("bubblewrap");
  await expect(region(page, "Workers")).toContainText("evaluator");
  await inspect(page, "settings-services");
  await link(page, "Plugins").click();
  await expect(page.getByRole("listitem").filter({ hasText: "broken" }).locator("pre")).toContainText("plugin.yaml");
  await inspect(page, "settings-plugins");
  await link(page, "Providers").click();
  await expect(page.getByRole("row", { name: /^openrouter/ })).toContainText("present");
  await expect(page.getByRole("row", { name: /^groq/ })).toContainText("missing Set GROQ_API_KEY.");
  await inspect(page, "settings-providers");

  await link(page, "Defaults").click();
  await page.getByLabel("Repeats").fill("3");
  await button(page, "Save").click();
  await expect(page.getByText("Saved.")).toBeVisible();
  await inspect(page, "settings-defaults");
  await page.goto("/new/review?benchmark=toy&agent=noop");
  await expect(page.getByText("Ready: 3 trials.")).toBeVisible();
  await page.goto("/settings/defaults");
  await button(page, "Reset").click();
  await expect(page.getByLabel("Repeats")).toHaveValue("");

  await button(page, "Theme: auto").click();
  await button(page, "Theme: light").click();
  await page.reload();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});
