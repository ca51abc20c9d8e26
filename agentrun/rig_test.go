package agentrun

import (
	"context"
	"encoding/json"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/agentrun/gateway"
	"assay/agentrun/gateway/scripted"
	"assay/agentrun/sandbox"
	"assay/agentrun/sandbox/sandboxtest"
	"assay/agentrun/setup"
	"assay/agentrun/workspace"
	"assay/artifacts/result"
	"assay/plugins/sdk"
)

func TestMain(m *testing.M) {
	sandbox.MaybeInit(func(string) (sdk.Module, bool) { return nil, false })
	syscall.Umask(0o022)
	m.Run()
}

// prelude gives a test's agent an HTTP client: send URL REQUEST-LINE BODY, and ask MESSAGES [TOOL].
const prelude = `
send() {
	local address=${1#http://}; address=${address%%/*}
	exec 3<>"/dev/tcp/${address/://}"
	# Bash's own printf writes line by line, and dies of SIGPIPE if the server refuses and hangs up before the last.
	env printf '%s HTTP/1.0\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s' \
		"$2" "$ASSAY_GATEWAY_KEY" "${#3}" "$3" >&3
	cat <&3
}
ask() {
	local tool='{"type":"function","function":{"name":"'${2:-sh}'","parameters":{"type":"object"}}}'
	send "$ASSAY_GATEWAY_URL" 'POST /v1/chat/completions' '{"model":"any","tools":['$tool'],"messages":['"$1"']}'
}
user() { echo '{"role":"user","content":"'"$1"'"}'; }
# result ANSWER TEXT gives the message that answers the first tool call in ANSWER.
result() {
	local id=$(grep -o '"tool_calls".*' <<< "$1" | grep -o '"id":"[^"]*"' | head -1)
	echo '{"role":"tool","tool_call_id":'${id#*:}',"content":"'"$2"'"}'
}
`

const (
	providerKey = "the-providers-key"
	secret      = "s3cret-value"
)

// rig runs a bash script as the agent, in a real sandbox, on a repository with the one file shop.py.
type rig struct {
	Spec
	t *testing.T
}

func newRig(t *testing.T, script string) *rig {
	return &rig{t: t, Spec: Spec{
		Plugin:  sandbox.Plugin{Name: "agents/script", Revision: "1", Dir: folderWith(t, nil)},
		Agent:   sdk.Agent{Command: []string{"bash", "-c", "${ASSAY_COMMAND}"}, Wires: []sdk.Wire{"chat"}},
		Command: prelude + script, Setup: setup.Default, SessionID: "session", TaskKey: "shop/rename",
		Prompt: "Rename total.", Snapshot: snapshotOf(t, map[string]string{"shop.py": "total = 1\n"}),
		Timeout: time.Hour, MaxTerminalBytes: 1 << 20, MaxPatchBytes: 1 << 20, OutDir: t.TempDir(),
	}}
}

func folderWith(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	require.NoError(t, os.Chmod(dir, 0o755))
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return dir
}

func snapshotOf(t *testing.T, files map[string]string) *workspace.Snapshot {
	dir := t.TempDir()
	require.NoError(t, workspace.Import(t.Context(), folderWith(t, files), dir))
	s, err := workspace.Open(t.Context(), dir)
	require.NoError(t, err)
	return s
}

func (r *rig) useModel(script func(scripted.Request) scripted.Answer) {
	provider := httptest.NewServer(&scripted.Model{Script: script})
	r.t.Cleanup(provider.Close)
	r.Gateway = &gateway.Options{
		Upstream: gateway.Upstream{Provider: "p", BaseURL: provider.URL + "/v1", Key: providerKey, Model: "pinned"},
		Timeouts: gateway.Timeouts{Backoff: time.Microsecond},
	}
}

func (r *rig) try(ctx context.Context) (Outcome, error) {
	out, cleanup, err := Run(ctx, sandboxtest.Runtime(r.t, sandbox.Bubblewrap), r.Spec)
	cleanup()
	return out, err
}

func (r *rig) run() Outcome {
	r.t.Helper()
	out, err := r.try(r.t.Context())
	require.NoError(r.t, err)
	return out
}

func (r *rig) artifact(name string) string {
	r.t.Helper()
	data, err := os.ReadFile(filepath.Join(r.OutDir, name))
	require.NoError(r.t, err)
	return string(data)
}

// printed is the terminal's text, without the warning that the sandbox's init adds under go test -cover.
func (r *rig) printed() string {
	text, _, _ := strings.Cut(r.artifact(result.TerminalFile), "warning: GOCOVERDIR")
	return strings.ReplaceAll(text, "\r\n", "\n")
}

// events returns the types in events.jsonl in order, and the data by type.
func (r *rig) events() (types []string, data map[string][]map[string]any) {
	data = map[string][]map[string]any{}
	for line := range strings.Lines(r.artifact(result.EventsFile)) {
		var e Event
		require.NoError(r.t, json.Unmarshal([]byte(line), &e))
		types, data[e.Type] = append(types, e.Type), append(data[e.Type], e.Data.(map[string]any))
	}
	return types, data
}
