package slips

import (
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/python/pyast"
	"assay/plugins/lang/syntax"
	"assay/plugins/lazy"
)

var python = grammar{
	parser: syntax.Python,
	parses: func(f *lang.File) bool {
		_, err := pyast.ParseText(f.Tree.Context(), f.Text)
		return err == nil
	},
	functions: words("function_definition"), blocks: words("block"), calls: words("call"),
	assignments: words("assignment augmented_assignment"),
	imports:     words("import_statement import_from_statement"),
	exits:       words("return_statement raise_statement break_statement continue_statement"),
	effects:     words("yield await"),
	cases:       words("except_clause case_clause"),
	binaries:    words("binary_operator boolean_operator comparison_operator augmented_assignment"),
	negations:   words("not_operator"),
	numbers:     words("integer"), strings: words("string"), decorators: words("decorator"), awaits: words("await"),
	optional:      words("default_parameter typed_default_parameter"),
	notPositional: words("keyword_argument list_splat dictionary_splat"),
	declarations:  map[string]string{"assignment": "left", "for_statement": "left", "for_in_clause": "left"},
	emptyBlock:    "pass",
	inert:         words("type assert_statement pass_statement future_import_statement"),
	inertText: lazy.Regexp(`^(if (not )?((\w+\.)?TYPE_CHECKING|__name__|sys\.version_info|PY\d)|@(\w+\.)?overload\b|` +
		`__\w+__ *[+:]?=|\w+(: [\w.]*TypeAlias =| = (\w+\.)?(Literal|Union|Optional|Callable|Annotated)\[)|` +
		`(\w+\.)?(TypeVar|ParamSpec|NewType|cast)\(|super\(.*\)\.__init__\(\)|return( None)?$)`),
	inertDecorator: lazy.Regexp(`^@(\w+\.)?(override|final|abstract\w+|staticmethod|(lru_)?cache|no_type_check)\b`),
	more:           morePython,
}

// takesDefault gives the place of the default among a function's arguments.
var takesDefault = map[string]int{"get": 1, "pop": 1, "next": 1, "getattr": 2}

func morePython(s *source, n *syntax.Node) []mistake {
	switch args := parts(n.Child("arguments")); {
	case s.optional[n.Kind] && s.isPublic(s.parents[s.parents[n]]):
		// All callers of a private function may give the argument.
		kept := parts(n)[len(parts(n))-2]
		return []mistake{{DroppedDefault, edit{kept.End, n.End, ""}}}
	case n.Kind == "slice" && len(n.Children) > 1 && n.Children[len(n.Children)-1].Kind == "identifier":
		return []mistake{{ChangedBoundary, edit{n.End, n.End, " - 1"}}}
	case n.Kind != "call" || len(args) == 0 || s.notPositional[args[len(args)-1].Kind]:
	case s.callee(n) == "range" && len(args) < 3:
		end := args[len(args)-1].End
		return []mistake{{ChangedBoundary, edit{end, end, " - 1"}}}
	case len(args) > 1 && takesDefault[lastName(s.callee(n))] == len(args)-1:
		// Where only its truth is asked for, None serves as well as any empty value.
		last := args[len(args)-1]
		if lastName(s.callee(n)) != "get" || !isZero(s.code(last)) {
			return []mistake{{DroppedDefault, edit{args[len(args)-2].End, last.End, ""}}}
		}
	}
	return nil
}

func (s *source) isPublic(function *syntax.Node) bool {
	name := s.code(function.Child("name"))
	return name != "" && s.function(function) == nil && (name[0] != '_' || strings.HasSuffix(name, "__"))
}
