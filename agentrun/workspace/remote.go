package workspace

import (
	"context"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"strings"
)

// Remote is where git fetches from.
type Remote struct {
	Address string
	// Token, if set, is the password for the server of TokenFor, an address.
	Token, TokenFor string
	// Foreign says that a repository named the address, and not the user. Git
	// then refuses local paths and helper programs.
	Foreign bool
}

// settings keep the token out of arguments, files and the user's credential store.
func (r Remote) settings() (args, env []string) {
	if r.Foreign {
		env = append(env, "GIT_PROTOCOL_FROM_USER=0")
	}
	if server, err := url.Parse(r.TokenFor); err == nil && r.Token != "" {
		helper := fmt.Sprintf("credential.%s://%s.helper=", server.Scheme, server.Host)
		user := "x-access-token"
		if server.User != nil {
			user = server.User.Username()
		}
		args = []string{
			"-c", helper, "-c", helper +
				`!answer() { printf 'username=%s\npassword=%s\n' "$ASSAY_GIT_USER" "$ASSAY_GIT_TOKEN"; }; answer`,
		}
		env = append(env, "ASSAY_GIT_USER="+user, "ASSAY_GIT_TOKEN="+r.Token)
	}
	return args, env
}

// Submodule is a commit of another repository, at a path in this one.
type Submodule struct {
	Path, Commit string
	Remote       Remote
}

// Submodules lists those of the commit that [Fetch] or [ReadClone] read into
// scratch. parent is where that commit lives.
func Submodules(ctx context.Context, parent Remote, scratch string) ([]Submodule, error) {
	git := repo{dir: filepath.Join(scratch, "git")}
	index, err := git.output(ctx, "ls-files", "--stage", "-z")
	if err != nil {
		return nil, err
	}
	// Without the file there is no address, which is reported for each submodule.
	config, _ := git.output(ctx, "config", "--blob", ":.gitmodules", "--list", "-z")
	settings, names := map[string]string{}, map[string]string{}
	for entry := range strings.SplitSeq(config, "\x00") {
		key, value, _ := strings.Cut(entry, "\n")
		if name, ok := strings.CutSuffix(key, ".path"); ok {
			names[value] = name
		}
		settings[key] = value
	}
	var all []Submodule
	for entry := range strings.SplitSeq(index, "\x00") {
		meta, name, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(meta); len(fields) == 3 && fields[0] == "160000" {
			address := settings[names[name]+".url"]
			if address == "" {
				return nil, fmt.Errorf(".gitmodules has no address for the submodule %s", name)
			}
			all = append(all, Submodule{name, fields[1], parent.resolve(address)})
		}
	}
	return all, nil
}

// resolve gives the remote of a submodule, whose address may be relative.
func (r Remote) resolve(address string) Remote {
	if !strings.HasPrefix(address, "./") && !strings.HasPrefix(address, "../") {
		r.Address, r.Foreign = address, true
		return r
	}
	if base, err := url.Parse(r.Address); err == nil && strings.Contains(r.Address, "://") {
		r.Address = base.JoinPath(address).String()
	} else if host, dir, scp := strings.Cut(r.Address, ":"); scp && !strings.Contains(host, "/") {
		r.Address = host + ":" + path.Join(dir, address)
	} else {
		r.Address = path.Join(r.Address, address)
	}
	return r
}
