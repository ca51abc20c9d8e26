// Package sdk holds the contracts between Assay and its plugins. It is a
// supported Go package: fields and constants are added, never removed or
// given a new meaning.
//
// A plugin is a directory with a [Manifest] in plugin.yaml and at most one
// module. A module is a program that reads one [Request] as JSON on stdin,
// writes one [Response] as JSON on stdout, and logs to stderr. It runs in a
// sandbox without a network, and every path that it is given is valid there.
package sdk

// Version is the version of plugin.yaml and of the module protocol.
const Version = 1

// MaxResponseBytes is the size of the largest answer that a module may write.
const MaxResponseBytes = 64 << 20

// Kind is a kind of plugin, and the name of the folder that holds that kind.
type Kind string

// The four kinds of plugin.
const (
	KindBenchmark Kind = "benchmarks"
	KindAgent     Kind = "agents"
	KindMetric    Kind = "evaluation"
	KindLSP       Kind = "lsp"
)

// Kinds lists every kind.
func Kinds() []Kind { return []Kind{KindBenchmark, KindAgent, KindMetric, KindLSP} }
