"""Submits a run, follows it, and downloads each patch.

ASSAY_TOKEN=$(assay token) python run.py BENCHMARK FOLDER
"""

import json
import os
import sys
from pathlib import Path

from assay_client import Client
from assay_client.api.default import create_run, get_artifact, list_trials
from assay_client.models import ErrorModel, Event, RunRequest
from assay_client.types import UNSET

benchmark, folder = sys.argv[1], Path(sys.argv[2])
token = os.environ.get("ASSAY_TOKEN") or sys.exit("Set ASSAY_TOKEN to what assay token prints.")
client = Client(
    os.environ.get("ASSAY_URL", "http://127.0.0.1:3000"),
    headers={"Authorization": f"Bearer {token}"},
)

run = create_run.sync(client=client, body=RunRequest(benchmark=benchmark, agent="oracle"))
if isinstance(run, ErrorModel):
    sys.exit(run.detail)

# The generated functions wait for a whole answer, so a stream is read with their httpx client.
with client.get_httpx_client().stream("GET", f"/api/runs/{run.id}/events", timeout=60) as stream:
    for line in stream.raise_for_status().iter_lines():
        if line.startswith("data:"):
            event = Event.from_dict(json.loads(line.removeprefix("data:")))
            if event.type_ == "trial":
                print(event.task_key, event.status)

folder.mkdir(parents=True, exist_ok=True)
cursor = UNSET
while cursor is not None:
    page = list_trials.sync(run.id, client=client, cursor=cursor)
    if isinstance(page, ErrorModel):
        sys.exit(page.detail)
    for trial in page.items:
        print(trial.task_key, "verified:", trial.verified)
        patch = get_artifact.sync_detailed(trial.id, "diff.patch", client=client)
        if patch.status_code == 200:
            (folder / f"{trial.id}.patch").write_bytes(patch.content)
    cursor = page.next_
