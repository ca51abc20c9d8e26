package main

import (
	"context"
	"io"
	"path"
	"strings"

	"assay/plugins/evaluation/pyrefactor"
	"assay/plugins/lang"
	"assay/plugins/sdk"
)

// judge asks the metric for its verdict on a task that requests d, and returns
// why it did not pass, or "". An error means that no task can request d.
func (t trees) judge(ctx context.Context, d lang.Refactoring) (string, error) {
	req := t.request()
	req.Options = taskFor(d)
	resp, err := pyrefactor.Run(ctx, req, io.Discard)
	if err != nil || resp.Verdict.Passed {
		return "", err
	}
	return resp.Verdict.Reason + ": " + resp.Verdict.Message, nil
}

func taskFor(d lang.Refactoring) sdk.Options {
	o := sdk.Options{
		"type": d.Type, "file": d.From.File, "target": d.From.Name, "name": d.OldName, "newName": d.NewName,
	}
	name := strings.TrimPrefix(path.Ext("."+d.To.Name), ".")
	if strings.Contains(d.Type, "Move") {
		o["newFile"], o["newClass"] = d.To.File, strings.TrimSuffix(strings.TrimSuffix(d.To.Name, name), ".")
	}
	switch {
	case d.Type == lang.InlineMethod:
		o["caller"] = d.To.Name
	case d.OldName == "" && d.NewName == "" && !strings.HasPrefix(d.Type, "Move M") && d.Type != lang.MoveClass:
		o["newName"] = name
	}
	return o
}
