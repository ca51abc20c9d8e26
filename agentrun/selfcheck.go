package agentrun

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"assay/agentrun/sandbox"
	"assay/agentrun/setup"
	"assay/artifacts/result"
	"assay/plugins/sdk"
)

// selfCheckText is eval.sh. It uses the /dev/tcp of bash, since the sandbox may have no HTTP client.
const selfCheckText = `#!/bin/bash
# Has Assay check the present state of this project. It is not part of your change.
exec 3<>/dev/tcp/%s || exit 2
printf 'POST /%s HTTP/1.0\r\nContent-Length: 0\r\n\r\n' >&3
read -r _ status _ <&3
while read -r line <&3 && [ "$line" != $'\r' ]; do :; done
cat <&3
[ "$status" = 200 ]
`

// SelfCheck is what eval.sh does under s1_eval.
type SelfCheck struct {
	Attempts int
	// Judge checks the patch in a file, may leave evidence in dir, and returns
	// what the agent is told. An error is the platform's.
	Judge func(ctx context.Context, patch, dir string) (report string, passed bool, err error)
}

// selfChecker answers eval.sh, one call at a time.
type selfChecker struct {
	*attempt
	ctx  context.Context
	path string

	mu       sync.Mutex
	attempts int
	spent    time.Duration
	// broken is true if a check could not run, and answered if one gave its result.
	broken, answered bool
}

func (a *attempt) serveSelfCheck(ctx context.Context, box *sandbox.Box) (*selfChecker, error) {
	// The path is random because, without isolation, every user of the machine can reach the port.
	c := &selfChecker{attempt: a, ctx: ctx, path: rand.Text()}
	url, err := box.Serve(c)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(a.tree.Dir, setup.SelfCheckScript)
	script, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o755)
	if errors.Is(err, os.ErrExist) {
		return nil, fmt.Errorf("%w: the repository has an %s of its own", setup.ErrUnavailable, setup.SelfCheckScript)
	} else if err != nil {
		return nil, err
	}
	hostAndPort := strings.Replace(strings.TrimPrefix(url, "http://"), ":", "/", 1)
	_, err = fmt.Fprintf(script, selfCheckText, hostAndPort, c.path)
	return c, errors.Join(err, script.Close())
}

func (c *selfChecker) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/"+c.path {
		http.NotFound(w, r)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ctx.Err() != nil {
		return
	}
	if c.attempts >= c.SelfCheck.Attempts {
		http.Error(w, fmt.Sprintf("All %d checks are used. Finish without another.", c.attempts),
			http.StatusTooManyRequests)
		return
	}
	dir := filepath.Join(c.OutDir, "selfcheck", strconv.Itoa(c.attempts+1))
	patch, tooLarge, err := c.capture(dir)
	if err != nil {
		os.RemoveAll(dir)
		http.Error(w, "The files could not be read, so this check does not count. Let nothing else change them, and "+
			"try again.", http.StatusConflict)
		return
	}

	// Only a check that uses up an attempt pauses the clock, so an agent cannot gain time by calling again and again.
	c.attempts++
	resume, start := c.clock.pause(), time.Now()
	report, passed := "The change cannot be checked: "+tooLarge, false
	if tooLarge == "" {
		report, passed, err = c.SelfCheck.Judge(c.ctx, patch, dir)
	}
	c.spent += time.Since(start)
	resume()
	event := map[string]any{"attempt": c.attempts, "passed": passed}
	if err != nil {
		c.broken = c.broken || c.ctx.Err() == nil
		report = "The check could not run. That is no fault of your change."
		event["passed"], event["error"] = nil, err.Error()
	}
	c.answered = c.answered || err == nil
	report = fmt.Sprintf("Check %d of %d.\n%s\n", c.attempts, c.SelfCheck.Attempts,
		strings.TrimSpace(c.secrets.Replace(report)))
	event["report"] = report
	c.events.add(sdk.EventSelfCheck, event)
	os.WriteFile(filepath.Join(dir, "report.log"), []byte(report), 0o644) //nolint:errcheck // the event has it too
	if !passed {
		w.WriteHeader(http.StatusUnprocessableEntity)
	}
	fmt.Fprint(w, report)
}

func (c *selfChecker) capture(dir string) (patch, tooLarge string, err error) {
	scratch, err := os.MkdirTemp(c.scratch, "check-")
	if err := errors.Join(err, os.MkdirAll(dir, 0o755)); err != nil {
		return "", "", err
	}
	defer os.RemoveAll(scratch)
	patch = filepath.Join(dir, result.PatchFile)
	captured, err := c.tree.Capture(c.ctx, patch, c.captureOptions(c.MaxPatchBytes, scratch, true))
	return patch, captured.TooLarge, err
}

// finish waits for a check that the agent's end cut short. Its context must have ended.
func (c *selfChecker) finish(out *Outcome) setup.Use {
	c.mu.Lock()
	defer c.mu.Unlock()
	out.SelfChecks, out.SelfCheckTime = new(c.attempts), c.spent
	return setup.Use{Used: c.answered, Withheld: c.broken}
}
