package archive

import (
	"bytes"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// shortestSecret keeps a placeholder such as "none" from garbling every log.
const shortestSecret = 8

var (
	credentials = regexp.MustCompile(`://([^/@\s]+)@`)
	// The roots under which hosts keep people's files.
	hostPath = regexp.MustCompile(`(?:^|[\s"'(=])(/(?:home|Users|root|mnt|media|srv|var|run|data|scratch|nfs|opt|` +
		`tmp|work)/[^\s"':;,()]*[^\s"':;,().])`)
	// What a sandbox sees is the same on every host.
	sandboxPath = regexp.MustCompile(`^/(workspace|opt/assay|assay|home/agent|usr)(/|$)`)
	// unmaskedKeys link rows to one another and to files, so masking them would break the archive.
	unmaskedKeys = []string{"id", "runId", "key", "taskKey", "pairKey", "artifactPrefix", "name", "sha256"}
)

// private is what must not leave the host. Each is overwritten with as many
// asterisks as it has bytes, so that offsets into a log stay right.
type private struct{ secrets, paths map[string]bool }

func newPrivate(secrets, paths []string) private {
	p := private{map[string]bool{}, map[string]bool{}}
	for _, secret := range secrets {
		p.addSecret(secret)
	}
	for _, dir := range paths {
		p.addPath(dir)
	}
	return p
}

func (p private) addSecret(secret string) {
	if len(secret) >= shortestSecret {
		quoted := strconv.Quote(secret)
		p.secrets[secret], p.secrets[quoted[1:len(quoted)-1]] = true, true
	}
}

// addPath skips a top-level folder such as /data: masking it would also garble the paths inside many projects.
func (p private) addPath(dir string) {
	dir = path.Clean(strings.TrimPrefix(dir, "file://"))
	if path.IsAbs(dir) && strings.Count(dir, "/") > 1 && !sandboxPath.MatchString(dir) {
		p.paths[dir] = true
	}
}

// collect finds the local sources and tools that a row names, and the credentials in its addresses. If ours is true,
// the row's messages were written by the platform, and are searched for host paths too.
func (p private) collect(row any, ours bool) {
	visit("", row, func(key string, value any) any {
		text, _ := value.(string)
		if key == "path" || key == "git" {
			p.addPath(text)
		} else if key == "message" && ours {
			for _, found := range hostPath.FindAllStringSubmatch(text, -1) {
				p.addPath(found[1])
			}
		}
		if key == "git" || strings.HasSuffix(strings.ToLower(key), "url") || (key == "message" && ours) {
			for _, found := range credentials.FindAllStringSubmatch(text, -1) {
				p.addSecret(found[1])
			}
		}
		return value
	})
}

// masks returns the mask for everything, and that for patches, where a changed
// path would keep a line from applying.
func (p private) masks() (all, secrets mask) {
	for secret := range p.secrets {
		secrets = append(secrets, []byte(secret))
	}
	all = slices.Clone(secrets)
	for dir := range maps.Keys(p.paths) {
		inside := false
		for above := path.Dir(dir); above != "/"; above = path.Dir(above) {
			inside = inside || p.paths[above]
		}
		if !inside {
			all = append(all, []byte(dir))
		}
	}
	return all, secrets
}

// mask is the texts to overwrite.
type mask [][]byte

// apply searches in and writes to out, so that the result is the same in any order.
func (m mask) apply(in, out []byte) {
	for _, text := range m {
		for at := 0; ; at++ {
			i := bytes.Index(in[at:], text)
			if i < 0 {
				break
			}
			at += i
			copy(out[at:], bytes.Repeat([]byte("*"), len(text)))
		}
	}
}

func (m mask) row(row object) {
	visit("", row, func(key string, value any) any {
		text, ok := value.(string)
		if !ok || len(m) == 0 || slices.Contains(unmaskedKeys, key) {
			return value
		}
		out := []byte(text)
		m.apply([]byte(text), out)
		return string(out)
	})
}

// copy holds back the end of each piece, which may be the start of a text.
func (m mask) copy(w io.Writer, r io.Reader) error {
	hold := 0
	for _, text := range m {
		hold = max(hold, len(text)-1)
	}
	in, out := make([]byte, hold+32<<10), make([]byte, hold+32<<10)
	for held := 0; ; {
		n, err := r.Read(in[held:])
		if err != nil && err != io.EOF {
			return err
		}
		end := held + copy(out[held:], in[held:held+n])
		m.apply(in[:end], out)
		held = min(hold, end)
		if err == io.EOF {
			held = 0
		}
		if _, writeErr := w.Write(out[:end-held]); writeErr != nil || err == io.EOF {
			return writeErr
		}
		copy(in, in[end-held:end])
		copy(out, out[end-held:end])
	}
}

// withhold empties whatever in a row may hold source code: free text, a metric's
// options, its outputs other than numbers and truth values, and any text of several lines.
func withhold(row object) {
	visit("", row, func(key string, value any) any {
		switch v := value.(type) {
		case string:
			if slices.Contains([]string{"message", "why", "prompt", "instruction", "command"}, key) ||
				strings.Contains(v, "\n") {
				return ""
			}
		case object:
			maps.DeleteFunc(v, func(_ string, field any) bool {
				switch field.(type) {
				case string, object, []any:
					return key == "options" || key == "outputs"
				}
				return false
			})
		}
		return value
	})
}
