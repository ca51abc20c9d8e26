package sandbox

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"time"

	"assay/deploy/toolchain"
	"assay/plugins/sdk"
)

// ErrAborted marks a module that a signal or its time limit ended.
var ErrAborted = errors.New("the module was ended")

// ModuleError is a module's own failure, as opposed to the sandbox's.
type ModuleError struct {
	Plugin string
	Err    error
}

func (e *ModuleError) Error() string { return e.Plugin + ": " + e.Err.Error() }
func (e *ModuleError) Unwrap() error { return e.Err }

// Plugin is a plugin whose files and tools are on disk.
type Plugin struct {
	// Name is its kind and id, and Revision its version and digest.
	Name, Revision string
	Dir            string
	Tools          []toolchain.Tool
	// Builtin is true if its module is compiled in. Otherwise Exec starts the
	// module, whose path inside Dir comes last.
	Builtin bool
	Exec    []string
}

// HasModule reports whether there is a module to call.
func (p Plugin) HasModule() bool { return p.Builtin || len(p.Exec) > 0 }

// MountPlugin shows a plugin's folder and tools, and returns where they are.
func (b *Box) MountPlugin(p Plugin) (dir string, tools map[string]string) {
	return b.Mount(p.Dir, "/assay/plugin"), b.MountTools(p.Tools)
}

// Call sends one request to a plugin's module, which logs to log.
func (b *Box) Call(
	ctx context.Context, p Plugin, req sdk.Request, limit time.Duration, log io.Writer,
) (sdk.Response, error) {
	req.Protocol, req.LimitSeconds = sdk.Version, int(limit.Seconds())
	req.PluginDir, req.Tools = b.MountPlugin(p)
	// Empty, not null, so that a module need not check.
	if req.Options == nil {
		req.Options = sdk.Options{}
	}
	if req.Changes == nil {
		req.Changes = []sdk.Change{}
	}
	input, err := json.Marshal(req)
	if err != nil {
		return sdk.Response{}, err
	}

	// The module's tools lead PATH for this call only: an agent shares the box.
	others := b.tools
	defer func() { b.tools = others }()
	b.tools = nil
	b.UseTools(p.Tools)
	b.tools = append(b.tools, others...)

	var output limitedBuffer
	var logEnd tail
	c := Command{
		Dir: req.Workspace, Stdin: bytes.NewReader(input), Stdout: &output, Stderr: io.MultiWriter(&logEnd, log),
	}
	if p.Builtin {
		c.builtin = p.Name
	} else {
		c.Argv = slices.Clone(p.Exec)
		c.Argv[len(c.Argv)-1] = path.Join(req.PluginDir, c.Argv[len(c.Argv)-1])
	}
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	exit, err := b.Run(limited, c)

	var resp sdk.Response
	switch {
	case ctx.Err() != nil:
		return resp, context.Cause(ctx)
	case err != nil:
		return resp, fmt.Errorf("%s: %w", p.Name, err)
	case exit.Interrupted:
		err = fmt.Errorf("%w at its time limit of %s", ErrAborted, limit)
	case exit.Code > 128:
		err = fmt.Errorf("%w by signal %d", ErrAborted, exit.Code-128)
	case exit.Code != 0:
		err = fmt.Errorf("the module exited with code %d: %s", exit.Code, bytes.TrimSpace(logEnd))
	case output.over:
		err = fmt.Errorf("the module's answer is over the limit of %d MiB", sdk.MaxResponseBytes>>20)
	default:
		resp, err = parseResponse(output.data, req.Op)
	}
	if err != nil {
		return resp, &ModuleError{p.Name, err}
	}
	return resp, nil
}

type limitedBuffer struct {
	data []byte
	over bool
}

func (b *limitedBuffer) Write(p []byte) (int, error) {
	b.over = b.over || len(b.data)+len(p) > sdk.MaxResponseBytes
	if !b.over {
		b.data = append(b.data, p...)
	}
	return len(p), nil
}

// tail keeps the end of a log, for an error message.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const size = 600
	*t = append(*t, p[max(0, len(p)-size):]...)
	*t = (*t)[max(0, len(*t)-size):]
	return len(p), nil
}
