package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"assay/deploy/toolchain"
)

var (
	proxyVariables = []string{"http_proxy", "https_proxy", "no_proxy", "all_proxy"}
	// certificateVariables each name a file of certificate authorities.
	certificateVariables = []string{
		"SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "NODE_EXTRA_CA_CERTS", "PIP_CERT", "REQUESTS_CA_BUNDLE",
	}
)

// GoOnline gives the box the host's network, as the user's own programs have
// it: with the names, the proxy and the certificate authorities that getenv
// tells of. It is for provisioning only.
func (b *Box) GoOnline(getenv func(string) string) error {
	b.online = true
	dir := filepath.Join(b.dir, "network")
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	seen := b.Mount(dir, "/assay/network")
	var err error
	show := func(name, content, target string) string {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
		return b.Mount(filepath.Join(dir, name), target)
	}
	resolver, _ := os.ReadFile("/etc/resolv.conf") // a host need have neither
	hosts, _ := os.ReadFile("/etc/hosts")
	show("resolv.conf", string(resolver), "/etc/resolv.conf")
	show("hosts", etcFiles["hosts"]+string(hosts), "/etc/hosts")
	show("nsswitch.conf", strings.Replace(etcFiles["nsswitch.conf"], "hosts: files", "hosts: files dns", 1),
		"/etc/nsswitch.conf")
	for _, name := range certificateVariables {
		if content, readErr := os.ReadFile(getenv(name)); readErr == nil {
			b.env[name] = show(name, string(content), "/assay/network/"+name)
		}
	}
	for _, name := range proxyVariables {
		for _, value := range []string{getenv(strings.ToUpper(name)), getenv(name)} {
			if value != "" {
				b.env[name], b.env[strings.ToUpper(name)] = value, value
			}
		}
	}

	// A JVM reads none of those.
	flags, trustErr := toolchain.JavaTrust(dir)
	options := strings.ReplaceAll(strings.Join(flags, " "), dir, seen)
	b.env["JAVA_TOOL_OPTIONS"] = strings.TrimSpace(options + javaProxy(b.env))
	return errors.Join(err, trustErr)
}

// javaProxy leaves out a proxy's password, since a JVM prints its options.
func javaProxy(env map[string]string) (flags string) {
	for _, scheme := range []string{"http", "https"} {
		address := env[scheme+"_proxy"]
		if !strings.Contains(address, "://") {
			address = "http://" + address
		}
		if proxy, err := url.Parse(address); err == nil && proxy.Hostname() != "" {
			flags += fmt.Sprintf(" -D%s.proxyHost=%s", scheme, proxy.Hostname())
			if proxy.Port() != "" {
				flags += fmt.Sprintf(" -D%s.proxyPort=%s", scheme, proxy.Port())
			}
		}
	}
	if flags == "" {
		return ""
	}
	direct := []string{"localhost", "127.*"}
	for _, host := range strings.FieldsFunc(env["no_proxy"], func(r rune) bool { return r == ',' || r == ' ' }) {
		host = strings.TrimPrefix(strings.TrimPrefix(host, "*."), ".")
		direct = append(direct, host, "*."+host)
	}
	// Maven ignores the JVM's proxy unless it is told otherwise.
	return flags + " -Dhttp.nonProxyHosts=" + strings.Join(direct, "|") +
		" -Daether.connector.http.useSystemProperties=true"
}

// LendUserFiles copies files and folders from the user's home into the box's,
// if they exist.
func (b *Box) LendUserFiles(home string, names []string) error {
	files := os.DirFS(home)
	for _, name := range names {
		err := fs.WalkDir(files, name, func(path string, d fs.DirEntry, err error) error {
			if err != nil || d.IsDir() {
				return err
			}
			content, err := fs.ReadFile(files, path)
			target := filepath.Join(b.hostHome(), path)
			return errors.Join(err, os.MkdirAll(filepath.Dir(target), 0o755), os.WriteFile(target, content, 0o600))
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("read ~/%s: %w", name, err)
		}
	}
	return b.runtime.chownToSandbox(b.hostHome())
}
