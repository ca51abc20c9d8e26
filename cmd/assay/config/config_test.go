package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"
)

// inFolder makes a working directory with these files and the home "home", and leaves no other variable set.
func inFolder(t *testing.T, files map[string]string) {
	dir, tree := t.TempDir(), fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	require.NoError(t, os.CopyFS(dir, tree))
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); name != "TMPDIR" {
			t.Setenv(name, "")
		}
	}
	t.Chdir(dir)
	t.Setenv("ASSAY_HOME", filepath.Join(dir, "home"))
}

func TestLaterFilesChangeOnlyWhatTheyName(t *testing.T) {
	inFolder(t, map[string]string{
		"config.yaml":      "concurrency: 2\ndrain: 5m\n",
		"home/config.yaml": "\ufeffconcurrency: 3\r\nproviders:\r\n  openai: {silence: 9m}\r\n",
		"other.yaml":       "limits: {memory: none, patch: 1MiB}\n",
	})
	c, err := Load("")
	require.NoError(t, err)
	require.Equal(t, 3, c.Concurrency)
	require.Equal(t, Duration(5*time.Minute), c.Drain)
	require.Equal(t, Duration(9*time.Minute), c.Providers["openai"].Silence)
	require.Equal(t, "OPENAI_API_KEY", c.Providers["openai"].KeyEnv)

	c, err = Load("other.yaml")
	require.NoError(t, err)
	require.Equal(t, 1, c.Concurrency)
	require.Zero(t, c.Limits.Memory)
	require.Equal(t, Size(1<<20), c.Limits.Patch)

	_, err = Load("missing.yaml")
	require.ErrorIs(t, err, os.ErrNotExist)
}

func TestABadSettingIsRefusedWithItsFileAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"\nconcurency: 2":             `line 2: unknown key "concurency"; valid here: concurrency,`,
		"concurrency: 1.5":            `line 1: concurrency must be a whole number, not "1.5"`,
		"concurrency: 0":              "concurrency is 0; valid: 1 to",
		"drain: 30":                   `line 1: drain: "30" is not a time`,
		"limits:\n  patch: 1,5MiB":    `line 2: limits.patch: "1,5MiB" is not a size`,
		"sandbox: off":                `sandbox is "off"`,
		"version: 2\nnewKey: x":       "version is 2; this Assay reads 1",
		"retrieval: {profile: heavy}": `retrieval.profile is "heavy"; valid: light, study`,
		"providers: {p: {}}":          "providers.p needs baseUrl",
	} {
		t.Run(text, func(t *testing.T) {
			inFolder(t, map[string]string{"config.yaml": text})
			_, err := Load("")
			require.ErrorContains(t, err, "config.yaml: "+want)
		})
	}
}

func TestTheEnvironmentComesBeforeTheHomeAndTheWorkingDirectory(t *testing.T) {
	inFolder(t, map[string]string{
		".env":      "A=here\nB=here\nC=here\nD=here\n",
		"home/.env": "\ufeffexport B='the home'\r\nC=home\r\nD=\r\n",
	})
	t.Setenv("C", "process")
	c, err := Load("")
	require.NoError(t, err)
	require.Subset(t, c.Env, Env{"A": "here", "B": "the home", "C": "process", "D": "here"})
	require.Empty(t, os.Getenv("A"), "an installer would inherit it")
}

func TestAnErrorDoesNotQuoteAKey(t *testing.T) {
	for name, text := range map[string]string{
		".env":        "A=1\nOPENAI_API_KEY sk-secret\n",
		"config.yaml": "providers: {openai: {keyEnv: sk-secret}}",
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, map[string]string{name: text})
			_, err := Load("")
			require.ErrorContains(t, err, name+": ")
			require.NotContains(t, err.Error(), "secret")
		})
	}
}

func TestAnAgentMayNotNameAssaysOwnSecrets(t *testing.T) {
	c := Config{
		Providers: map[string]Provider{"p": {KeyEnv: "P_KEY"}},
		Env:       Env{"P_KEY": "k", "SAME_KEY": "k", "ASSAY_TOKEN": "t", "AWS_SECRET_ACCESS_KEY": "a", "OWN": "o"},
	}
	require.Equal(t, map[string]string{"AWS_SECRET_ACCESS_KEY": "a", "OWN": "o"}, c.Secrets())
	c.Env["ASSAY_S3_ENDPOINT"] = "http://127.0.0.1:9"
	require.Equal(t, map[string]string{"OWN": "o"}, c.Secrets())
}

func TestHalfAnObjectStoreIsRefused(t *testing.T) {
	for want, env := range map[string]Env{
		"also needs ASSAY_S3_ENDPOINT":   {"ASSAY_S3_ACCESS_KEY": "a", "ASSAY_S3_SECRET_KEY": "s"},
		"also needs ASSAY_S3_SECRET_KEY": {"ASSAY_S3_ENDPOINT": "http://127.0.0.1:9", "ASSAY_S3_ACCESS_KEY": "a"},
		"unknown variable ASSAY_S3_URL":  {"ASSAY_S3_URL": "http://127.0.0.1:9"},
	} {
		_, err := (&Config{Env: env}).ObjectStore()
		require.ErrorContains(t, err, want)
	}
}
