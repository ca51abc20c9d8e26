package workspace_test

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/agentrun/workspace"
)

func TestACommitsParentItsPatchAndItsSubmodules(t *testing.T) {
	upstream, files, scratch := t.TempDir(), t.TempDir(), t.TempDir()
	other := "file://" + filepath.Join(t.TempDir(), "other")
	commit := strings.TrimSpace(sh(t, upstream, `git init -q; echo before > f
		git config -f .gitmodules submodule.a.path near; git config -f .gitmodules submodule.a.url ../sibling
		git config -f .gitmodules submodule.b.path other; git config -f .gitmodules submodule.b.url '`+other+`'
		git add .; for path in near other; do git update-index --add --cacheinfo 160000,$(printf %040d 1),$path; done
		git commit -qm one; echo after > f; git commit -qm two f; git rev-parse HEAD`))
	remote := workspace.Remote{Address: "file://" + upstream}
	require.NoError(t, workspace.Fetch(t.Context(), remote, commit+"^", files, scratch))
	require.Equal(t, "before\n", sh(t, files, "cat f"))
	patch, err := workspace.CommitPatch(t.Context(), commit, scratch)
	require.NoError(t, err)
	require.Contains(t, string(patch), "\n-before\n+after\n")

	for parent, sibling := range map[string]string{
		"https://git.test/team/shop": "https://git.test/team/sibling",
		"git@git.test:team/shop":     "git@git.test:team/sibling",
		"/repos/shop":                "/repos/sibling",
	} {
		found, err := workspace.Submodules(t.Context(), workspace.Remote{Address: parent}, scratch)
		require.NoError(t, err)
		require.Len(t, found, 2)
		require.Equal(t, workspace.Remote{Address: sibling}, found[0].Remote)
		require.Equal(t, workspace.Remote{Address: other, Foreign: true}, found[1].Remote)
	}

	remote.Foreign = true
	require.ErrorContains(t, workspace.Fetch(t.Context(), remote, commit, t.TempDir(), t.TempDir()), "not allowed",
		"a repository may not name a path of this machine")
}

func TestATokenGoesOnlyToItsOwnServer(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", "/dev/null")
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_ASKPASS", "")
	t.Setenv("no_proxy", "127.0.0.1")
	var password atomic.Value
	askForPassword := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, given, _ := r.BasicAuth()
		password.Store(given)
		w.Header().Set("WWW-Authenticate", "Basic")
		w.WriteHeader(http.StatusUnauthorized)
	})
	own, other := httptest.NewServer(askForPassword), httptest.NewServer(askForPassword)
	defer own.Close()
	defer other.Close()
	for address, want := range map[string]string{own.URL: "the-token", other.URL: ""} {
		remote := workspace.Remote{Address: address + "/shop", Token: "the-token", TokenFor: own.URL + "/shop"}
		err := workspace.Fetch(t.Context(), remote, "main", t.TempDir(), t.TempDir())
		require.Error(t, err)
		require.NotContains(t, err.Error(), "the-token")
		require.Equal(t, want, password.Swap("not asked"))
	}
}
