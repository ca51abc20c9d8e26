package e2e

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"

	"assay/openapi/client"
)

// server is a running assay serve.
type server struct {
	*home
	url   string
	token string
	// link is the dashboard's, as printed.
	link string
	cmd  *exec.Cmd
	done chan struct{}

	mu  sync.Mutex
	log strings.Builder
}

func (h *home) serve(args ...string) *server {
	s := &server{
		home: h, cmd: h.command(append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...),
		done: make(chan struct{}),
	}
	stderr, err := s.cmd.StderrPipe()
	require.NoError(h.t, err)
	var stdout *os.File
	stdout, s.cmd.Stdout, err = os.Pipe()
	require.NoError(h.t, err)
	defer stdout.Close()
	require.NoError(h.t, errors.Join(s.cmd.Start(), s.cmd.Stdout.(*os.File).Close()))
	h.t.Cleanup(func() { s.signal(syscall.SIGINT) })

	ready := make(chan string, 1)
	go func() {
		defer close(s.done)
		for lines := bufio.NewScanner(stderr); lines.Scan(); {
			s.mu.Lock()
			s.log.WriteString(lines.Text() + "\n")
			s.mu.Unlock()
			var entry struct{ Msg, URL string }
			if json.Unmarshal(lines.Bytes(), &entry) == nil && entry.Msg == "ready" {
				ready <- entry.URL
			}
		}
		_ = s.cmd.Wait()
	}()
	select {
	case s.url = <-ready:
	case <-s.done:
		h.t.Fatalf("assay serve ended:\n%s", s.logs())
	}
	if s.url != "" {
		_, err := fmt.Fscanf(stdout, "Dashboard: %s", &s.link)
		require.NoError(h.t, err)
		s.token = strings.TrimSpace(h.ok("token"))
	}
	return s
}

// bearer adds a token to the requests that say nothing of one.
type bearer string

func (b bearer) RoundTrip(req *http.Request) (*http.Response, error) {
	if _, given := req.Header["Authorization"]; !given && b != "" {
		req = req.Clone(req.Context())
		req.Header.Set("Authorization", "Bearer "+string(b))
	}
	return http.DefaultTransport.RoundTrip(req)
}

// client sends the server's token.
func (s *server) client() *http.Client {
	return &http.Client{Timeout: waitLimit, Transport: bearer(s.token)}
}

// stranger is the server as someone without its token has it.
func (s *server) stranger() *server { return &server{home: s.home, url: s.url} }

func (s *server) logs() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.String()
}

func (s *server) awaitLog(text string) {
	s.t.Helper()
	require.Eventually(s.t, func() bool { return strings.Contains(s.logs(), text) }, waitLimit, 50*time.Millisecond,
		text)
}

// signal sends one that ends the server, and waits for that.
func (s *server) signal(signal syscall.Signal) {
	_ = s.cmd.Process.Signal(signal)
	<-s.done
}

func (s *server) request(method, path, body string, header ...string) (int, string) {
	s.t.Helper()
	req, err := http.NewRequest(method, s.url+path, strings.NewReader(body))
	require.NoError(s.t, err)
	for i := 0; i < len(header); i += 2 {
		req.Header.Set(header[i], header[i+1])
	}
	req.Host = req.Header.Get("Host")
	resp, err := s.client().Do(req)
	require.NoError(s.t, err)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	require.NoError(s.t, err)
	if resp.StatusCode >= http.StatusBadRequest {
		require.Equal(s.t, "application/problem+json", resp.Header.Get("Content-Type"))
	}
	return resp.StatusCode, string(text)
}

func (s *server) expect(status int, method, path, body string, header ...string) string {
	s.t.Helper()
	got, text := s.request(method, path, body, header...)
	require.Equal(s.t, status, got, text)
	return text
}

func (s *server) get(path string) string { return s.expect(http.StatusOK, "GET", path, "") }

// submit queues the command agent on the toy task.
func (s *server) submit(script string, repeats int, stages ...string) string {
	body := marshal(map[string]any{
		"benchmark": "toy", "agent": "command", "command": script, "repeats": repeats, "stages": stages,
	})
	return parse[client.Run](s.t, s.expect(http.StatusCreated, "POST", "/api/runs", body)).ID
}

func (s *server) trials(run string) []client.Trial {
	return parse[client.TrialPage](s.t, s.get("/api/runs/"+run+"/trials")).Items
}

// until follows a run's events until one has the text, or to their end if that is empty.
func (s *server) until(run, text string) {
	s.t.Helper()
	resp, err := s.client().Get(s.url + "/api/runs/" + run + "/events")
	require.NoError(s.t, err)
	defer resp.Body.Close()
	lines := bufio.NewScanner(resp.Body)
	for lines.Scan() {
		if text != "" && strings.Contains(lines.Text(), text) {
			return
		}
	}
	require.NoError(s.t, lines.Err())
	require.Empty(s.t, text, "the run ended first")
}

func (s *server) finish(run string) []client.Trial {
	s.until(run, "")
	return s.trials(run)
}

// awaitFile waits until an agent has made a file in its workspace.
func (h *home) awaitFile(name string) {
	require.Eventually(h.t, func() bool { return len(h.glob("work/*/agent-*/workspace/"+name)) > 0 }, waitLimit,
		20*time.Millisecond)
}
