import { useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { address, api, body, byId } from "../api/client";
import { useAction } from "../api/queries";
import { sleep } from "../api/stream";
import { bytes } from "../lib/format";
import { Dialog, Field } from "../ui/Form";
import { Facts } from "../ui/Page";

/** Has the server build the ZIP of a run or a campaign, and then offers it. */
export function Export({ id }: { id: string }) {
  const [open, setOpen] = useState(false);
  const [withoutSource, setWithoutSource] = useState(false);
  const build = useAction(async () => {
    let archive = await body(api.POST("/api/runs/{id}/archive", { ...byId(id), body: { withoutSource } }));
    while (archive.status !== "ready") {
      if (archive.status === "failed") throw new Error(archive.message);
      await sleep(400);
      archive = await body(api.GET("/api/archives/{id}", byId(archive.id)));
    }
    return archive;
  });
  const archive = build.data;
  return (
    <>
      <button onClick={() => setOpen(true)}>ZIP</button>
      {open && (
        <Dialog
          title="Export as a ZIP"
          action={archive ? undefined : "Build"}
          busy={build.isPending}
          error={build.error}
          onSubmit={() => build.mutate()}
          onClose={() => {
            setOpen(false);
            build.reset();
          }}
        >
          {archive ? (
            <>
              <Facts
                of={[
                  ["Size", bytes(archive.size ?? 0)],
                  ["Digest", <code>{archive.digest}</code>],
                ]}
              />
              <a
                className="button primary"
                href={address("/api/archives/{id}/zip", { id: archive.id })}
                download
                autoFocus
              >
                Download
              </a>
            </>
          ) : (
            <>
              <p>
                It holds the frozen settings, the results and all evidence, under one digest to cite. assay verify
                checks it.
              </p>
              <label className="row tight">
                <input type="checkbox" checked={withoutSource} onChange={(e) => setWithoutSource(e.target.checked)} />
                Leave out everything that holds source code
              </label>
            </>
          )}
        </Dialog>
      )}
    </>
  );
}

export function Import() {
  const [open, setOpen] = useState(false);
  const [file, setFile] = useState<File>();
  const upload = useAction(
    () =>
      body(
        api.POST("/api/import", {
          body: "",
          bodySerializer: () => file,
          headers: { "Content-Type": "application/zip" },
        }),
      ),
    ({ id, items }) => navigate(items.some((run) => run.id === id) ? `/runs/${id}` : `/campaigns/${id}`),
  );
  return (
    <>
      <button onClick={() => setOpen(true)}>Import</button>
      {open && (
        <Dialog
          title="Import an archive"
          action="Import"
          busy={upload.isPending}
          onSubmit={() => upload.mutate()}
          onClose={() => {
            setOpen(false);
            upload.reset();
          }}
        >
          <Field
            label="Archive"
            hint="A ZIP that Assay exported. Importing it twice is harmless."
            error={upload.error?.message}
          >
            {(control) => (
              <input
                {...control}
                type="file"
                accept=".zip,application/zip"
                required
                onChange={(e) => {
                  setFile(e.target.files?.[0]);
                  upload.reset();
                }}
              />
            )}
          </Field>
        </Dialog>
      )}
    </>
  );
}
