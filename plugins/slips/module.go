package slips

import "assay/plugins/lang/languages"

// Module is [Make] for a sandbox.
var Module = languages.Call[Order, []Slip]{Name: "slips", Do: Make}
