package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// Descriptors that the init inherits.
const (
	controlFD = 3 + iota
	selfFD
	infoFD
)

const (
	// stopGrace is the time between SIGTERM and the end of the sandbox.
	stopGrace = 2 * time.Second
	// SilenceLimit is how long a sandbox outlives a worker that has frozen.
	// A lease must last longer, so that a trial never runs twice at once.
	SilenceLimit = 18 * time.Second
)

// Bytes that the worker sends after the [startMessage].
const (
	heartbeatByte = '.'
	stopByte      = 'x'
)

// Command is one program to run in a box.
type Command struct {
	Argv []string
	// Env adds to the box's variables. Nothing is inherited from the worker.
	Env map[string]string
	// Dir is the working directory. The default is HOME.
	Dir string

	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Terminal, if set, puts the program on a PTY and gets all that it prints.
	Terminal io.Writer

	// Exited, if set, is called when the program has ended and before Run waits
	// for its streams. A Stdin that blocks must end then.
	Exited func()

	// builtin names a compiled-in module to run in place of Argv.
	builtin string
}

// Exit is how a program ended.
type Exit struct {
	// Code is 128 plus the signal's number if a signal ended the program.
	Code int
	// Interrupted is true if the context ended first.
	Interrupted bool
}

type startMessage struct {
	// Bytes, because JSON strings would change what is not UTF-8.
	Argv, Env [][]byte
	Dir       []byte
	Builtin   string
	Terminal  bool
	DropRoot  bool
	Bridges   []bridge
	Limits    Limits
	Writable  []string
}

type exitMessage struct {
	Code  int
	Error string
}

// Run runs a program until it exits or ctx ends. When Run returns, no process
// that the program started is alive. The error is the platform's: the
// program's own failure is in the [Exit].
func (b *Box) Run(ctx context.Context, c Command) (Exit, error) {
	if b.runtime.opts.Isolation != None {
		// Without WithoutCancel, a context that has already ended would give an error here, not an interrupted [Exit].
		if err := b.runtime.CheckInstalled(context.WithoutCancel(ctx)); err != nil {
			return Exit{}, err
		}
	}
	return b.run(ctx, b.runtime.bwrap.Load(), c)
}

func (b *Box) run(ctx context.Context, under *bubblewrap, c Command) (Exit, error) {
	if b.err != nil {
		return Exit{}, b.err
	}
	cmd := b.launcher(under)
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC|syscall.SOCK_NONBLOCK, 0)
	if err != nil {
		return Exit{}, err
	}
	control, theirs := os.NewFile(uintptr(pair[0]), "control"), os.NewFile(uintptr(pair[1]), "control")
	defer control.Close()
	defer theirs.Close()
	info, infoWriter, err := os.Pipe()
	if err != nil {
		return Exit{}, err
	}
	defer info.Close()
	defer infoWriter.Close()
	cmd.ExtraFiles = []*os.File{theirs, b.runtime.self, infoWriter}

	streams := &streams{chown: b.runtime.dropRoot}
	defer streams.finish()
	if c.Exited != nil {
		defer c.Exited()
	}
	if err := streams.attach(cmd, c); err != nil {
		return Exit{}, fmt.Errorf("connect the sandbox's streams: %w", err)
	}
	if err := cmd.Start(); err != nil {
		return Exit{}, fmt.Errorf("start the sandbox: %w", err)
	}
	theirs.Close()
	infoWriter.Close()

	done := make(chan struct{})
	interrupted := make(chan bool)
	go func() {
		interrupted <- supervise(ctx, control, b.startMessage(c), done, func() { kill(cmd.Process, info) })
	}()
	// The init exits only when the kernel has ended the rest of its namespace.
	waitErr := cmd.Wait()
	close(done)
	exit := Exit{Interrupted: <-interrupted}

	var msg exitMessage
	switch err := json.NewDecoder(control).Decode(&msg); {
	case err != nil && exit.Interrupted:
		exit.Code = 128 + int(syscall.SIGKILL)
	case err != nil:
		return exit, fmt.Errorf("the sandbox ended without a status: %w", errors.Join(waitErr, err))
	case msg.Error != "":
		return exit, errors.New(msg.Error)
	default:
		exit.Code = msg.Code
	}
	return exit, nil
}

func (b *Box) launcher(under *bubblewrap) *exec.Cmd {
	argv := []string{fmt.Sprintf("/proc/self/fd/%d", selfFD), initArg}
	if under != nil {
		argv = append(append([]string{under.path}, b.bwrapArgs()...), argv...)
	}
	// In its own session it cannot use the user's terminal, and Ctrl-C there does not reach it.
	return &exec.Cmd{
		Path: argv[0], Args: argv, Env: []string{}, Dir: "/", SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
}

func (b *Box) startMessage(c Command) startMessage {
	m := startMessage{
		Dir: []byte(c.Dir), Builtin: c.builtin, Terminal: c.Terminal != nil, DropRoot: b.runtime.dropRoot,
		Bridges: b.bridges,
	}
	m.Limits = b.runtime.Limits()
	for _, mount := range b.mounts {
		if mount.writable {
			m.Writable = append(m.Writable, mount.target)
		}
	}
	if c.Dir == "" {
		m.Dir = []byte(b.env["HOME"])
	}
	for _, arg := range c.Argv {
		m.Argv = append(m.Argv, []byte(arg))
	}
	for _, entry := range b.environment(c.Env) {
		m.Env = append(m.Env, []byte(entry))
	}
	return m
}

// supervise talks to the init until done closes, and reports whether ctx ended
// first. A write fails only if the init is gone, which the caller sees too.
func supervise(
	ctx context.Context, control *os.File, start startMessage, done <-chan struct{}, kill func(),
) (interrupted bool) {
	json.NewEncoder(control).Encode(start) //nolint:errcheck // see above
	beat := time.NewTicker(time.Second)
	defer beat.Stop()
	stop := ctx.Done()
	var graceOver <-chan time.Time
	for {
		select {
		case <-done:
			return interrupted
		case <-beat.C:
			control.Write([]byte{heartbeatByte}) //nolint:errcheck // see above
		case <-stop:
			stop, interrupted = nil, true
			control.Write([]byte{stopByte}) //nolint:errcheck // see above
			graceOver = time.After(stopGrace + 5*time.Second)
		case <-graceOver:
			kill()
		}
	}
}

// kill ends an init that does not answer. Killing bubblewrap instead would
// let Wait return while the namespace is still dying.
func kill(launcher *os.Process, info *os.File) {
	var status struct {
		PID int `json:"child-pid"`
	}
	info.SetReadDeadline(time.Now().Add(time.Second)) //nolint:errcheck // a pipe has deadlines
	if json.NewDecoder(info).Decode(&status) != nil || status.PID <= 0 ||
		syscall.Kill(status.PID, syscall.SIGKILL) != nil {
		launcher.Kill() //nolint:errcheck // it may have exited
	}
}
