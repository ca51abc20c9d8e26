package slips

import (
	"assay/plugins/lang/syntax"
	"assay/plugins/lazy"
)

var java = grammar{
	parser:    syntax.Java,
	functions: words("method_declaration constructor_declaration"), blocks: words("block constructor_body"),
	calls:       words("method_invocation object_creation_expression explicit_constructor_invocation"),
	assignments: words("assignment_expression"), imports: words("import_declaration"),
	exits:   words("return_statement throw_statement break_statement continue_statement"),
	effects: words("update_expression"), cases: words("switch_block_statement_group"),
	binaries: words("binary_expression assignment_expression"), negations: words("unary_expression"),
	numbers: words("decimal_integer_literal"), strings: words("string_literal"),
	decorators:   words("annotation marker_annotation"),
	declarations: map[string]string{"variable_declarator": "name", "enhanced_for_statement": "name"},
	inert:        words("assert_statement annotation_argument_list dimensions_expr"),
	inertText: lazy.Regexp(`^((\w+\.)?(requireNonNull|checkNotNull)\(|[\w ]+ serialVersionUID\b|` +
		`new (StringBu\w+|\w*(List|Map|Set|Deque))(<.*>)?\([^"]*\)$|(@Override\s+)?public int hashCode\()`),
	inertDecorator: lazy.Regexp(`^@([\w.]+\.)?(Override|Suppress\w+|Deprecated|SafeVarargs|FunctionalInterface|Beta|` +
		`\w*Null\w*|Nonnull|Can\w+|Check\w+|VisibleFor\w+|Gwt\w+|J2\w+|Documented|InlineMe|GuardedBy)\b`),
	typed: true,
}
