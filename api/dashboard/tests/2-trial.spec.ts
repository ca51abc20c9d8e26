import { expect } from "@playwright/test";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { button, inspect, link, openTab, QUICK, region, release, signIn, terminal, test, TOKEN, waitFor } from "./rig";

const numbers = (from: number, to: number) => Array.from({ length: to - from + 1 }, (_, i) => `é${from + i}.`).join("");
const print = (from: number, to: number) => `for i in $(seq ${from} ${to}); do printf 'é%s.' $i; sleep 0.002; done`;

test("a dropped connection resumes with no byte lost or doubled, and the replay goes back in time", async ({
  page,
  server,
  expectedErrors,
}) => {
  // The page reaches the server through a line that the test can cut.
  const sockets = new Set<Socket>();
  let cut = false;
  const line = createServer((near) => {
    const far = connect(Number(new URL(process.env.ASSAY_URL ?? "").port), "127.0.0.1");
    for (const socket of [near, far]) sockets.add(socket.on("error", () => undefined));
    if (cut) for (const socket of sockets) socket.destroy();
    else near.pipe(far).pipe(near);
  });
  await new Promise<void>((listening) => line.listen(0, "127.0.0.1", listening));
  line.unref();
  expectedErrors.push(/net::ERR_/);

  const command =
    `${print(1, 100)}; ${waitFor("a")}; sleep 1; ${print(101, 200)}; ` +
    `touch printed; ${waitFor("b")}; ${print(201, 300)}`;
  const { trial } = await server.submit({ command, stages: QUICK });
  await page.goto(`http://127.0.0.1:${(line.address() as AddressInfo).port}/trials/${trial}`);
  await signIn(page, TOKEN);
  await expect(terminal(page)).toHaveText(numbers(1, 100));

  cut = true;
  for (const socket of sockets) socket.destroy();
  await expect(page.getByText("The connection is lost")).toBeVisible();
  await release("a");
  await expect.poll(async () => (await server.http.get(`/api/trials/${trial}/files?path=printed`)).status()).toBe(200);
  cut = false;
  await expect(terminal(page)).toHaveText(numbers(1, 200));
  await release("b");
  await expect(page.getByRole("slider", { name: "Time" })).toBeEnabled();
  await expect(terminal(page)).toHaveText(numbers(1, 300));

  const marks = (await (await server.http.get(`/api/trials/${trial}/artifacts/terminal.timing`)).text())
    .split("\n")
    .map((mark) => mark.split(" ").map(Number));
  const [resumed = NaN] = marks.find(([, offset]) => offset === Buffer.byteLength(numbers(1, 100))) ?? [];
  await page.goto(`/trials/${trial}/terminal?t=${resumed - 1}`);
  await expect(terminal(page)).toHaveText(numbers(1, 100));
  await inspect(page, "trial-replay");
  await button(page, "Play").click();
  await expect(terminal(page)).toHaveText(numbers(1, 300));
  await page.getByRole("slider").press("Home");
  await expect(terminal(page)).not.toContainText("é100.");
});

test("a long log opens at its end, and can be drawn whole; a long diff draws only what is in view", async ({
  page,
  server,
}) => {
  const { trial } = await server.finish({
    command: "seq 1 150000; seq 1 5000 > a.txt; echo last > 'z é.txt'",
    stages: QUICK,
  });
  await page.goto(`/trials/${trial}`);
  await expect(terminal(page)).toContainText("150000");
  await expect(page.getByText("are not drawn")).toBeVisible();
  await button(page, "Draw from the first byte").click();
  const log = await (await server.http.get(`/api/trials/${trial}/artifacts/terminal.log`)).body();
  await expect(page.locator(".screen")).toHaveAttribute("data-drawn", `0-${log.length}`);

  await openTab(page, "Diff");
  await expect(page.getByText("2 files +5,001 −0")).toBeVisible();
  expect(await page.locator(".line").count()).toBeLessThan(200);
  await page.getByLabel("Go to a file").selectOption("z é.txt");
  await expect(page.locator(".line.added").last()).toContainText("last");
  await inspect(page, "trial-diff");
});

test("markup that an agent wrote stays text, and a link is not followed", async ({ page, server }) => {
  const markup = "<img src=x onerror=document.title=1>";
  const command = `echo '${markup}' | tee '${markup}.html'; printf '\\033]0;its own title\\007'; ln -s /usr outside`;
  const { run, trial } = await server.finish({ command, stages: QUICK });
  await page.goto(`/trials/${trial}`);
  await expect(terminal(page)).toContainText(markup);
  await openTab(page, "Diff");
  await expect(page.locator(".line.file").first()).toHaveText(`${markup}.html`);
  await openTab(page, "Files");
  await link(page, `${markup}.html`).click();
  await expect(page.locator(".line")).toContainText(markup);
  await link(page, "outside link").click();
  await expect(page.getByText("A link to /usr. It is not followed.")).toBeVisible();
  await expect(page).toHaveTitle("shop/rename · Assay");
  await page.goto(`/runs/${run}`);
  await page.getByText("Settings, as frozen").click();
  await expect(page.locator("pre")).toHaveText(command);
  await expect(page.locator("main img")).toHaveCount(0);
});

test("an agent with a model: suggestions, budgets, live steps, self-checks and usage", async ({ page }) => {
  await page.goto("/new/agent?benchmark=toy&agent=own&setup=s1_eval");
  await page.getByRole("radio", { name: "openrouter" }).check();
  await expect(page.locator("datalist option")).toHaveAttribute("value", "scripted-1");
  await page.getByLabel("Model", { exact: true }).fill("any/other-model");
  await link(page, /^5\. Review/).click();
  await page.getByLabel("Tokens per trial").fill("900000");
  await expect(page.getByRole("group", { name: "assay" })).toContainText(
    "--model any/other-model --setup s1_eval --trial-tokens 900000",
  );
  await expect(page.getByText("Ready: 1 trial.")).toBeVisible();
  await inspect(page, "wizard-budget");
  await button(page, "Start the run").click();
  await link(page, "Watch").click();

  // The scripted model renames, waits for the test, and runs eval.sh.
  await openTab(page, "Steps");
  await expect(button(page, /sh until/)).toBeVisible();
  await expect(region(page, "Usage")).toContainText("Input tokens2,000");
  await release("go");
  await expect(region(page, "Verdict")).toContainText("Verified");
  await expect(button(page, /Message All done\./)).toHaveCount(1);
  await button(page, /sh \.\/eval\.sh/).click();
  await expect(page.locator("pre").last()).toContainText("Check 1 of 3.");
  await expect(region(page, "Usage")).toContainText("Input tokens4,000");
  await inspect(page, "trial-steps");
  await openTab(page, "Self-checks");
  await expect(page.getByText("Attempt 1passed")).toBeVisible();
  await inspect(page, "trial-self-checks");
  await openTab(page, "Prompt");
  await expect(region(page, "Response")).toContainText("All done.");
  await inspect(page, "trial-prompt");
});
