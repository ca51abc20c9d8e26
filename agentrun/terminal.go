package agentrun

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"assay/agentrun/sandbox"
	"assay/artifacts/cutlog"
	"assay/artifacts/result"
)

// timingStep is the least time between two lines of the timing file, so that a flood of output cannot make it huge.
const timingStep = 10 * time.Millisecond

// terminalLog writes the PTY's bytes as they came, and when they came.
type terminalLog struct {
	*cutlog.Writer
	files *timedFile
}

func newTerminalLog(dir string, limit int64) (*terminalLog, error) {
	log, err := os.Create(filepath.Join(dir, result.TerminalFile))
	if err != nil {
		return nil, err
	}
	timing, err := os.Create(filepath.Join(dir, result.TimingFile))
	if err != nil {
		return nil, errors.Join(err, log.Close())
	}
	f := &timedFile{log: log, timing: timing, marks: bufio.NewWriter(timing), start: time.Now(), last: -timingStep}
	fmt.Fprintf(f.marks, "assay-timing %d %dx%d\n", result.FormatVersion, sandbox.TerminalColumns, sandbox.TerminalRows)
	return &terminalLog{Writer: cutlog.New(f, limit), files: f}, nil
}

func (t *terminalLog) Close() error {
	return errors.Join(t.Writer.Close(), t.files.marks.Flush(), t.files.timing.Close(), t.files.log.Close())
}

// timedFile adds a line "milliseconds offset" to the timing file where a
// burst of output starts.
type timedFile struct {
	log, timing *os.File
	marks       *bufio.Writer
	start       time.Time
	last        time.Duration
	offset      int64
}

func (f *timedFile) Write(p []byte) (int, error) {
	if now := time.Since(f.start); now-f.last >= timingStep {
		f.last = now
		fmt.Fprintf(f.marks, "%d %d\n", now.Milliseconds(), f.offset)
	}
	f.offset += int64(len(p))
	return f.log.Write(p)
}
