// BenchmarkDashboard in cmd/assay/e2e runs this, and reports each line "figure NAME VALUE".
import { expect, type Page } from "@playwright/test";
import { QUICK, release, terminal, test, waitFor } from "./rig";

const ROUNDS = 5;

test.describe.configure({ timeout: 0 });

const quantile = (values: readonly number[], q: number) =>
  values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * q)] ?? NaN;
const report = (name: string, ms: number) => console.log(`figure ${name}-ms ${ms.toFixed(1)}`);

/**
 * From the start of navigation, with an empty cache, to the frame after the selector matches an element with the text.
 */
async function open(page: Page, name: string, path: string, selector: string, text = "") {
  const devtools = await page.context().newCDPSession(page);
  const times = [];
  for (let i = 0; i < ROUNDS; i++) {
    await page.goto("about:blank");
    await devtools.send("Network.clearBrowserCache");
    await page.goto(path, { waitUntil: "commit" });
    await page.waitForFunction(([selector, text]) => document.querySelector(selector)?.textContent.includes(text), [
      selector,
      text,
    ] as const);
    times.push(
      await page.evaluate(() => new Promise<number>((done) => requestAnimationFrame(() => done(performance.now())))),
    );
  }
  report(`open-${name}`, quantile(times, 0.5));
}

/** The 95th percentile of the time between frames, while the wheel turns. At 60 Hz, 16.7 ms is the least. */
async function scroll(page: Page, name: string, selector: string, by: number) {
  await page.locator(selector).first().hover();
  const frames = page.evaluate(async () => {
    const times: number[] = [];
    while (times.length < 120) times.push(await new Promise<number>(requestAnimationFrame));
    return times.slice(1).map((time, i) => time - (times[i] ?? 0));
  });
  for (let i = 0; i < 120; i++) await page.mouse.wheel(0, by);
  report(`frame-p95-${name}`, quantile(await frames, 0.95));
}

test("large things, beside a small one", async ({ page, server }) => {
  const small = await server.finish({ command: "echo done; echo >> shop.py", stages: QUICK });
  await open(page, "baseline-1-trial", `/runs/${small.run}`, "[aria-rowcount='2'] tbody a");
  await scroll(page, "baseline", "main", 100);
  await open(page, "baseline-1-line-log", `/trials/${small.trial}`, ".xterm-rows", "done");

  const log = `awk 'BEGIN { for (i = 0; i < 500000; i++) printf "\\033[32m%08d\\033[0m %080d\\n", i, i }'; echo done`;
  const large = await server.finish({
    command: `${log}; seq -f 'value_%g = compute(left, right)' 5000 > long.py`,
    stages: QUICK,
  });
  const [trial] = await server.trials(large.run);
  expect(trial?.artifacts.find((a) => a.name === "terminal.log")?.size).toBeGreaterThan(50e6);
  await open(page, "50MB-log", `/trials/${large.trial}`, ".xterm-rows", "done");
  await scroll(page, "50MB-log", ".screen", -200);
  await open(page, "5000-line-diff", `/trials/${large.trial}/diff`, ".line.added");
  await scroll(page, "5000-line-diff", ".lines", 200);

  // Judging them all would take most of the benchmark's time.
  const long = await server.submit({ benchmark: "many", command: "echo >> a.py" });
  await expect.poll(async () => (await server.trials(long.run))[39]?.status, { timeout: 0 }).toBe("judged");
  await server.call("POST", `/api/runs/${long.run}/stop`);
  await open(page, "1099-trials", `/runs/${long.run}`, "[aria-rowcount='1100'] tbody a");
  await scroll(page, "1099-trials", ".trial-list .scroll", 200);
});

test("from the agent's write to the screen, beside its arrival in the browser", async ({ page, server }) => {
  const lines = 100;
  const command =
    `echo ready; ${waitFor("go")}; ` +
    `for i in $(seq ${lines}); do date +at%s%3N.; sleep 0.13; done; ${waitFor("end")}`;
  const { trial } = await server.submit({ command, stages: QUICK });
  await page.goto(`/trials/${trial}`);
  await expect(terminal(page)).toContainText("ready");
  const watch = await page.evaluateHandle((trial) => {
    const [arrived, drawn] = [new Map<string, number>(), new Map<string, number>()];
    const note = (delays: Map<string, number>, text: string) => {
      for (const [, time = ""] of text.matchAll(/at(\d+)\./g))
        if (!delays.has(time)) delays.set(time, Date.now() - Number(time));
    };
    new EventSource(`/api/trials/${trial}/terminal`).onmessage = (e) =>
      note(arrived, atob((JSON.parse(e.data as string) as { data: string }).data));
    const rows = document.querySelector(".xterm-rows") ?? document.body;
    // xterm.js changes its rows in the frame that shows them.
    new MutationObserver(() => note(drawn, rows.textContent)).observe(rows, { childList: true, subtree: true });
    return { arrived, drawn };
  }, trial);
  await release("go");
  await page.waitForFunction(([watch, lines]) => watch.drawn.size === lines, [watch, lines] as const, {
    polling: 1000,
  });
  const [arrived, drawn] = await watch.evaluate(
    ({ arrived, drawn }) => [[...arrived.values()], [...drawn.values()]] as const,
  );
  report("baseline-output-arrives-p95", quantile(arrived, 0.95));
  report("output-on-screen-median", quantile(drawn, 0.5));
  report("output-on-screen-p95", quantile(drawn, 0.95));
});
