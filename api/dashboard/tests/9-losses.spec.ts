import { expect } from "@playwright/test";
import type { Schemas } from "../src/api/client";
import { button, confirm, inspect, QUICK, region, release, test, waitFor } from "./rig";

test("Skip ends the trial that it named or none, and that trial can be brought back", async ({
  page,
  server,
  expectedErrors,
}) => {
  const { run } = await server.submit({ command: `${waitFor("go")}; echo >> shop.py`, repeats: 2, stages: QUICK });
  const statuses = async () => (await server.trials(run)).map((trial) => trial.status).join();
  const dialog = page.getByRole("dialog");
  await page.goto(`/runs/${run}`);
  await button(page, "Skip").click();
  await expect(dialog).toBeVisible();
  await inspect(page, "skip");
  await release("go");
  await expect.poll(statuses).toBe("judged,running");
  expectedErrors.push(/409.*\/skip/);
  await Promise.all([page.waitForResponse(/\/skip$/), dialog.getByRole("button", { name: "Skip" }).click()]);
  expect(await statuses()).toBe("judged,running");
  await expect(dialog).toContainText(/Skip shop\/rename #1\?Nothing was skipped.*already judged/);
  await inspect(page, "skip-late");
  await button(page, "Close").click();

  await confirm(page, "Skip");
  await server.wait(run);
  await page.goto(`/trials/${(await server.trials(run))[1]?.id ?? ""}`);
  await expect(region(page, "Verdict")).toContainText("was skipped");
  await inspect(page, "trial-skipped");
  await confirm(page, "Bring back");
  await release("go");
  await expect.poll(statuses).toBe("judged,judged");
  await expect(button(page, "Skip")).toBeHidden();
});

for (const { name, address, path, stored, first, second } of [
  {
    name: "defaults",
    address: "/settings/defaults",
    path: "/api/settings",
    stored: { repeats: 7 },
    first: "Repeats",
    second: { label: "Timeout per trial", text: "5", key: "timeoutSeconds" },
  },
  {
    name: "overrides",
    address: "/settings/benchmarks/toy?view=overrides",
    path: "/api/benchmarks/toy/settings",
    stored: { prompt: "7" },
    first: "Prompt template",
    second: { label: "Pass expression", text: "workspace_changed", key: "passed" },
  },
]) {
  test(`a stale tab does not bring back ${name} that were reset`, async ({ page, server, expectedErrors }) => {
    const overridden = async () => Object.keys((await server.call<{ overrides: object }>("GET", path)).overrides);
    await server.call("PUT", path, stored);
    await page.goto(address);
    await expect(page.getByLabel(first)).toHaveValue("7");
    await server.call("PUT", path, {});
    await page.getByLabel(second.label).fill(second.text);
    expectedErrors.push(/409.*\/settings/);
    await Promise.all([
      page.waitForResponse((response) => response.request().method() !== "GET"),
      button(page, "Save").click(),
    ]);
    expect(await overridden()).toEqual([]);
    await expect(page.getByRole("alert")).toContainText("changed elsewhere");
    await expect(page.getByLabel(first)).not.toHaveValue("7");
    await inspect(page, `stale-${name}`);
    await button(page, "Keep my edits").click();
    await button(page, "Save").click();
    await expect(page.getByText(/^Saved\./)).toBeVisible();
    expect(await overridden()).toEqual([second.key]);
    await server.call("PUT", path, {});
  });
}

test("a blank prompt and an option of the wrong type are refused beside their fields", async ({
  page,
  expectedErrors,
}) => {
  expectedErrors.push(/422.*\/settings/);
  await page.goto("/settings/benchmarks/toy?view=overrides");
  const [prompt, options] = [page.getByLabel("Prompt template"), page.getByLabel("Overrides for pytest_suite")];
  await prompt.fill("");
  await button(page, "Save").click();
  await expect(prompt).toHaveAccessibleDescription(/is blank/);
  await prompt.fill("{{.Instruction}}");
  await options.fill('{"timeoutSeconds": "60"}');
  await button(page, "Save").click();
  await expect(options).toHaveAccessibleDescription(/needs a whole number/);
  await inspect(page, "settings-wrong-type");
});

// Last, since the scheduler may act on this cap before it is reset.
test("a lower cap says what it would delete, and asks first", async ({ page, server }) => {
  const { run } = await server.finish({ command: "echo >> shop.py", stages: QUICK });
  const cap = async () =>
    (await server.call<Schemas["PreferenceLayers"]>("GET", "/api/settings")).effective.retentionBytes;
  await page.goto("/settings/defaults");
  await page.getByLabel("Most evidence to keep").fill("0.000000001");
  await Promise.all([
    page.waitForResponse((response) => response.request().method() !== "GET"),
    button(page, "Save").click(),
  ]);
  expect(await cap()).toBe(0);
  const { runs } = await server.call<Schemas["EvidenceLoss"]>("POST", "/api/settings/check", { retentionBytes: 1 });
  expect(runs.at(-1)?.id).toBe(run);
  await expect(page.getByRole("dialog")).toContainText(`Delete the evidence of ${runs.length} run`);
  await inspect(page, "settings-loss");
  await button(page, "Cancel").click();
  expect(await cap()).toBe(0);
  await button(page, "Save").click();
  await button(page, "Save and delete").click();
  await expect(page.getByRole("status")).toContainText("will be deleted");
  expect(await cap()).toBe(1);
  await server.call("PUT", "/api/settings", {});
});
