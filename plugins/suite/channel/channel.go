// Package channel carries a driver's results out of a process that also runs
// the code under test.
//
// It is a socket: what was sent cannot be taken back, and unlike a pipe it
// cannot be opened again through /proc to be drained. Each line starts with its
// HMAC-SHA256 in hex and a space, so code that finds the descriptor cannot add one.
package channel

import (
	"bufio"
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"os/exec"
	"syscall"
)

const maxLineBytes = 16 << 20

// Channel serves one process.
type Channel struct {
	// Key signs the lines. The driver gets it on stdin, which leaves no trace.
	Key string
	// Lines gives what was signed. It is closed after [Channel.End], and must be read until then.
	Lines <-chan []byte

	ours, theirs *os.File
}

// Open gives a command that is yet to start the channel as descriptor 3.
func Open(cmd *exec.Cmd) (*Channel, error) {
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("socketpair", err)
	}
	lines := make(chan []byte)
	c := &Channel{
		Key: rand.Text(), Lines: lines, ours: os.NewFile(uintptr(pair[0]), "report"),
		theirs: os.NewFile(uintptr(pair[1]), "report"),
	}
	cmd.ExtraFiles = []*os.File{c.theirs}
	go func() {
		defer close(lines)
		defer c.ours.Close()
		c.receive(lines)
	}()
	return c, nil
}

// End refuses any more, even from a process that the command left behind. What
// was sent before still arrives.
func (c *Channel) End() {
	syscall.Shutdown(int(c.theirs.Fd()), syscall.SHUT_WR) //nolint:errcheck // it is an open socket
	c.theirs.Close()
}

func (c *Channel) receive(lines chan<- []byte) {
	for {
		scanner := bufio.NewScanner(c.ours)
		scanner.Buffer(nil, maxLineBytes)
		for scanner.Scan() {
			signature, line, _ := bytes.Cut(scanner.Bytes(), []byte(" "))
			mac := hmac.New(sha256.New, []byte(c.Key))
			mac.Write(line)
			if hmac.Equal(signature, hex.AppendEncode(nil, mac.Sum(nil))) {
				lines <- bytes.Clone(line)
			}
		}
		if !errors.Is(scanner.Err(), bufio.ErrTooLong) {
			return
		}
	}
}
