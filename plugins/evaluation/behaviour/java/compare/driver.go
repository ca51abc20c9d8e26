package compare

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"assay/plugins/process"
)

const (
	requestTime    = 3 * time.Minute
	maxAnswerBytes = 128 << 20
	// needsManager is the driver's exit code in a JVM that allows no security manager.
	needsManager = 3
)

//go:embed driver
var driverFiles embed.FS

// classFolder is where the tool has the driver's classes. It is named by the hash of their sources.
func classFolder() string {
	hash := sha256.New()
	files, _ := driverFiles.ReadDir("driver") // they are embedded
	for _, file := range files {
		text, _ := driverFiles.ReadFile("driver/" + file.Name())
		hash.Write(text)
	}
	return fmt.Sprintf("classes/%.6x", hash.Sum(nil))
}

// row is a line of a message to the driver or from it. Its first field says what it is. The requests are:
//
//	open     the class path, names and targets  -> the entries, constants and sites
//	explore  entries, constants, earlier cases  -> new cases
//	run      cases                              -> what each did, on classes that are loaded anew
//	judge    the cases that agree               -> what they leave open
//	shrink   a case                             -> simpler ones
//	program  a case                             -> its Java
type row []string

var (
	escape   = strings.NewReplacer("%", "%p", "\t", "%t", "\n", "%n", "\r", "%r")
	unescape = strings.NewReplacer("%p", "%", "%t", "\t", "%n", "\n", "%r", "\r")
)

// at gives a field, or "" if the row is too short.
func (r row) at(i int) string {
	if i < len(r) {
		return r[i]
	}
	return ""
}

func named(rows []row, name string) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r[0] != name })
}

// machine starts JVMs.
type machine struct {
	jdk, driver, scratch string
	log                  io.Writer
	// allowManager is set once the JDK has shown that it needs to be told. Older ones refuse the option.
	allowManager bool
	folders      int
}

// command runs one of the JDK's programs in an empty folder, which is also its home and has its temporary files.
func (m *machine) command(ctx context.Context, program string, args ...string) (*exec.Cmd, error) {
	// The names have one length, since code may look at that.
	m.folders++
	dir := filepath.Join(m.scratch, fmt.Sprintf("%04d", m.folders))
	options := []string{
		"-XX:+IgnoreUnrecognizedVMOptions", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData",
		"-XX:-OmitStackTraceInFastThrow", "-XX:-ShowCodeDetailsInExceptionMessages", "-XX:+DisplayVMOutputToStderr",
		"-Xmx384m", "-Duser.home=" + dir, "-Djava.io.tmpdir=" + dir, "-Djava.awt.headless=true",
	}
	if program == "javac" {
		for i := range options {
			options[i] = "-J" + options[i]
		}
	}
	// The limit is on a file's size, in blocks of 512 bytes.
	cmd := exec.CommandContext(ctx, "sh", slices.Concat(
		[]string{"-c", `ulimit -c 0; ulimit -f 16384; exec "$@"`, "sh", filepath.Join(m.jdk, "bin", program)},
		options, args)...)
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd, os.Mkdir(dir, 0o755)
}

// driver is the JVM of one version. It is started when it is needed, and again after a case has ended it.
type driver struct {
	*machine
	// name says which version it is, in a message.
	name      string
	classPath []string
	opening   []row
	// opened is the answer to that.
	opened []row

	cmd    *exec.Cmd
	stop   context.CancelFunc
	in     io.Writer
	out    io.Reader
	errors *process.Tail
}

// errEnded marks a JVM that ended before it had answered.
var errEnded = errors.New("could not be run to the end")

func (d *driver) start(ctx context.Context) error {
	args := []string{
		"-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote", "-classpath",
		filepath.Join(d.driver, classFolder()) + ":" + filepath.Join(d.driver, "lib", "*"), "assay.driver.Main",
	}
	if d.allowManager {
		args = slices.Insert(args, 0, "-Djava.security.manager=allow")
	}
	life, stop := context.WithCancel(ctx)
	cmd, err := d.command(life, "java", args...)
	d.errors = &process.Tail{}
	cmd.Stderr = d.errors
	in, noInput := cmd.StdinPipe()
	out, noOutput := cmd.StdoutPipe()
	if err = cmp.Or(err, noInput, noOutput); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		stop()
		return err
	}
	d.cmd, d.stop, d.in, d.out = cmd, stop, in, out
	d.opened, err = d.exchange("open", d.opening)
	switch {
	case err == nil:
		return nil
	case d.allowManager && strings.Contains(d.errors.String(), "Security"):
		return errors.New("running needs a JDK from 8 to 23, since later ones cannot confine the code")
	case !d.allowManager && cmd.ProcessState.ExitCode() == needsManager:
		d.allowManager = true
		return d.start(ctx)
	}
	return fmt.Errorf("the %s code could not be loaded", d.name)
}

// ask gives the rows that came, also if the JVM then ended.
func (d *driver) ask(ctx context.Context, request string, rows []row) ([]row, error) {
	if d.cmd == nil {
		if err := d.start(ctx); err != nil {
			return nil, err
		}
	}
	return d.exchange(request, rows)
}

func (d *driver) exchange(request string, rows []row) (answer []row, err error) {
	defer time.AfterFunc(requestTime, d.stop).Stop()
	in := bufio.NewWriter(d.in)
	fmt.Fprintln(in, request)
	for _, r := range rows {
		r = slices.Clone(r)
		for i := range r {
			r[i] = escape.Replace(r[i])
		}
		fmt.Fprintln(in, strings.Join(r, "\t"))
	}
	fmt.Fprintln(in)
	in.Flush() //nolint:errcheck // then no answer comes either
	for out := bufio.NewReader(io.LimitReader(d.out, maxAnswerBytes)); ; {
		line, err := out.ReadString('\n')
		if err != nil {
			break
		} else if line == "\n" {
			return answer, nil
		}
		r := strings.Split(line[:len(line)-1], "\t")
		for i := range r {
			r[i] = unescape.Replace(r[i])
		}
		answer = append(answer, r)
	}
	d.close()
	if said := d.errors.String(); said != "" {
		fmt.Fprintf(d.log, "[assay: the JVM of the %s code ended at the request %s: %s]\n", d.name, request, said)
	}
	return answer, fmt.Errorf("the %s code %w", d.name, errEnded)
}

func (d *driver) close() {
	if d != nil && d.cmd != nil {
		d.stop()
		d.cmd.Wait() //nolint:errcheck // it was killed
		d.cmd = nil
	}
}
