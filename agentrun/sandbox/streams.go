package sandbox

import (
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// The size of every agent's terminal.
const (
	TerminalColumns = 120
	TerminalRows    = 40
)

// streams joins a program's standard streams to the caller's.
type streams struct {
	// chown gives the ends to the sandbox's user, or it could not open /dev/stdout.
	chown bool
	// theirs are the program's ends, and ours the ends that we copy.
	theirs, ours []*os.File
	copies       sync.WaitGroup
	stopInput    func()
}

func (s *streams) attach(cmd *exec.Cmd, c Command) (err error) {
	if c.Terminal != nil {
		return s.attachTerminal(cmd, c.Terminal)
	}
	if c.Stdin != nil {
		r, w, err := os.Pipe()
		if err != nil {
			return err
		}
		cmd.Stdin = r
		s.copies.Go(func() {
			io.Copy(w, c.Stdin) //nolint:errcheck // a program need not read its input
			w.Close()
		})
		if err := s.track(r, w); err != nil {
			return err
		}
	}
	if cmd.Stdout, err = s.output(c.Stdout); err != nil {
		return err
	}
	cmd.Stderr, err = s.output(c.Stderr)
	return err
}

func (s *streams) track(theirs, ours *os.File) error {
	s.theirs, s.ours = append(s.theirs, theirs), append(s.ours, ours)
	if s.chown {
		return theirs.Chown(sandboxID, sandboxID)
	}
	return nil
}

func (s *streams) output(dst io.Writer) (io.Writer, error) {
	if dst == nil {
		return nil, nil
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s.drain(dst, r)
	return w, s.track(w, r)
}

// drain reads to the end even if dst fails, so that the program never blocks.
func (s *streams) drain(dst io.Writer, src *os.File) {
	s.copies.Go(func() {
		// A PTY's end is the error EIO.
		io.Copy(dst, src)        //nolint:errcheck // see above
		io.Copy(io.Discard, src) //nolint:errcheck // see above
	})
}

func (s *streams) attachTerminal(cmd *exec.Cmd, dst io.Writer) error {
	master, tty, err := pty.Open()
	if err != nil {
		return err
	}
	if err := s.track(tty, master); err != nil {
		return err
	}
	if err := pty.Setsize(master, &pty.Winsize{Cols: TerminalColumns, Rows: TerminalRows}); err != nil {
		return err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, tty, tty
	s.drain(dst, master)

	stop, stopped := make(chan struct{}), make(chan struct{})
	s.stopInput = func() { close(stop); <-stopped }
	go func() {
		defer close(stopped)
		for {
			select {
			case <-stop:
				return
			case <-time.After(200 * time.Millisecond):
				queueEOF(master, int(tty.Fd()))
			}
		}
	}()
	return nil
}

// queueEOF keeps one end-of-file waiting. Nobody types at this terminal, so a
// program that reads it to the end would wait until its time ran out.
func queueEOF(master *os.File, tty int) {
	modes, err := unix.IoctlGetTermios(tty, unix.TCGETS)
	if err != nil || modes.Lflag&unix.ICANON == 0 {
		return
	}
	if waiting, err := unix.Poll([]unix.PollFd{{Fd: int32(tty), Events: unix.POLLIN}}, 0); err == nil && waiting == 0 {
		master.Write([]byte{modes.Cc[unix.VEOF]}) //nolint:errcheck // the next tick tries again
	}
}

// finish waits until all that the program wrote has been copied.
func (s *streams) finish() {
	if s.stopInput != nil {
		s.stopInput()
	}
	for _, f := range s.theirs {
		f.Close()
	}
	s.copies.Wait()
	for _, f := range s.ours {
		f.Close()
	}
}
