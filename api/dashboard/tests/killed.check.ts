import { expect } from "@playwright/test";
import { inspect, link, terminal, test } from "./rig";

// A Go test has killed these trials' workers. The first ended in that try, and the second waited for another.
const [stopped, requeued] = (process.env.ASSAY_TEST_KILLED_TRIALS ?? "").split(" ");

test("the terminal tab shows what a killed try had printed", async ({ page }) => {
  for (const trial of [stopped, requeued]) {
    await page.goto(`/trials/${trial}/terminal`);
    await expect(terminal(page)).toHaveText("partial");
    await expect(page.getByText("Its worker was lost, so the end may be missing.")).toBeVisible();
    const download = await page.request.get((await link(page, "Download").getAttribute("href")) ?? "");
    expect(await download.text()).toBe("partial\r\n");
  }
  await expect(page.getByRole("combobox", { name: "Try" })).toHaveValue("1");
  await inspect(page, "trial-killed");
});
