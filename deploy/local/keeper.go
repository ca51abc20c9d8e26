package local

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"assay/deploy/loopback"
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
	// The starter may be gone by the time there is an answer for it.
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
	// Released last: whoever joins next must find no keeper.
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
	// Before the last user hears that the keeper is gone.
	defer s.held.Close()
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

// server is one service's process, across restarts.
type server struct {
	definition
	jail     *jail
	endpoint Endpoint
	port     *loopback.Port
	held     *os.File
	log      *os.File
	cmd      *exec.Cmd
	exited   chan struct{}
}

func newServer(config keeperConfig) (*server, error) {
	s := &server{definition: definitions[config.Service]}
	path := filepath.Join(config.Dir, "server.log")
	if info, err := os.Stat(path); err == nil && info.Size() > maxLogBytes {
		if err := os.Rename(path, path+".old"); err != nil {
			return nil, err
		}
	}
	var err error
	if s.log, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
		return nil, err
	}
	// The service inherits this lock. If its keeper is killed it shuts down,
	// and the next keeper waits here until it has.
	if s.held, err = os.OpenFile(filepath.Join(config.Dir, "server.lock"), os.O_RDONLY|os.O_CREATE, 0o600); err != nil {
		return nil, err
	}
	for deadline := time.Now().
		Add(stopLimit); syscall.Flock(int(s.held.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil; time.Sleep(lockPoll) {
		if time.Now().After(deadline) {
			return nil, fmt.Errorf("an earlier %s still holds %s", config.Service, s.held.Name())
		}
	}
	if s.jail, err = newJail(config.Dir, config.Tool, s.held); err != nil {
		return nil, err
	}
	if s.endpoint, err = credentials(config.Dir); err != nil {
		return nil, err
	}
	if err := s.prepare(s.jail, s.endpoint); err != nil {
		return nil, err
	}
	if s.port, err = s.endpoint.reservePort(config.Dir, config.KeepPort); err != nil {
		fmt.Fprintln(s.log, "assay:", err)
	}
	return s, err
}

func (s *server) start(ctx context.Context) error {
	s.cmd = s.command(s.jail, s.endpoint)
	s.cmd.Stdout, s.cmd.Stderr = s.log, s.log
	exited := make(chan struct{})
	s.exited = exited
	if err := s.cmd.Start(); err != nil {
		close(exited)
		return err
	}
	go func(cmd *exec.Cmd) {
		cmd.Wait() //nolint:errcheck // its log says why
		close(exited)
	}(s.cmd)

	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	for s.probe(ctx, s.endpoint) != nil {
		select {
		case <-exited:
			return fmt.Errorf("it exited (%s); the end of %s:\n%s", s.cmd.ProcessState, s.log.Name(), s.logTail())
		case <-ctx.Done():
			s.stop()
			return fmt.Errorf("it did not become ready; the end of %s:\n%s", s.log.Name(), s.logTail())
		case <-time.After(20 * time.Millisecond):
		}
	}
	return nil
}

func (s *server) stop() {
	if s.cmd.Process == nil {
		return
	}
	s.cmd.Process.Signal(stopSignal) //nolint:errcheck // it may have exited
	select {
	case <-s.exited:
	case <-time.After(stopLimit):
		s.cmd.Process.Kill() //nolint:errcheck // it may have exited
		<-s.exited
	}
}

func (s *server) logTail() []byte {
	data, _ := os.ReadFile(s.log.Name())
	return bytes.TrimSpace(data[max(0, len(data)-1500):])
}
