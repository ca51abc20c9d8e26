// The files run in order, and this one needs a home without runs.
import { expect } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import type { Run } from "../src/api/client";
import { button, confirm, gone, inspect, link, openTab, region, release, RENAME, terminal, test, waitFor } from "./rig";

test("from the wizard through a live terminal to the verdict, a comparison and an export", async ({
  page,
  server,
  expectedErrors,
}) => {
  const command = `printf '\\033[32mReading\\033[0m shop.py\\n'; ${RENAME}\n${waitFor("go")}; echo "That's all"`;
  const next = () => button(page, "Next").click();

  await test.step("an empty home offers a run that needs no key", async () => {
    await page.goto("/");
    await expect(button(page, "Run the reference solutions")).toBeEnabled();
    await inspect(page, "welcome");
    await link(page, "Set up another run").click();
  });

  await test.step("the wizard", async () => {
    await expect(page.getByRole("radio", { name: "broken" })).toBeDisabled();
    await page.getByRole("radio", { name: "toy", exact: true }).check();
    await inspect(page, "wizard-benchmark");
    await next();
    await expect(page.getByRole("group", { name: "Instruction" })).toContainText(
      "Keep ${ASSAY_MODEL} and $(this) as text.",
    );
    await next();
    await page.getByRole("radio", { name: "command" }).check();
    await expect(button(page, "Next")).toBeDisabled();
    await page.getByRole("textbox", { name: "Command" }).fill(command);
    await expect(page.getByRole("radio", { name: "groq" })).toBeDisabled();
    await expect(page.getByRole("radio", { name: "groq" })).toHaveAccessibleDescription(/Needs GROQ_API_KEY/);
    await inspect(page, "wizard-agent");
    await next();
    await expect(page.getByRole("radio", { name: "s3" })).toHaveAccessibleDescription(/cannot be given this/);
    await inspect(page, "wizard-setup");
    await next();
  });

  await test.step("a refusal stands beside its field, and the draft survives a reload", async () => {
    expectedErrors.push(/422.*\/api\/runs\/check/);
    await page.getByLabel("Repeats").fill("0");
    await expect(page.getByLabel("Repeats")).toHaveAccessibleDescription(/>= 1/);
    await page.getByLabel("Repeats").fill("");
    await page.getByLabel("Timeout").fill("29.5");
    await page.reload();
    await expect(page.getByText("Ready: 1 trial.")).toBeVisible();
    await inspect(page, "wizard-review");
  });

  const lines = await Promise.all(
    ["assay", "curl"].map((name) => page.getByRole("group", { name }).locator("pre").innerText()),
  );
  await button(page, "Start the run").click();
  await page.waitForURL(/\/runs\//);
  const run = page.url().split("/").at(-1) ?? "";

  await test.step("while the agent works", async () => {
    await expect(link(page, "Watch")).toBeVisible();
    await inspect(page, "run-live");
    await link(page, "Watch").click();
    await expect(terminal(page)).toContainText("Reading shop.py");
    await inspect(page, "trial-live");
    await openTab(page, "Diff");
    await expect(page.locator(".line.added").first()).toContainText("def _sum_of(prices):");
    await openTab(page, "Files");
    await link(page, "shop.py").click();
    await expect(page.getByRole("group", { name: "shop.py" })).toContainText("return _sum_of(prices)");
    await inspect(page, "trial-files");
    await openTab(page, "Prompt");
    await expect(region(page, "Prompt")).toContainText("Rename _total to _sum_of.");
    await expect(region(page, "Checks").getByTitle("pending")).toHaveCount(5);
    await openTab(page, "Terminal");
    await expect(terminal(page)).toContainText("Reading shop.py");
    await release("go");
  });

  await test.step("the verdict, and what it rests on", async () => {
    await expect(region(page, "Verdict")).toContainText("Verified");
    await expect(terminal(page)).toHaveText(/^Reading shop.py\s*That's all\s*$/);
    await expect(region(page, "Checks").getByTitle("passed")).toHaveCount(4);
    await expect(region(page, "Usage")).toContainText("Costnot reported");
    await link(page, "1 detected refactoring").click();
    await expect(page.getByRole("group", { name: "Detected refactorings" })).toContainText(
      /Rename Method.*_total.*_sum_of/,
    );
    await inspect(page, "trial-detections");
  });

  await test.step("the review's lines make the same request", async () => {
    const asked = (r: Run) => [r.benchmark, r.agent, r.setup, r.command, r.timeoutSeconds];
    // Functions stand in for the programs, to see the words that the shell gives them.
    const [assay, curl] = lines.map((line) =>
      execFileSync("sh", ["-c", `assay() { printf '%s\\0' "$@"; }; curl() { assay "$@"; }; ${line}`], {
        encoding: "utf8",
      })
        .split("\0")
        .slice(0, -1),
    );
    expect(assay).toEqual([
      "run",
      "--benchmark",
      "toy",
      "--agent",
      "command",
      "--setup",
      "s1",
      "--timeout",
      "1770s",
      "--command",
      command,
    ]);
    expect(curl?.[0]).toBe(`${process.env.ASSAY_URL ?? ""}/api/runs`);
    expect(asked(JSON.parse(curl?.at(-1) ?? "") as Run)).toEqual(
      asked(await server.call<Run>("GET", `/api/runs/${run}`)),
    );
  });

  await test.step("a trial that broke a test", async () => {
    const broke = await server.submit({ command: `${RENAME}; sed -i 's/- discount/+ discount/' shop.py` });
    await page.goto(`/trials/${broke.trial}`);
    await expect(region(page, "Verdict")).toContainText("Not verified");
    await expect(region(page, "Verdict")).toContainText("Preserved: no");
    await link(page, "1 regressed test").click();
    await expect(page.getByRole("list", { name: "Regressed tests" })).toHaveText("tests/test_shop.py::test_discount");
    await expect(page.getByRole("group", { name: "eval/pytest_suite.log" })).toContainText("assert 7 == 3");
    await inspect(page, "trial-regressed");
    await openTab(page, "Details");
    await inspect(page, "trial-details");
  });

  await test.step("the comparison", async () => {
    await page.keyboard.type("gr");
    await expect(page.getByRole("checkbox")).toHaveCount(2);
    for (const box of await page.getByRole("checkbox").all()) await box.check();
    await inspect(page, "runs");
    await link(page, "Compare 2").click();
    const rates = region(page, "Rates").getByRole("row");
    await expect(rates.nth(1).getByRole("cell").first()).toContainText(/^0\.0% 0\/1.*% to .*%/);
    await expect(rates.nth(2).getByRole("cell").first()).toContainText("100.0% 1/1");
    await expect(region(page, "Paired differences")).toContainText("+100.0");
    await expect(region(page, "Funnel")).toContainText("verified1");
    await button(page, "Only where runs differ").click();
    await expect(link(page, "A: no")).toBeVisible();
    await inspect(page, "compare");
    await link(page, "Diffs of shop/rename").click();
    await expect(region(page, "First trial")).toContainText("_sum_of(prices) + discount");
    await expect(region(page, "Second trial")).toContainText("_sum_of(prices) - discount");
    await inspect(page, "compare-diffs");
  });

  await test.step("export, delete and import", async () => {
    const save = async (name: string) => {
      const [download] = await Promise.all([page.waitForEvent("download"), link(page, name).click()]);
      return readFileSync(await download.path());
    };
    await page.goto(`/runs/${run}`);
    await expect(region(page, "Totals")).toContainText("verified100.0% 1/1");
    expect((await save("CSV")).toString()).toContain("shop/rename");
    await button(page, "ZIP").click();
    await button(page, "Build").click();
    const zip = await save("Download");
    await inspect(page, "export");
    await button(page, "Close").click();
    expectedErrors.push(gone(run));
    await confirm(page, "Delete");
    await expect(page.getByRole("checkbox")).toHaveCount(1);

    expectedErrors.push(/422.*\/api\/import/);
    await button(page, "Import").click();
    const upload = async (buffer: Buffer) => {
      await page
        .getByLabel("Archive", { exact: true })
        .setInputFiles({ name: "run.zip", mimeType: "application/zip", buffer });
      await page.getByRole("dialog").getByRole("button", { name: "Import" }).click();
    };
    await upload(zip.subarray(0, zip.length / 2));
    await expect(page.getByLabel("Archive", { exact: true })).toHaveAttribute("aria-invalid", "true");
    await upload(zip);
    await page.waitForURL(`/runs/${run}`);
    await link(page, "shop/rename").click();
    await expect(terminal(page)).toContainText("That's all");
  });
});
