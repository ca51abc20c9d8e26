package toolchain_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha1" //nolint:gosec // Maven's checksum
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assay/plugins/slow"

	"github.com/gofrs/flock"

	"assay/deploy/toolchain"
	"assay/deploy/toolchain/tooltest"
)

// privateRepository serves example:app:1, which needs example:lib:1, over TLS.
func privateRepository(t *testing.T) *httptest.Server {
	var jar bytes.Buffer
	if err := zip.NewWriter(&jar).Close(); err != nil {
		t.Fatal(err)
	}
	const pom = "<project><modelVersion>4.0.0</modelVersion><groupId>example</groupId>" +
		"<artifactId>%s</artifactId><version>1</version>%s</project>"
	files := map[string]string{
		"/example/app/1/app-1.pom": fmt.Sprintf(pom, "app",
			"<dependencies><dependency><groupId>example</groupId><artifactId>lib</artifactId>"+
				"<version>1</version></dependency></dependencies>"),
		"/example/lib/1/lib-1.pom": fmt.Sprintf(pom, "lib", ""),
		"/example/app/1/app-1.jar": jar.String(),
		"/example/lib/1/lib-1.jar": jar.String(),
	}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		path, sum := strings.CutSuffix(r.URL.Path, ".sha1")
		switch content, ok := files[path]; {
		case !ok:
			http.NotFound(w, r)
		case sum:
			fmt.Fprintf(w, "%x", sha1.Sum([]byte(content))) //nolint:gosec // as above
		default:
			fmt.Fprint(w, content)
		}
	}))
	t.Cleanup(server.Close)
	return server
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestMavenUsesTheUsersSettingsAndAuthorities(t *testing.T) {
	slow.Test(t)
	maven := tooltest.Get(t, toolchain.Maven)
	// This leaves Maven's own plugin in the shared store, so that the test needs no other server.
	tooltest.Get(t, toolchain.Spec{Name: "hamcrest", Maven: []string{"org.hamcrest:hamcrest-core:1.3"}})
	plugins := filepath.Join(tooltest.Store().Dir, ".cache", "maven", "repository")
	store := toolchain.Store{Dir: filepath.Join(t.TempDir(), "my tools")}
	// Another package's test may be installing, and Maven's partial files come and go.
	installs := flock.New(filepath.Join(tooltest.Store().Dir, ".lock"))
	if err := errors.Join(installs.Lock(), os.CopyFS(filepath.Join(store.Dir, ".cache", "maven", "repository"),
		os.DirFS(plugins)), installs.Close()); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(maven.Dir, filepath.Join(store.Dir, filepath.Base(maven.Dir))); err != nil {
		t.Fatal(err)
	}

	server, home := privateRepository(t), t.TempDir()
	write(t, filepath.Join(home, ".m2", "settings.xml"),
		"<settings><mirrors><mirror><id>central</id><mirrorOf>*</mirrorOf><url>"+server.URL+
			"</url></mirror></mirrors></settings>")
	t.Setenv("HOME", home)
	// Otherwise Maven asks again for what it had from a repository of another name.
	t.Setenv("MAVEN_ARGS", "-Daether.enhancedLocalRepository.trackingFilename=_none")
	spec := toolchain.Spec{Name: "app", Maven: []string{"example:app:1"}}
	if _, err := store.Ensure(t.Context(), spec, func(string) {}); err == nil ||
		!strings.Contains(err.Error(), "PKIX") {
		t.Fatalf("with an unknown authority: %v", err)
	}

	bundle := filepath.Join(home, "ca.pem")
	write(t, bundle, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	t.Setenv("SSL_CERT_FILE", bundle)
	tool, err := store.Ensure(t.Context(), spec, func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	for _, jar := range []string{"example.app-1.jar", "example.lib-1.jar"} {
		if _, err := os.Stat(filepath.Join(tool.Dir, "lib", jar)); err != nil {
			t.Error(err)
		}
	}
}

func TestJavaTrustRefusesABadBundle(t *testing.T) {
	t.Setenv("SSL_CERT_FILE", filepath.Join(t.TempDir(), "missing.pem"))
	if _, err := toolchain.JavaTrust(t.TempDir()); err == nil || !strings.Contains(err.Error(), "SSL_CERT_FILE") {
		t.Errorf("error = %v", err)
	}
}
