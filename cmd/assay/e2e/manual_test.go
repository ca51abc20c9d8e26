package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/agentrun/gateway/scripted"
	"assay/openapi/client"
)

var (
	shellBlock = regexp.MustCompile("(?ms)^```sh\n(.*?)^```")
	comment    = regexp.MustCompile(`\s+# .*`)
	ourCommand = regexp.MustCompile(`^(bin/)?assay `)
	// Of these only the flags are checked: they need public addresses, or never end.
	flagsOnly = regexp.MustCompile(`refactorbench|swe-refactor|assay serve`)
	// These are other programs, or have tests of their own.
	elsewhere = regexp.MustCompile(
		`^(make|go|docker|aws|pip|npm|cd|cp|tar|mkdir|pg_\w+) |backup/|assay-home\.tar|^[A-Z_]+=`)
	link = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
)

func manualPages(t *testing.T, root string) map[string]string {
	pages := map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		names, err := filepath.Glob(filepath.Join(root, pattern))
		require.NoError(t, err)
		for _, name := range names {
			text, err := os.ReadFile(name)
			require.NoError(t, err)
			pages[name] = string(text)
		}
	}
	return pages
}

func TestTheManualsCommandsRun(t *testing.T) {
	h := newHome(t)
	provider := http.NewServeMux()
	provider.Handle("/", &scripted.Model{
		Script: func(scripted.Request) scripted.Answer { return scripted.Answer{Text: "Nothing to do."} },
	})
	provider.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"data":[{"id":"qwen3-coder"}]}`)
	})
	model := httptest.NewServer(provider)
	defer model.Close()
	h.write("config.yaml", "providers: {ollama: {baseUrl: "+model.URL+"/v1, dialect: ''}, openrouter: {baseUrl: "+
		model.URL+"/v1, keyEnv: ''}}")
	s := h.serve()
	campaign := parse[client.Campaign](t, h.ok(h.campaign("agents: [noop, oracle]")...))
	a, b := campaign.Runs[0].ID, campaign.Runs[1].ID
	exported := regexp.MustCompile(`sha256:[0-9a-f]{64}`).FindString(h.ok("export", b, "--zip", "first.zip"))
	filled := strings.NewReplacer(
		"bin/assay", "assay", "http://127.0.0.1:3000", s.url, "RUN_A", a, "RUN_B", b, "RUN", b, "CAMPAIGN", campaign.ID,
		"TRIAL", s.trials(b)[0].ID, "sha256:...", exported,
	)

	ran := 0
	for name, page := range manualPages(t, checkout) {
		for _, block := range shellBlock.FindAllStringSubmatch(page, -1) {
			script := `PATH="$1:$PATH"`
			for line := range strings.Lines(strings.ReplaceAll(block[1], "\\\n", "")) {
				switch line = comment.ReplaceAllString(strings.TrimSpace(line), ""); {
				case elsewhere.MatchString(line):
					continue
				case flagsOnly.MatchString(line) && ourCommand.MatchString(line):
					line += " --help"
				case strings.Contains(line, "assay run ") && !strings.Contains(line, "--task"):
					line += " --task toolz/rename-get-factory --stages workspace_changed" // to be quick
				}
				script += "\n" + filled.Replace(line)
				ran++
			}
			cmd := exec.Command("sh", "-exc", script, "sh", filepath.Dir(binary))
			cmd.Dir, cmd.Env = h.cwd, h.env
			out, err := cmd.CombinedOutput()
			require.NoError(t, err, "%s:\n%s", name, out[max(0, len(out)-3000):])
		}
	}
	require.Greater(t, ran, 20)
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) { assertLinksLeadSomewhere(t, checkout) }

func assertLinksLeadSomewhere(t *testing.T, root string) {
	pages := manualPages(t, root)
	require.NotEmpty(t, pages)
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	for name, page := range pages {
		for _, m := range link.FindAllStringSubmatch(regexp.MustCompile("(?ms)^```.*?^```|`[^`\n]*`").
			ReplaceAllString(page, ""), -1) {
			target := name
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(name), m[1])
			}
			_, err := os.Stat(target)
			assert.NoError(t, err, name)
			anchors := []string{""}
			for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(pages[target], -1) {
				anchors = append(anchors,
					strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
			}
			assert.True(t, slices.Contains(anchors, m[2]), "%s links to %s#%s", name, m[1], m[2])
		}
	}
}

func TestTheAcceptanceMatrixSaysWhichModelItUsed(t *testing.T) {
	h := newHome(t)
	cmd := exec.Command("go", "run", "assay/cmd/assay/acceptance", "-assay", binary, "-benchmarks",
		"pyrefactor-live", "-setups", "s3")
	cmd.Env = h.env
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Contains(t, string(out), "copilot on the SCRIPTED model")
	require.Regexp(t, `pyrefactor-live +s3 +verified +conformant +\d+ s +\d+ s +behaviour: Every changed line`,
		string(out))
}
