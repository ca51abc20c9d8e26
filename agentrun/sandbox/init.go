package sandbox

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"assay/plugins/sdk"
)

const (
	initArg   = "internal-init"
	moduleArg = "internal-module"
)

// MaybeInit does the work of a sandbox's init or of a compiled-in module and
// exits, if this process was started as one. Otherwise it returns. Either way,
// no descriptor that the process inherited will reach a child of it.
func MaybeInit(modules func(name string) (sdk.Module, bool)) {
	setCloseOnExec()
	switch {
	case len(os.Args) == 2 && os.Args[1] == initArg:
		runInit()
		os.Exit(0)
	case len(os.Args) == 3 && os.Args[1] == moduleArg:
		err := disableDumping()
		if module, ok := modules(os.Args[2]); !ok {
			err = fmt.Errorf("no module %s is compiled in", os.Args[2])
		} else if err == nil {
			err = sdk.Serve(context.Background(), module, os.Stdin, os.Stdout, os.Stderr)
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		os.Exit(0)
	}
}

// setCloseOnExec keeps inherited descriptors from child processes. One that a shell or a CI runner left open would be a
// way out of the sandbox.
func setCloseOnExec() {
	open, _ := os.ReadDir("/proc/self/fd") // without /proc nothing here starts
	for _, entry := range open {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
}

// disableDumping keeps other processes of the same user from this one's memory,
// descriptors and binary. Project code could otherwise forge a module's answer.
func disableDumping() error { return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) }

func runInit() {
	// Go would otherwise let a signal from inside end the init.
	signal.Notify(make(chan os.Signal, 1))
	syscall.SetNonblock(controlFD, true) //nolint:errcheck // reading it fails too
	control := os.NewFile(controlFD, "control")

	code, err := superviseChild(control)
	if os.Getpid() != 1 {
		killDescendants()
	}
	msg := exitMessage{Code: code}
	if err != nil {
		msg.Error = err.Error()
	}
	json.NewEncoder(control).Encode(msg) //nolint:errcheck // then the worker is gone
}

func superviseChild(control *os.File) (int, error) {
	in := bufio.NewReader(control)
	line, err := in.ReadBytes('\n')
	if err != nil {
		return 0, err
	}
	var start startMessage
	if err := json.Unmarshal(line, &start); err != nil {
		return 0, err
	}
	// If the machine runs out of memory, the kernel should take from here first.
	os.WriteFile("/proc/self/oom_score_adj", []byte("500"), 0) //nolint:errcheck // only a hint
	if start.DropRoot {
		if err := errors.Join(syscall.Setgroups(nil), syscall.Setgid(sandboxID),
			syscall.Setuid(sandboxID)); err != nil {
			return 0, fmt.Errorf("give up root: %w", err)
		}
	}
	syscall.Umask(0o022)
	// Without a PID namespace, orphans would go to the host's init and escape killDescendants. A subreaper inherits
	// them.
	if err := errors.Join(disableDumping(), hideDiskLayout(), unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0),
		syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{})); err != nil {
		return 0, err
	}
	for _, b := range start.Bridges {
		if err := b.open(); err != nil {
			return 0, err
		}
	}
	pid, err := limitChild(start.Limits.Processes, func() (int, error) { return startChild(start) })
	if err != nil {
		return 0, err
	}

	exited, stop, workerLost := make(chan int, 1), make(chan struct{}, 1), make(chan struct{})
	go func() { exited <- reapUntil(pid) }()
	go func() {
		defer close(workerLost)
		for control.SetReadDeadline(time.Now().Add(SilenceLimit)) == nil {
			b, err := in.ReadByte()
			if err != nil {
				return
			}
			if b == stopByte {
				stop <- struct{}{}
			}
		}
	}()
	full := make(chan struct{})
	go func() { start.Limits.enforce(start.Writable); close(full) }()
	var graceOver <-chan time.Time
	for {
		select {
		case code := <-exited:
			return code, nil
		case <-workerLost:
			return 0, errors.New("the sandbox lost its worker")
		case <-stop:
			syscall.Kill(-pid, syscall.SIGTERM) //nolint:errcheck // it may have exited
			graceOver = time.After(stopGrace)
		case <-full:
			return 128 + int(syscall.SIGKILL), nil
		case <-graceOver:
			return 128 + int(syscall.SIGKILL), nil
		}
	}
}

func startChild(start startMessage) (int, error) {
	var argv, env []string
	for _, arg := range start.Argv {
		argv = append(argv, string(arg))
	}
	for _, entry := range start.Env {
		env = append(env, string(entry))
		if path, ok := strings.CutPrefix(string(entry), "PATH="); ok {
			os.Setenv("PATH", path) //nolint:errcheck // then the lookup fails
		}
	}
	if err := os.Chdir(string(start.Dir)); err != nil {
		return 0, err
	}
	program := "/proc/self/exe"
	if start.Builtin != "" {
		argv = []string{"assay", moduleArg, start.Builtin}
	} else {
		var err error
		if program, err = exec.LookPath(argv[0]); err != nil {
			return 0, fmt.Errorf("start the program in the sandbox: %w", err)
		}
	}
	pid, err := syscall.ForkExec(program, argv, &syscall.ProcAttr{
		Env: env, Files: []uintptr{0, 1, 2},
		Sys: &syscall.SysProcAttr{Setsid: true, Setctty: start.Terminal},
	})
	if err != nil {
		return 0, fmt.Errorf("start %s in the sandbox: %w", argv[0], err)
	}
	return pid, nil
}
