package suite

import "assay/plugins/lang"

// Role is [lang.Role].
type Role = lang.Role

// The values of [Role].
const (
	Source   = lang.Source
	Test     = lang.Test
	Expected = lang.Expected
	Runner   = lang.Runner
	Other    = lang.Other
)

// IsCode is [lang.IsCode].
func IsCode(name string) bool { return lang.IsCode(name) }

// RoleOf is [lang.UsualRole].
func RoleOf(name string) Role { return lang.UsualRole(name) }
