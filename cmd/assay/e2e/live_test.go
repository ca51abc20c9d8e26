package e2e

import (
	"bufio"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/openapi/client"
)

const waitForGo = "touch started; until [ -e go ]; do sleep 0.05; done; rm go"

// letGo ends the waitForGo of every agent that has reached it. The mark
// goes in the same step, so that no agent is told twice.
func (h *home) letGo() {
	for _, started := range h.glob("work/*/agent-*/workspace/started") {
		require.NoError(h.t, os.Rename(started, filepath.Join(filepath.Dir(started), "go")))
	}
}

// terminal reads the stream until the text has come, or to its end if that is empty.
func (s *server) terminal(trial, query, after, until string) (text, lastID string) {
	req, err := http.NewRequest(http.MethodGet, s.url+"/api/trials/"+trial+"/terminal"+query, nil)
	require.NoError(s.t, err)
	req.Header.Set("Last-Event-ID", after)
	resp, err := s.client().Do(req)
	require.NoError(s.t, err)
	defer resp.Body.Close()
	lines := bufio.NewScanner(resp.Body)
	lines.Buffer(nil, 1<<20)
	for lines.Scan() {
		if id, ok := strings.CutPrefix(lines.Text(), "id: "); ok {
			lastID = id
		} else if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
			chunk := parse[client.TerminalChunk](s.t, data)
			text += string(chunk.Data)
			if chunk.Ended || (until != "" && strings.Contains(text, until)) {
				return text, lastID
			}
		}
	}
	s.t.Fatalf("the stream broke off: %v", lines.Err())
	return "", ""
}

func TestATrialIsWatchedAcrossProcesses(t *testing.T) {
	h := newHome(t)
	api := h.serve("--role", "api")
	h.serve("--role", "scheduler,evaluator")
	h.serve("--role", "agent")
	h.write("secret", "not for viewers")
	run := api.submit(rename+`; ln -s "`+h.dir+`" out; mkfifo pipe; seq 60000; printf 'half\377'; `+waitForGo+
		"; rm pipe; echo rest", 1, quick)
	trial := api.trials(run)[0].ID
	path := "/api/trials/" + trial

	first, lastID := api.terminal(trial, "", "0", "half\xff")
	h.awaitFile("started")
	tail, _ := api.terminal(trial, "?tail=5", "0", "\xff")
	require.Equal(t, "half\xff", tail)
	require.Contains(t, api.get(path+"/artifacts/prompt.md"), "Rename _total")
	require.Equal(t, "1\r\n2",
		api.expect(http.StatusPartialContent, "GET", path+"/artifacts/terminal.log", "", "Range", "bytes=0-3"))

	look := func(live bool) {
		diff := parse[client.Diff](t, api.get(path+"/diff"))
		require.Equal(t, live, diff.Live)
		require.Contains(t, diff.Patch, "+def _sum_of")
		require.Contains(t, api.get(path+"/files?path=shop.py"), "def _sum_of")
		top := parse[client.File](t, api.get(path+"/files"))
		require.Equal(t, client.Entry{Name: "tests", Type: "folder"}, top.Entries[0])
		require.Equal(t, live, top.Live)
		require.Equal(t, "link", parse[client.File](t, api.get(path+"/files?path=out")).Type)
		for _, outside := range []string{"out/secret", "../secret", "absent"} {
			api.expect(http.StatusNotFound, "GET", path+"/files?path="+outside, "")
		}
	}
	look(true)
	require.Equal(t, "other", parse[client.File](t, api.get(path+"/files?path=pipe")).Type)

	h.letGo()
	rest, _ := api.terminal(trial, "", lastID, "")
	require.Equal(t, api.artifact(api.finish(run)[0], "terminal.log"), first+rest)
	whole, _ := api.terminal(trial, "", "0", "")
	require.Equal(t, first+rest, whole)
	look(false)
}
