import { expect } from "@playwright/test";
import { button, inspect, link, QUICK, signIn, test, TOKEN } from "./rig";

test("a browser is asked for the token, and then shown the page that it asked for", async ({
  page,
  expectedErrors,
}) => {
  expectedErrors.push(/401.*\/api\/session/);
  await page.goto("/new/review?benchmark=toy&agent=noop");
  await button(page, "Sign out").click();
  await signIn(page, "not the token");
  await expect(page.getByLabel("Token")).toHaveAccessibleDescription(/not the server's/);
  await signIn(page, TOKEN);
  await expect(page.getByRole("group", { name: "curl" })).toContainText("assay token --header | curl");
  await expect(page.getByText("Ready: 1 trial.")).toBeVisible();
});

test("the printed link signs in once, and its code is left in no address", async ({ page, expectedErrors }) => {
  expectedErrors.push(/401.*\/api\/session/);
  const printed = new URL(process.env.ASSAY_TEST_LINK ?? "");
  const sent: string[] = [];
  page.on("request", (request) => sent.push(request.url().replace(/#.*/, ""), request.headers().referer ?? ""));
  await page.context().clearCookies();
  await page.goto(printed.href);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(/Runs|Welcome/);
  await expect(page).toHaveURL(`${printed.origin}/`);
  expect(sent.join()).not.toContain(printed.hash.replace("#code=", ""));

  await button(page, "Sign out").click();
  await expect(page.getByLabel("Token")).toBeVisible();
  await page.goto(printed.href);
  await expect(page.getByText("That link has been used")).toBeVisible();
  await expect(page).toHaveURL(`${printed.origin}/`);
  await inspect(page, "sign-in");
});

test("the cookie, which every port of the host is sent, opens nothing by itself", async ({ page, server }) => {
  const { run } = await server.finish({ agent: "noop", stages: QUICK });
  await page.goto(`/runs/${run}`);
  expect(await page.context().cookies()).toHaveLength(1);
  expect((await page.request.get("/api/runs")).status()).toBe(401);
  const [download] = await Promise.all([page.waitForEvent("download"), link(page, "CSV").click()]);
  expect(await download.failure()).toBeNull();
});
