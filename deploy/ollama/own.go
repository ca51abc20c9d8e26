// Package ollama runs models in Ollama: the user's own server, or one that it installs and starts.
package ollama

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/ollama/ollama/api"

	"assay/deploy/loopback"
	"assay/deploy/toolchain"
)

// StartLimit is how long Assay's own Ollama may take to answer.
const StartLimit = 2 * time.Minute

// The builds of Ollama. conda-forge prefers the first wherever the second is not asked for by name.
var (
	CPU  = toolchain.Spec{Name: "ollama", Conda: []string{"ollama=0.24.0=cpu*"}}
	cuda = toolchain.Spec{Name: "ollama", Conda: []string{"ollama=0.24.0=cuda*"}}
)

// inheritedVariables are those that Ollama needs to reach the network and the GPU. Others could change its answers
// without that being recorded.
var inheritedVariables = []string{
	"HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR", "TMPDIR",
	"CUDA_VISIBLE_DEVICES", "LD_LIBRARY_PATH",
}

// Own is Assay's own Ollama. It starts when it is first asked something, and again if it has ended.
type Own struct {
	tools  toolchain.Store
	dir    string
	ctx    context.Context
	cancel context.CancelFunc
	work   sync.WaitGroup

	starting sync.Mutex
	running  *process
}

type process struct {
	address *url.URL
	ended   chan struct{}
}

// NewOwn returns an Ollama that keeps its models under dir, which processes may share. It must be closed.
func NewOwn(tools toolchain.Store, dir string) *Own {
	o := &Own{tools: tools, dir: dir}
	o.ctx, o.cancel = context.WithCancel(context.Background())
	return o
}

// Close ends it.
func (o *Own) Close() error {
	o.cancel()
	o.work.Wait()
	return nil
}

// Models is the folder of its models.
func (o *Own) Models() string { return filepath.Join(o.dir, "ollama") }

// Tool returns the installed program, or an error that wraps [os.ErrNotExist].
func (o *Own) Tool() (toolchain.Tool, error) {
	if tool, err := o.tools.Lookup(cuda); !errors.Is(err, os.ErrNotExist) {
		return tool, err
	}
	return o.tools.Lookup(CPU)
}

// Install gets the build for NVIDIA's GPUs if this machine has their driver, and else the one for CPUs.
func (o *Own) Install(ctx context.Context, progress func(string)) error {
	if _, err := os.Stat("/dev/nvidiactl"); err == nil {
		if _, err = o.tools.Ensure(ctx, cuda, progress); err == nil || ctx.Err() != nil {
			return err
		}
		progress(fmt.Sprintf("Ollama will not use the GPU: %v", err))
	}
	_, err := o.tools.Ensure(ctx, CPU, progress)
	return err
}

func (o *Own) address(ctx context.Context) (*url.URL, error) {
	o.starting.Lock()
	defer o.starting.Unlock()
	if o.running != nil {
		select {
		case <-o.running.ended:
		default:
			return o.running.address, nil
		}
	}
	var err error
	if o.running, err = o.start(ctx); err != nil {
		return nil, fmt.Errorf("start Ollama: %w", err)
	}
	return o.running.address, nil
}

func (o *Own) start(ctx context.Context) (*process, error) {
	tool, err := o.Tool()
	if err != nil {
		return nil, err
	}
	port, err := loopback.Reserve(0)
	if err != nil {
		return nil, err
	}
	defer port.Close()
	p := &process{address: &url.URL{Scheme: "http", Host: loopback.Address(port.Number)}, ended: make(chan struct{})}

	running, stop := context.WithCancel(o.ctx)
	cmd := exec.CommandContext(running, tool.Bin("ollama"), "serve")
	cmd.Env = []string{
		"HOME=" + o.dir, "OLLAMA_MODELS=" + o.Models(), "OLLAMA_HOST=" + p.address.Host, "OLLAMA_NO_CLOUD=1",
		// Another process may be in the middle of a download there.
		"OLLAMA_NOPRUNE=1",
	}
	// On a CPU, this release's flash attention takes nearly twice as long to read a prompt of 1,500 tokens.
	if !strings.HasPrefix(tool.Version, cuda.String()) {
		cmd.Env = append(cmd.Env, "OLLAMA_FLASH_ATTENTION=0")
	}
	for _, name := range inheritedVariables {
		if value := os.Getenv(name); value != "" {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	// On SIGTERM it ends its runners too.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 5*time.Second
	output := &tail{}
	cmd.Stdout, cmd.Stderr = output, output

	var exit error
	o.work.Go(func() {
		defer close(p.ended)
		defer stop()
		// Pdeathsig fires when the thread that started it ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		exit = cmd.Run()
		if cmd.Process != nil {
			syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) //nolint:errcheck // usually no runner is left
		}
	})
	ctx, cancel := context.WithTimeoutCause(ctx, StartLimit, fmt.Errorf("it did not answer within %s", StartLimit))
	defer cancel()
	for client := api.NewClient(p.address, http.DefaultClient); client.Heartbeat(ctx) != nil; {
		select {
		case <-p.ended:
			return nil, fmt.Errorf("it ended (%w): %s", exit, bytes.TrimSpace(output.text))
		case <-ctx.Done():
			stop()
			return nil, context.Cause(ctx)
		case <-time.After(20 * time.Millisecond):
		}
	}
	return p, nil
}

// tail keeps the end of what is written to it.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-2000):]
	return len(p), nil
}
