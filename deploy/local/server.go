package local

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"assay/deploy/loopback"
)

// server is one service's process, across restarts.
type server struct {
	definition
	jail       *jail
	endpoint   Endpoint
	port       *loopback.Port
	serverLock *os.File
	log        *os.File
	cmd        *exec.Cmd
	exited     chan struct{}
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
	lockPath := filepath.Join(config.Dir, "server.lock")
	if s.serverLock, err = os.OpenFile(lockPath, os.O_RDONLY|os.O_CREATE, 0o600); err != nil {
		return nil, err
	}
	deadline := time.Now().Add(stopLimit)
	for syscall.Flock(int(s.serverLock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		if time.Now().After(deadline) {
			return nil, fmt.Errorf("an earlier %s still holds %s", config.Service, s.serverLock.Name())
		}
		time.Sleep(lockPoll)
	}
	if s.jail, err = newJail(config.Dir, config.Tool, s.serverLock); err != nil {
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
