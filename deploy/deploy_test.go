// Package deploy_test checks the container files as far as that goes without an engine.
package deploy_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/deploy/toolchain"
	"assay/deploy/toolchain/tooltest"
)

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

type service struct {
	Command     []string
	Environment map[string]*string
	Ports       []struct {
		HostIP string `json:"host_ip"`
	}
	Volumes     []struct{ Type, Source string }
	Healthcheck struct{ Test []string }
	Build       struct{ Target string }
	CapDrop     []string `json:"cap_drop"`
	CapAdd      []string `json:"cap_add"`
	SecurityOpt []string `json:"security_opt"`
	Privileged  bool
}

// compose resolves compose.yaml as a user's copy of .env.example would have it.
func compose(t *testing.T, env string) ([]byte, error) {
	tool := tooltest.Get(t, toolchain.Spec{Name: "docker-compose", Conda: []string{"docker-compose=5.5.1"}})
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(dir, "compose"), os.DirFS("compose")))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "compose.yaml"), []byte(read(t, "compose.yaml")), 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(dir, ".env"), []byte(env), 0o644))
	cmd := exec.CommandContext(t.Context(), tool.Bin("docker-compose"), "config", "--format", "json")
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir}
	return cmd.CombinedOutput()
}

func TestComposeNeedsItsSecrets(t *testing.T) {
	output, err := compose(t, read(t, ".env.example"))
	require.Error(t, err)
	require.Contains(t, string(output), "set it in .env")
}

func TestComposeGrantsOnlyWhatIsNeeded(t *testing.T) {
	env := regexp.MustCompile(`(?m)^# (\w+=)`).ReplaceAllString(read(t, ".env.example"), "$1")
	output, err := compose(t, regexp.MustCompile(`(?m)=$`).ReplaceAllString(env, "=secret"))
	require.NoError(t, err, "%s", output)
	var project struct{ Services map[string]service }
	require.NoError(t, json.Unmarshal(output, &project), "%s", output)

	roles := []string{"api", "scheduler", "agent", "evaluator"}
	for _, name := range append(roles, "postgres", "minio", "ollama", "traces") {
		require.Contains(t, project.Services, name)
	}
	for name, s := range project.Services {
		require.NotEmpty(t, s.Healthcheck.Test, name)
		require.True(t, slices.Equal(s.CapDrop, []string{"ALL"}) && len(s.CapAdd) == 0 && !s.Privileged, name)
		require.Contains(t, s.SecurityOpt, "no-new-privileges:true", name)
		require.Equal(t, name == "api" || name == "agent" || name == "evaluator", len(s.SecurityOpt) > 1, name)
		require.Equal(t, name == "api" || name == "agent", s.Environment["OPENROUTER_API_KEY"] != nil, name)
		for _, port := range s.Ports {
			require.Equal(t, "127.0.0.1", port.HostIP, name)
		}
		for _, volume := range s.Volumes {
			if volume.Type == "bind" {
				_, err := os.Stat(volume.Source)
				require.NoError(t, err, name)
			}
		}
		if s.Build.Target != "" {
			require.Contains(t, read(t, "Dockerfile"), " AS "+s.Build.Target+"\n", name)
		}
		if slices.Contains(roles, name) {
			require.Equal(t, []string{"serve", "--role", name}, s.Command[:3])
			require.Contains(t, *s.Environment["ASSAY_DATABASE_URL"], ":secret@postgres/")
		}
	}
}

func TestDockerfile(t *testing.T) {
	linter := tooltest.Get(t, toolchain.Spec{
		Name: "dockerfile-utils", Conda: []string{"nodejs=24.16.0"}, NPM: []string{"dockerfile-utils@0.16.3"},
	})
	lint := func(text string) string {
		path := filepath.Join(t.TempDir(), "Dockerfile")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
		output, err := exec.CommandContext(t.Context(), linter.Bin("node"), linter.Bin("dockerfile-utils"), "lint",
			path).CombinedOutput()
		if err != nil {
			return err.Error() + ": " + string(output)
		}
		return strings.TrimSpace(string(output))
	}
	text := read(t, "Dockerfile")
	require.Empty(t, lint(text))
	require.Contains(t, lint(strings.Replace(text, "EXPOSE 3000", "EXPOSE http", 1)), "Invalid containerPort")

	// The versions that it repeats.
	require.Contains(t, text,
		"golang:"+regexp.MustCompile(`(?m)^go (\S+)`).FindStringSubmatch(read(t, "../go.mod"))[1]+"-")
	require.Contains(t, text, strings.Join(toolchain.MinIO.Conda, " "))
}
