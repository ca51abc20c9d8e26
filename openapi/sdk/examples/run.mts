// Submits a run, follows it, and downloads each patch: ASSAY_TOKEN=$(assay token) node run.mts BENCHMARK FOLDER
import { mkdir, writeFile } from "node:fs/promises";
import { connect, follow } from "assay-client";

const [benchmark, folder] = process.argv.slice(2);
const client = connect(process.env.ASSAY_URL ?? "http://127.0.0.1:3000", process.env.ASSAY_TOKEN);

const { data: run, error } = await client.POST("/api/runs", { body: { benchmark, agent: "oracle" } });
if (!run) throw new Error(error.detail);

for await (const event of follow(client, run.id)) {
  if (event.type === "trial") console.log(event.taskKey, event.status);
}

await mkdir(folder, { recursive: true });
let cursor: string | undefined;
do {
  const page = await client.GET("/api/runs/{id}/trials", { params: { path: { id: run.id }, query: { cursor } } });
  if (!page.data) throw new Error(page.error.detail);
  for (const trial of page.data.items) {
    console.log(trial.taskKey, "verified:", trial.verified);
    const path = { id: trial.id, name: "diff.patch" };
    const patch = await client.GET("/api/trials/{id}/artifacts/{name}", { params: { path }, parseAs: "arrayBuffer" });
    if (patch.data) await writeFile(`${folder}/${trial.id}.patch`, new Uint8Array(patch.data));
  }
  cursor = page.data.next ?? undefined;
} while (cursor);
