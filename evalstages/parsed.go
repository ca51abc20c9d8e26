package evalstages

import (
	"strconv"

	"assay/agentrun/sandbox"
	"assay/plugins/sdk"
)

// parsed hands what one call of a module parsed to the verdict's later calls. Only
// compiled-in modules take part, since only their answers are shielded from the
// project's code. The evaluator never decodes it.
type parsed struct {
	dir   string
	files int
}

// show mounts the folder, read-only, if it has anything.
func (p *parsed) show(box *sandbox.Box, plugin sandbox.Plugin, req *sdk.Request) {
	if plugin.Builtin && p.files > 0 {
		req.ParsedDir = box.Mount(p.dir, "/assay/parsed")
	}
}

// keep does not fail, since what it cannot store is parsed again.
func (p *parsed) keep(plugin sandbox.Plugin, resp sdk.Response) {
	if plugin.Builtin && len(resp.Parsed) > 0 && keep(p.dir, strconv.Itoa(p.files), resp.Parsed) == nil {
		p.files++
	}
}
