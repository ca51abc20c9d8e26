package agentrun

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"assay/agentrun/sandbox"
	"assay/agentrun/setup"
	"assay/artifacts/cutlog"
	"assay/artifacts/result"
	"assay/plugins"
	"assay/plugins/sdk"
)

const (
	// A Java server takes most of a minute on a small machine.
	initializeLimit = 5 * time.Minute
	maxLSPBytes     = 1 << 20
)

// LanguageServer is the server for s1_lsp.
type LanguageServer struct {
	Plugin sandbox.Plugin
	sdk.LSP
}

// mountLSP mounts the server, and returns a script that starts it. The script needs no arguments or variables, because
// not every agent can pass them.
func (a *attempt) mountLSP(box *sandbox.Box) (string, error) {
	s := a.LanguageServer
	vars := map[string]string{sdk.VarPluginDir: box.Mount(s.Plugin.Dir, "/assay/lsp-plugin")}
	state, seen, err := box.NewDir("/assay/lsp-state")
	if err != nil {
		return "", err
	}
	// An agent's tool answers even if it could not start the server. Only this marker file shows that the server ran.
	a.lspStarted = filepath.Join(state, "started")
	script := fmt.Sprintf("#!/bin/sh\ntrue > %s\n", shellquote.Join(seen+"/started"))
	for name, prefix := range box.MountTools(s.Plugin.Tools) {
		vars[plugins.ToolVariable(name)] = prefix
		script += fmt.Sprintf("export PATH=%s:\"$PATH\"\n", shellquote.Join(prefix+"/bin"))
	}
	script += "exec env"
	for name, value := range s.Env {
		script += " " + shellquote.Join(name+"="+expand(value, vars))
	}
	for _, arg := range s.Command {
		script += " " + shellquote.Join(expand(arg, vars))
	}
	path := filepath.Join(a.scratch, "language-server")
	return box.Mount(path, "/assay/language-server"), os.WriteFile(path, []byte(script+"\n"), 0o755)
}

// checkLSP has the server answer initialize, in a sandbox like the agent's
// but on the untouched files.
func (a *attempt) checkLSP(ctx context.Context, runtime *sandbox.Runtime) error {
	box, err := runtime.NewBox()
	if err != nil {
		return err
	}
	defer box.Close()
	box.UseTools(a.Environment)
	box.Cover(a.Covers)
	program, err := a.mountLSP(box)
	if err != nil {
		return err
	}
	root := box.Mount(a.Snapshot.Files(), "/workspace")
	request, err := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": 1, "method": "initialize",
		"params": map[string]any{
			"processId": nil, "rootUri": (&url.URL{Scheme: "file", Path: root}).String(),
			"capabilities": map[string]any{},
		}})
	if err != nil {
		return err
	}

	limited, stop := context.WithTimeout(ctx, initializeLimit)
	defer stop()
	// Keep stdin open until the server has answered: at end-of-file it would exit.
	hold, release := io.Pipe()
	defer context.AfterFunc(limited, func() { release.Close() })()
	answers, stdout := io.Pipe()
	var answer []byte
	failed := make(chan error, 1)
	go func() {
		var err error
		answer, err = readInitialized(answers)
		answers.Close()
		stop()
		failed <- err
	}()
	var text bytes.Buffer
	log := cutlog.New(&text, maxLSPBytes)
	message := fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(request), request)
	_, err = box.Run(limited, sandbox.Command{
		Argv: []string{program}, Dir: root, Exited: stop,
		Stdin: io.MultiReader(strings.NewReader(message), hold), Stdout: stdout, Stderr: log,
	})
	stdout.Close()
	answerErr := <-failed
	err = errors.Join(err, log.Close(),
		os.WriteFile(filepath.Join(a.OutDir, result.LSPFile), append(text.Bytes(), answer...), 0o644))
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err == nil && answerErr != nil:
		return fmt.Errorf("%w: %s did not answer initialize (%w); see %s",
			setup.ErrUnavailable, a.LanguageServer.Plugin.Name, answerErr, result.LSPFile)
	}
	return err
}

// readInitialized skips what a server says first, and returns its answer to initialize.
func readInitialized(r io.Reader) ([]byte, error) {
	in := bufio.NewReader(io.LimitReader(r, 16*maxLSPBytes))
	for {
		header, err := textproto.NewReader(in).ReadMIMEHeader()
		if err != nil {
			return nil, err
		}
		length, err := strconv.ParseInt(header.Get("Content-Length"), 10, 64)
		if err != nil {
			return nil, err
		}
		body, err := io.ReadAll(io.LimitReader(in, length))
		var message struct {
			ID     any
			Method string
			Result struct{ Capabilities map[string]any }
		}
		if err := errors.Join(err, json.Unmarshal(body, &message)); err != nil {
			return body, err
		}
		if message.ID == 1.0 && message.Method == "" {
			if len(message.Result.Capabilities) == 0 {
				return body, errors.New("it named no capability")
			}
			return body, nil
		}
	}
}
