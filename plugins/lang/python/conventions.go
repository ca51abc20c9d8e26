package python

import "assay/plugins/lang"

var conventions = lang.Conventions{
	Fixtures: "conftest.py", SpecialPrefix: "__", Constructors: []string{"__init__", "__new__"},
	Fallback: "__getattr__", Self: "self", ImportsNameFiles: true,
}

// Conventions implements [lang.Conventional].
func (Language) Conventions() lang.Conventions { return conventions }
