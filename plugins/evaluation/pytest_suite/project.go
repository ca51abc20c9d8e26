package pytestsuite

import (
	"context"
	"fmt"

	"assay/plugins/lang"
	"assay/plugins/lang/languages"
	"assay/plugins/sdk"
	"assay/plugins/suite/reach"
)

// project is the Python code of both trees.
type project struct {
	*reach.Project
	change *lang.Change
	close  func()
}

func openProject(ctx context.Context, req sdk.Request, opts options) (*project, error) {
	change, done, err := languages.Open(ctx, req)
	if err != nil {
		return nil, err
	}
	loaded, err := reach.Load(change, opts.layout())
	if err != nil {
		done()
		return nil, fmt.Errorf("read the project: %w", err)
	}
	return &project{loaded, change, done}, nil
}

// project reads the trees when they are first needed.
func (r *runner) project(ctx context.Context, req sdk.Request) (_ *project, err error) {
	if r.read == nil {
		r.read, err = openProject(ctx, req, r.opts)
	}
	return r.read, err
}

func (r *runner) closeProject() {
	if r.read != nil {
		r.read.close()
	}
}
