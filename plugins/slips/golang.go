package slips

import (
	"assay/plugins/lang"
	"assay/plugins/lang/syntax"
	"assay/plugins/lazy"
)

var golang = grammar{
	parser:    syntax.Go,
	parses:    func(f *lang.File) bool { return !f.Outline().Broken },
	functions: words("function_declaration method_declaration"), blocks: words("block"),
	calls: words("call_expression"), assignments: words("assignment_statement"), imports: words("import_declaration"),
	exits:    words("return_statement break_statement continue_statement"),
	effects:  words("inc_statement dec_statement send_statement defer_statement go_statement"),
	cases:    words("expression_case type_case default_case"),
	binaries: words("binary_expression assignment_statement"), negations: words("unary_expression"),
	numbers: words("int_literal"), strings: words("interpreted_string_literal"),
	notPositional: words("variadic_argument"),
	declarations:  map[string]string{"short_var_declaration": "left", "range_clause": "left", "var_spec": "name"},
	inert:         words("type_declaration array_type"),
	inertText:     lazy.Regexp(`^(make\(|_ = \w+$|var _ |\w+\.Grow\()`),
	typed:         true, refusesUnused: true,
}
