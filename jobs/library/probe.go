package library

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"assay/agentrun/sandbox"
	"assay/deploy/toolchain"
	"assay/jobs/library/copies"
)

const probeLimit = 15 * time.Minute

// probeScript prints which of an installation's packages and commands can be imported.
const probeScript = `
import importlib, importlib.metadata, os, pkgutil, sys, sysconfig
report = os.fdopen(os.dup(1), "w", buffering=1)
os.dup2(2, 1)
names = [module.name for module in pkgutil.iter_modules([sysconfig.get_path("purelib")])]
for distribution in importlib.metadata.distributions():
    names += [entry.value.partition(":")[0] for entry in distribution.entry_points if entry.group == "console_scripts"]
for name in sorted(set(names)):
    try:
        importlib.import_module(name)
        print(name, file=report)
    except BaseException:
        pass
os._exit(0)
`

// uncoverNeeded takes back each stand-in in dir with which a tool's Python programs
// no longer load. The project's code may be too old for them.
func (h *hider) uncoverNeeded(ctx context.Context, t toolchain.Tool, dir string, hidden *copies.Hidden) error {
	if len(hidden.Python) == 0 || !existsOrIsLink(filepath.Join(t.Dir, "bin/python")) {
		return nil
	}
	imports := func(paths ...string) ([]string, error) {
		box, err := h.Runtime.NewBox()
		if err != nil {
			return nil, err
		}
		defer box.Close()
		box.UseTools(h.tools)
		box.MountTools([]toolchain.Tool{t})
		box.Mount(h.snapshot.Files(), "/workspace")
		for _, path := range paths {
			box.Cover([]sandbox.Cover{
				{Host: filepath.Join(dir, hidden.StandIns[path]), Target: filepath.Join(t.Target, path)},
			})
		}
		limited, cancel := context.WithTimeout(ctx, probeLimit)
		defer cancel()
		var out strings.Builder
		_, err = box.Run(limited, sandbox.Command{
			Argv: []string{"env", t.Target + "/bin/python", "-I", "-c", probeScript}, Stdout: &out,
		})
		return strings.Fields(out.String()), errors.Join(err, context.Cause(ctx))
	}
	before, err := imports()
	if err != nil {
		return err
	}
	breaks := func(paths ...string) (bool, error) {
		after, err := imports(paths...)
		return slices.ContainsFunc(before, func(name string) bool { return !slices.Contains(after, name) }), err
	}
	if broken, err := breaks(hidden.Python...); err != nil || !broken {
		return err
	}
	for _, path := range hidden.Python {
		if broken, err := breaks(path); err != nil {
			return err
		} else if broken {
			delete(hidden.StandIns, path)
			hidden.Readable = append(hidden.Readable, path)
		}
	}
	return nil
}
