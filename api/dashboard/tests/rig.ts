import { AxeBuilder } from "@axe-core/playwright";
import { type APIRequestContext, test as base, expect, type Page } from "@playwright/test";
import { globSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Run, RunRequest, Trial } from "../src/api/client";

export const RENAME = "sed -i s/_total/_sum_of/ shop.py";
export const TOKEN = process.env.ASSAY_TEST_TOKEN ?? "";
export const QUICK = ["workspace_changed"];

/** Has the agent wait until `release` is called with the same name. */
export const waitFor = (name: string) =>
  `until [ -e ${name} ]; do touch waiting; sleep 0.1; done; rm -f ${name} waiting`;

export async function release(name: string) {
  // Workspaces of earlier trials may still be there, but only this agent's keeps changing.
  const [home, since] = [process.env.ASSAY_HOME ?? "", Date.now()];
  const fresh = (path: string) => (statSync(join(home, path), { throwIfNoEntry: false })?.mtimeMs ?? 0) > since;
  await expect(() => {
    const path = globSync("work/*/agent-*/workspace/waiting", { cwd: home }).find(fresh);
    if (!path) throw new Error("No agent is waiting.");
    writeFileSync(join(home, dirname(path), name), "");
  }).toPass({ intervals: [100] });
}

export class Server {
  constructor(readonly http: APIRequestContext) {}

  async call<T>(method: string, path: string, data?: object) {
    const response = await this.http.fetch(path, { method, data });
    expect(response.ok(), await response.text()).toBe(true);
    return (await response.json()) as T;
  }

  async trials(run: string) {
    return (await this.call<{ items: Trial[] }>("GET", `/api/runs/${run}/trials`)).items;
  }

  /** Queues a run on the toy benchmark, by default of the command agent. */
  async submit(request: Partial<RunRequest>) {
    const run = await this.call<Run>("POST", "/api/runs", { benchmark: "toy", agent: "command", ...request });
    const [first] = await this.trials(run.id);
    return { run: run.id, trial: first?.id ?? "" };
  }

  async wait(run: string) {
    await this.http.get(`/api/runs/${run}/events`, { timeout: 0 });
  }

  async finish(request: Partial<RunRequest>) {
    const ids = await this.submit(request);
    await this.wait(ids.run);
    return ids;
  }
}

interface Fixtures {
  server: Server;
  /** Console errors that the test brings about on purpose. Any other fails it, as does a request to another host. */
  expectedErrors: RegExp[];
}

/** A page that is being read again while its subject is deleted may get this answer. */
export const gone = (id: string) => new RegExp(`404.*/api/(runs|campaigns)/${id}`);

export const test = base.extend<Fixtures>({
  page: async ({ page }, provide) => {
    await page.goto("/");
    await signIn(page, TOKEN);
    await expect(button(page, "Sign out")).toBeVisible();
    await page.goto("about:blank");
    await provide(page);
  },
  server: async ({ playwright, baseURL }, provide) => {
    const server = new Server(
      await playwright.request.newContext({ baseURL, extraHTTPHeaders: { Authorization: `Bearer ${TOKEN}` } }),
    );
    await provide(server);
    // A test that failed may have left an agent waiting, which would hold up the others.
    for (const status of ["queued", "running"]) {
      for (const { id } of (await server.call<{ items: Run[] }>("GET", `/api/runs?status=${status}`)).items) {
        await server.call("POST", `/api/runs/${id}/stop`);
      }
    }
    await server.http.dispose();
  },
  expectedErrors: [
    async ({ page }, provide) => {
      const expected: RegExp[] = [];
      const seen: string[] = [];
      page.on("console", (message) => {
        if (message.type() === "error") seen.push(`${message.text()} ${message.location().url}`);
      });
      page.on("pageerror", (error) => seen.push(error.stack ?? error.message));
      // Not page.url(), which may have moved on by the time a request is reported.
      const visited = new Set<string>();
      page.on("request", (request) => {
        const { host } = new URL(request.url());
        if (request.isNavigationRequest()) visited.add(host);
        else if (!visited.has(host)) seen.push(`a request for ${request.url()}`);
      });
      await provide(expected);
      expect(seen.filter((text) => !expected.some((pattern) => pattern.test(text)))).toEqual([]);
    },
    { auto: true },
  ],
});

export const button = (page: Page, name: string | RegExp) => page.getByRole("button", { name, exact: true });
export const link = (page: Page, name: string | RegExp) => page.getByRole("link", { name, exact: true });
export const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
export const terminal = (page: Page) => page.locator(".xterm-rows");
export const openTab = (page: Page, name: string) =>
  page.getByRole("navigation", { name: "Views of the trial" }).getByRole("link", { name, exact: true }).click();

export async function signIn(page: Page, token: string) {
  await page.getByLabel("Token").fill(token);
  await button(page, "Sign in").click();
}

export async function confirm(page: Page, name: string) {
  await button(page, name).click();
  await page.getByRole("dialog").getByRole("button", { name }).click();
  await expect(page.getByRole("dialog")).toBeHidden();
}

async function resize(page: Page, size: { width: number; height: number }) {
  await page.setViewportSize(size);
  await expect.poll(() => page.evaluate(() => innerWidth)).toBe(size.width);
}

/**
 * Checks the page as it is: no serious accessibility finding in either theme, and nothing that sticks out of a phone's
 * screen. With ASSAY_TEST_SCREENSHOTS set to a folder, it leaves a picture of each there.
 */
export async function inspect(page: Page, name: string) {
  const picture = async (variant: string) => {
    const folder = process.env.ASSAY_TEST_SCREENSHOTS;
    if (folder) await page.screenshot({ path: join(folder, `${name}-${variant}.png`), fullPage: true });
  };
  await expect(page.getByText("Loading…")).toHaveCount(0);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await picture(colorScheme);
    const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ["violations"] });
    const { violations } = await (colorScheme === "dark" ? axe.withRules("color-contrast") : axe).analyze();
    const serious = violations.filter((v) => v.impact === "serious" || v.impact === "critical");
    expect
      .soft(
        serious.flatMap((v) => v.nodes.map((node) => `${v.id}: ${node.html} ${node.failureSummary ?? ""}`)),
        `${name}, ${colorScheme}`,
      )
      .toEqual([]);
  }
  const size = page.viewportSize();
  await resize(page, { width: 390, height: 800 });
  await picture("narrow");
  expect
    .soft(await page.evaluate(() => document.documentElement.scrollWidth), `${name}, narrow`)
    .toBeLessThanOrEqual(390);
  if (size) await resize(page, size);
}
