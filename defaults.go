// Package assay embeds the default configuration, which lives at the top of
// the repository where people look for it.
package assay

import _ "embed"

// DefaultConfig is config.yaml.
//
//go:embed config.yaml
var DefaultConfig []byte
