package sandbox

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
)

// failure is a bubblewrap that did not start a sandbox.
type failure struct {
	*bubblewrap
	err error
}

// deniedPattern are bubblewrap's words when the kernel denies it a namespace, or the rights in one.
var deniedPattern = regexp.MustCompile(`(?m)^bwrap: .*(namespace|Operation not permitted|Permission denied)`)

func (f failure) denied() bool { return deniedPattern.MatchString(f.err.Error()) }

// host is the machine whose settings explain why namespaces are denied. Tests replace its files.
type host struct {
	files fs.FS
	root  bool
}

func (h host) sysctl(name string) string {
	value, _ := fs.ReadFile(h.files, "proc/sys/"+strings.ReplaceAll(name, ".", "/")) // most kernels lack some
	return strings.TrimSpace(string(value))
}

func (h host) inContainer() bool {
	marks := []string{".dockerenv", "run/.containerenv", "run/systemd/container", "run/secrets/kubernetes.io"}
	return slices.ContainsFunc(marks, func(name string) bool {
		_, err := fs.Stat(h.files, name)
		return err == nil
	})
}

func explain(h host, failures []failure) *StartError {
	var output []string
	for _, f := range failures {
		output = append(output, fmt.Sprintf("%s bubblewrap: %v", f.origin(), f.err))
	}
	var causes, remedies []string
	if i := slices.IndexFunc(failures, failure.denied); i >= 0 {
		causes, remedies = h.diagnose(failures[i])
	}
	cause := "the sandbox does not start"
	if len(causes) > 0 {
		cause += ", because " + strings.Join(causes, ", and ")
	}
	remedies = append(remedies, `To run trusted agents without a sandbox, set "sandbox: none" in config.yaml.`)
	return &StartError{fmt.Sprintf("%s (%s)", cause, strings.Join(output, "; ")), strings.Join(remedies, "\n\n")}
}

// diagnose lists every cause, so that the user need change their settings only once.
func (h host) diagnose(f failure) (causes, remedies []string) {
	add := func(cause, remedy string) { causes, remedies = append(causes, cause), append(remedies, remedy) }
	allow := func(name, value string) string {
		return fmt.Sprintf("Allow them, for all users of this machine:\n\n"+
			"echo '%s = %s' | sudo tee -a /etc/sysctl.d/60-assay.conf\nsudo sysctl --system", name, value)
	}
	if h.inContainer() {
		add("this is a container, whose defaults forbid namespaces and mounts",
			"Start the container as an ordinary user, with these options. For Podman, the last is unmask=ALL.\n\n"+
				"--security-opt seccomp=unconfined --security-opt apparmor=unconfined "+
				"--security-opt systempaths=unconfined")
	}
	// As root, bubblewrap creates no user namespace, so these settings do not matter.
	if !h.root {
		if name := "user.max_user_namespaces"; h.sysctl(name) == "0" {
			add("user namespaces are off: "+name+" is 0", allow(name, "16384"))
		}
		if name := "kernel.unprivileged_userns_clone"; h.sysctl(name) == "0" {
			add("only root may make user namespaces: "+name+" is 0", allow(name, "1"))
		}
		if name := "kernel.apparmor_restrict_unprivileged_userns"; h.sysctl(name) == "1" {
			add("AppArmor allows user namespaces only to programs with a profile: "+name+" is 1", allowInAppArmor(f))
		}
	}
	if len(causes) == 0 {
		add("the kernel denies it namespaces or mounts",
			"Look for a container or sandbox around Assay, for RestrictNamespaces in its systemd unit, "+
				"for a low user.max_*_namespaces in sysctl, and for a denial in the kernel's log.")
	} else if h.inContainer() && len(causes) > 1 {
		remedies = append(remedies, "Those commands are for the container's host.")
	}
	return causes, remedies
}

func allowInAppArmor(f failure) string {
	// Each home has a copy of its own, and profiles of one name replace each other.
	name := fmt.Sprintf("assay-bwrap-%.4x", sha256.Sum256([]byte(f.path)))
	text := fmt.Sprintf(`Give bubblewrap a profile:

sudo tee /etc/apparmor.d/%[1]s >/dev/null <<'END'
abi <abi/4.0>,
profile %[1]s "%[2]s" flags=(unconfined) {
  userns,
}
END
sudo apparmor_parser --replace /etc/apparmor.d/%[1]s`, name, appArmorLiteral(f.path))
	if !f.system {
		text += "\n\nWhoever can write to that path gets the same right. " +
			"To avoid that, install the system's package bubblewrap, and ask again for its profile."
	}
	return text
}

// appArmorLiteral writes a path so that AppArmor takes none of it for a pattern, a variable or a quote.
func appArmorLiteral(path string) string {
	var out strings.Builder
	for _, b := range []byte(path) {
		if b < ' ' || b > '~' || strings.IndexByte(`"\*?[]{}^,`, b) >= 0 {
			fmt.Fprintf(&out, `\%03o`, b)
		} else {
			out.WriteByte(b)
		}
	}
	return out.String()
}
