package refactoringminer

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/java"
	"assay/plugins/lazy"
	"assay/plugins/sdk"
)

// The roles that the detector gives to a refactoring's methods in the baseline.
const (
	roleSource   = "source method declaration before extraction"
	roleOriginal = "original method declaration"
	roleInlined  = "inlined method declaration"
	roleCaller   = "target method declaration before inline"
)

// refactoringType says how the detector reports one type.
type refactoringType struct {
	// role is that of the task's method.
	role string
	// sentence matches a description, after the type's name.
	sentence *regexp.Regexp
}

func sentence(pattern string) *regexp.Regexp { return regexp.MustCompile("^" + pattern + "$") }

var (
	moved = sentence(`(?P<method>.+?) from class (?P<class>.+?) to (?P<toMethod>.+) from class (?P<toClass>.+)`)
	types = map[string]refactoringType{
		lang.ExtractMethod: {
			roleSource, sentence(`(?P<toMethod>.+?) extracted from (?P<method>.+?) in class (?P<class>.+)`),
		},
		lang.ExtractAndMoveMethod: {
			roleSource,
			sentence(`(?P<toMethod>.+?) extracted from (?P<method>.+?) in class (?P<class>.+) & moved to ` +
				`class (?P<toClass>.+)`),
		},
		lang.MoveMethod:          {roleOriginal, moved},
		lang.MoveAndRenameMethod: {roleOriginal, moved},
		lang.InlineMethod: {
			roleInlined, sentence(`(?P<method>.+?) inlined to (?P<caller>.+?) in class (?P<class>.+)`),
		},
		lang.MoveAndInlineMethod: {
			roleInlined,
			sentence(`(?P<method>.+?) moved from class (?P<class>.+?) to class (?P<toClass>.+?) & inlined ` +
				`to (?P<caller>.+)`),
		},
	}
)

// Described is what one of the detector's sentences says. Methods are in the
// detector's form, which the options accept.
type Described struct {
	Type string
	// Class and Method are what is extracted from, moved or inlined.
	Class, Method string
	// Caller is the method that it was inlined into, as that is afterwards.
	Caller string
	// ToClass is where it went, and ToMethod the extracted or moved method.
	ToClass, ToMethod string
}

// ReadDescription reads the detector's description of one of the six types.
func ReadDescription(text string) (Described, error) {
	text = strings.Join(strings.Fields(text), " ")
	for name, t := range types {
		rest, ok := strings.CutPrefix(text, name+" ")
		if m := t.sentence.FindStringSubmatch(rest); ok && m != nil {
			group := func(name string) string {
				if i := t.sentence.SubexpIndex(name); i > 0 {
					return m[i]
				}
				return ""
			}
			return Described{
				name, group("class"), group("method"), group("caller"), group("toClass"), group("toMethod"),
			}, nil
		}
	}
	return Described{}, fmt.Errorf("%.200q does not describe one of: %s", text, typeNames())
}

func typeNames() string { return strings.Join(slices.Sorted(maps.Keys(types)), ", ") }

type options struct {
	Type   string `json:"type"`
	Class  string `json:"class"`
	Method string `json:"method"`
	File   string `json:"file"`
	Line   int    `json:"line"`
	Caller string `json:"caller"`
}

func readOptions(given sdk.Options) (options, error) {
	var o options
	if err := given.Decode(&o); err != nil {
		return o, err
	}
	switch t, known := types[o.Type]; {
	case !known:
		return o, fmt.Errorf("option type is %q; valid: %s", o.Type, typeNames())
	case o.Method == "" || (o.Class == "" && o.File == ""):
		return o, errors.New("the option method is needed, with class or file")
	case o.File != "" && !filepath.IsLocal(o.File):
		return o, fmt.Errorf("option file: %q is outside the repository", o.File)
	case o.Caller != "" && t.role != roleInlined:
		return o, fmt.Errorf("the option caller is not for %s", o.Type)
	}
	return o, nil
}

// signature names a method.
type signature struct {
	name string
	// parameters are erased types. With bare set, they were not given.
	parameters []string
	bare       bool
}

// readSignature reads "read", "read(byte[], int)", or the detector's
// "public read(b byte[], off int) : int", where a parameter's name comes first.
func readSignature(text string) signature {
	head, rest, listed := strings.Cut(text, "(")
	s := signature{bare: !listed}
	if words := strings.Fields(head); len(words) > 0 {
		s.name = words[len(words)-1]
	}
	depth, start := 0, 0
	for i, c := range rest {
		switch {
		case c == '<' || c == '(':
			depth++
		case depth > 0 && (c == '>' || c == ')'):
			depth--
		case depth == 0 && (c == ',' || c == ')'):
			if p := strings.TrimSpace(rest[start:i]); p != "" {
				s.parameters = append(s.parameters, java.ErasedType(parameterName().ReplaceAllString(p, "$1")))
			}
			start = i + 1
			if c == ')' {
				return s
			}
		}
	}
	return s
}

var parameterName = lazy.Regexp(`^[\pL\pN_$]+\s+([\pL_$@])`)

func (s signature) names(m *java.Method) bool {
	return s.name == m.WrittenName() && (s.bare || slices.Equal(s.parameters, m.ParameterTypes()))
}
