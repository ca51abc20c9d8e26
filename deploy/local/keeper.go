package local

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"assay/deploy/toolchain"
)

const (
	keeperArg   = "internal-keeper"
	readyAnswer = "ready"

	startLimit  = 2 * time.Minute
	stopLimit   = 30 * time.Second
	maxLogBytes = 8 << 20
)

type keeperConfig struct {
	Service Service
	Dir     string
	Tool    toolchain.Tool
	// KeepPort is for a replacement, whose users already know where to connect.
	KeepPort bool
}

// MaybeKeep does the keeper's work and exits, if this process was started as
// a keeper. Otherwise it returns at once.
func MaybeKeep() {
	if len(os.Args) != 3 || os.Args[1] != keeperArg {
		return
	}
	// A child's parent-death signal follows the thread that started it.
	runtime.LockOSThread()
	// If the process that started us has exited, writing the answer to it must not end the keeper.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	var config keeperConfig
	err := json.Unmarshal([]byte(os.Args[2]), &config)
	if err == nil {
		err = keep(config)
	}
	if err != nil {
		fmt.Print(err)
		os.Exit(1)
	}
	os.Exit(0)
}

func keep(config keeperConfig) error {
	// Only the exit of this process releases the users' lock. So a new user, who waits for that lock, never joins a
	// keeper that is stopping.
	users := flock.New(filepath.Join(config.Dir, usersLock))
	alive := flock.New(filepath.Join(config.Dir, keeperLock))
	if err := alive.Lock(); err != nil {
		return err
	}
	defer alive.Close()

	ctx, cancel := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer cancel()
	go func() {
		users.Lock() //nolint:errcheck // with no way to count users, stopping is right too
		cancel()
	}()

	s, err := newServer(config)
	if err != nil {
		return err
	}
	// Deferred after alive.Close, so they run first: when the last user sees the keeper gone, the port and the data are
	// free.
	defer s.serverLock.Close()
	defer s.port.Close()
	if err := s.start(ctx); err != nil {
		return err
	}
	fmt.Print(readyAnswer)
	os.Stdout.Close()

	for {
		select {
		case <-ctx.Done():
			s.stop()
			return nil
		case <-s.exited:
			time.Sleep(time.Second)
			if err := s.start(ctx); err != nil {
				fmt.Fprintln(s.log, "assay: restart:", err)
			}
		}
	}
}

// startKeeper returns when the service is ready.
func startKeeper(ctx context.Context, config keeperConfig) error {
	arg, err := json.Marshal(config)
	if err != nil {
		return err
	}
	cmd := &exec.Cmd{Path: "/proc/self/exe", Args: []string{"assay", keeperArg, string(arg)}, Dir: "/"}
	// Its own session, so that Ctrl-C in one terminal does not stop what others use.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Env = []string{}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr.Unshareflags = syscall.CLONE_NEWNS
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		if os.Geteuid() == 0 {
			return fmt.Errorf("%w; root needs a mount namespace for this, so run as an ordinary user, "+
				"or set ASSAY_DATABASE_URL and ASSAY_S3_ENDPOINT", err)
		}
		return err
	}
	stop := context.AfterFunc(ctx, func() { out.Close() })
	defer stop()
	answer, _ := io.ReadAll(out)
	go cmd.Wait() //nolint:errcheck // only reaps it
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case string(answer) == readyAnswer:
		return nil
	case len(answer) == 0:
		return errors.New("its keeper process ended without a word")
	}
	return errors.New(string(answer))
}
