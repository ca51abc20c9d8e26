package copies

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"assay/plugins/lazy"
)

//go:embed entry_points.py
var entryPointsModule []byte

var (
	entryPoint = lazy.Regexp(`(?m)^([\w.-]+) *= *([\w.]+):([\w.]+)`)
	// launcherCode is where the code starts in the script that an installer writes for an entry point.
	launcherCode = lazy.Regexp(`(?m)^(import|from) `)
)

// redirectEntryPoints has the commands and entry points of the project's own install
// follow the workspace's build files. A rename of their function would otherwise break them.
func (r *redirection) redirectEntryPoints(name string) {
	dir := path.Dir(name)
	if path.Base(name) != "entry_points.txt" || !has(r.fsys, dir+"/direct_url.json") {
		return
	}
	site, info := path.Dir(dir), path.Base(dir)
	distribution, _, _ := strings.Cut(info, "-")
	folder, ours := r.installedFrom(dir + "/direct_url.json")
	if m, declared := r.declared(pythonProject, normalized(distribution)); declared {
		folder, ours = m.dir, true
	}
	if !ours {
		return
	}
	files := map[string]string{}
	for file, k := range manifestKinds {
		if k == pythonProject {
			files[file] = string(read(r.files, path.Join(folder, file)))
		}
	}
	installed, _ := json.Marshal(map[string]any{"folder": folder, "files": files}) // plain strings
	r.write(dir+"/assay.json", installed, 0o644)
	r.write(path.Join(site, "assay_entry_points.py"), entryPointsModule, 0o644)
	r.runAtStart(site, fmt.Sprintf("import assay_entry_points; assay_entry_points.start(%+q)\n", info))

	for _, entry := range entryPoint().FindAllStringSubmatch(string(read(r.fsys, name)), -1) {
		for _, script := range []string{path.Join(site, "bin", entry[1]), path.Join(site, "../../../bin", entry[1])} {
			text := read(r.fsys, script)
			object, _, _ := strings.Cut(entry[3], ".")
			if at := launcherCode().FindIndex(text); at != nil &&
				bytes.Contains(text, []byte("from "+entry[2]+" import "+object+"\n")) {
				const launcher = "%simport assay_entry_points\nif __name__ == '__main__':\n" +
					"    assay_entry_points.run(%+q, %q, %q)\n"
				r.write(script, fmt.Appendf(nil, launcher, text[:at[0]], info, entry[1], entry[2]+":"+entry[3]), 0o755)
			}
		}
	}
}
