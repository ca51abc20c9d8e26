package pytestsuite

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"assay/plugins/sdk"
)

// installLimit does not count towards the limit of the run.
const installLimit = 10 * time.Minute

// install gives the workspace what an editable install would, in a folder
// outside it. It runs none of the patch's code, and reads the patch's build
// files, so it goes before they are put back.
func (r *runner) install(ctx context.Context, req sdk.Request) (remove func(), err error) {
	dir, err := os.MkdirTemp("", "assay-install-")
	if err != nil {
		return nil, err
	}
	r.deadline = time.Now().Add(installLimit)
	remove = func() { os.RemoveAll(dir) }
	rep, err := r.run(ctx, "install", req.Baseline, job{
		Tree: req.Workspace, Projects: projects(req.Baseline), Foreign: foreign, Into: dir,
		PathGiven: req.Options["pythonPath"] != nil,
	})
	if err == nil && !rep.finished {
		err = fmt.Errorf("install the project: %s", rep.ending)
	}
	var found struct{ Roots []string }
	if err == nil {
		err = json.Unmarshal(rep.installed, &found)
	}
	if err != nil {
		remove()
		return nil, err
	}
	r.installed, r.opts.PythonPath = rep.installed, found.Roots
	return remove, nil
}
