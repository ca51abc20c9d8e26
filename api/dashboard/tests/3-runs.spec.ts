import { expect } from "@playwright/test";
import { button, confirm, gone, inspect, link, QUICK, region, release, terminal, test, waitFor } from "./rig";

test("skip, stop, resume, re-score and restart", async ({ page, server }) => {
  const { run } = await server.submit({
    command: `echo waiting; ${waitFor("go")}; echo >> shop.py`,
    repeats: 2,
    stages: QUICK,
  });
  const outcomes = () => region(page, "Trials").locator("tbody td:nth-child(2)");
  await page.goto(`/runs/${run}`);
  await expect(outcomes()).toHaveText(["running", "queued"]);
  await confirm(page, "Skip");
  await expect(outcomes()).toHaveText(["skipped", "running"]);
  await confirm(page, "Stop");
  await expect(outcomes()).toHaveText(["skipped", "stopped"]);
  await confirm(page, "Resume");
  await link(page, "Watch").click();
  await expect(terminal(page)).toContainText("waiting");
  await expect(link(page, "Previous")).toBeVisible();
  await page.keyboard.press("[");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("shop/rename #1");
  await link(page, "command on toy, s1").click();
  await release("go");
  await expect(outcomes()).toHaveText(["skipped", "not measured"]);
  await expect(region(page, "Totals")).toContainText("preservednot measured");
  await button(page, "1 skipped").click();
  await page.reload();
  await expect(outcomes()).toHaveText(["skipped"]);

  await confirm(page, "Re-score");
  await expect(page.locator(".heading")).toContainText("completeds1rescore");
  await expect(outcomes()).toHaveText(["skipped", "not measured"]);
  await page.goto(`/runs/${run}`);
  await confirm(page, "Restart");
  await expect(outcomes()).toHaveText(["running", "queued"]);

  await page.goto("/");
  await page.getByLabel("Status").selectOption("running");
  await expect(page.getByRole("checkbox")).toHaveCount(1);
  await page.getByRole("searchbox").fill("no such model");
  await expect(page.getByText("No run matches.")).toBeVisible();
  await page.goto(`/?q=${run}`);
  await expect(page.getByRole("checkbox")).toHaveCount(1);
});

test("tasks are chosen by facet, search and tick, and a run of 1,099 is listed to its end", async ({
  page,
  server,
}) => {
  await page.goto("/new/tasks?benchmark=many&agent=noop");
  await expect(page.getByText("1,099 tasks will run")).toBeVisible();
  await page.getByLabel("Size").selectOption("large");
  await expect(page.getByText("99 tasks will run", { exact: true })).toBeVisible();
  await inspect(page, "wizard-tasks");
  await link(page, /^5\. Review/).click();
  await expect(page.getByRole("group", { name: "assay" })).toContainText("--task 'large/*' --agent");
  await expect(page.getByText("Ready: 99 trials.")).toBeVisible();
  await link(page, /^2\. Tasks/).click();
  await expect(page.getByRole("searchbox")).toBeVisible();
  await page.keyboard.type("/number 1042");
  await page.getByRole("checkbox", { name: "Choose large/1042" }).check();
  await page.getByRole("searchbox").fill("");
  await link(page, /^5\. Review/).click();
  await expect(page.getByRole("group", { name: "assay" })).toContainText("--task large/1042 --agent");

  const { run } = await server.submit({ benchmark: "many", command: waitFor("never") });
  await page.goto(`/runs/${run}`);
  await expect(region(page, "Trials").getByRole("table")).toHaveAttribute("aria-rowcount", "1100");
  await page.getByRole("group", { name: "The run’s trials" }).press("End");
  await expect(link(page, "large/1098")).toBeVisible();
  expect(await page.getByRole("row").count()).toBeLessThan(80);
  await confirm(page, "Stop");
  await expect(region(page, "Trials").getByRole("row").last()).toContainText("stopped");
  await inspect(page, "run-long");
});

test("an address that leads nowhere says so", async ({ page, expectedErrors }) => {
  expectedErrors.push(/404.*\/api\/runs\/nothing/);
  await page.goto("/runs/nothing");
  await expect(page.getByRole("alert")).toContainText("not found");
  await page.goto("/no/such/page");
  await expect(page.getByRole("heading")).toHaveText("There is no such page");
});

test("a campaign is listed, followed and compared", async ({ page, server }) => {
  const request = {
    name: "Two agents",
    benchmark: "many",
    tasks: { globs: ["*/0000", "*/1000"] },
    agents: ["noop", "command"],
    command: "echo >> a.py",
    repeats: 2,
  };
  await server.call("POST", "/api/campaigns", request);
  await page.goto("/campaigns");
  await expect(page.getByRole("row", { name: /Two agents/ })).toContainText("8 of 8 judged");
  await inspect(page, "campaigns");
  await link(page, "Two agents").click();
  await expect(page.locator(".heading")).toContainText("completed2 runs");
  await inspect(page, "campaign");
  await page.getByRole("main").getByRole("link", { name: "Compare" }).click();
  await page.getByLabel("What follows is about").selectOption("performed");
  await page.getByLabel("Break down by").selectOption("size");
  await expect(region(page, "By size").getByRole("row", { name: /^large/ })).toContainText(/0\/2.*2\/2/);
  await expect(region(page, "Repeats").getByRole("row")).toHaveCount(5);
  await expect(link(page, "B: yes")).toHaveCount(4);
  await inspect(page, "compare-campaign");
  await page.getByLabel("Split runs by").selectOption("size");
  await expect(page.getByRole("link", { name: /^[A-D]: yes$/ })).toHaveCount(4);
  await expect(link(page, "D: yes")).toHaveCount(2);
});

test("a campaign is stopped, resumed under a new budget, and deleted", async ({ page, server, expectedErrors }) => {
  const { id } = await server.call<{ id: string }>("POST", "/api/campaigns", {
    name: "Halted",
    benchmark: "many",
    tasks: { globs: ["*/0000"] },
    agents: ["command"],
    command: `${waitFor("go")}; echo >> a.py`,
    budget: { tokens: 100 },
  });
  const heading = page.locator(".heading");
  await page.goto(`/campaigns/${id}`);
  await confirm(page, "Stop");
  await expect(heading).toContainText("stopped1 run · 0 of 100 tokens");
  await button(page, "Resume").click();
  await page.getByLabel("Budget in tokens").fill("200");
  await page.getByRole("dialog").getByRole("button", { name: "Resume" }).click();
  await release("go");
  await expect(heading).toContainText("completed1 run · 0 of 200 tokens");
  expectedErrors.push(gone(id));
  await confirm(page, "Delete");
  await expect(heading).toHaveText("Campaigns");
  expect((await server.http.get(`/api/campaigns/${id}`)).status()).toBe(404);
});
