package rank

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/languages"
	"assay/rag/corpus"
)

// maxMentions is how many names, and how many paths, are taken from one text.
const maxMentions = 200

// Query is one search within a retrieval.
type Query struct {
	Kind string `json:"kind" doc:"prose, identifiers, paths or rewrite."`
	Text string `json:"text"`
}

// mention is a name or a path in the text, with the confidence that it refers to code.
type mention struct {
	text       string
	confidence float64
}

// Plan is what a text asks for. It depends on nothing but the text.
type Plan struct {
	Queries      []Query
	names, paths []mention
	// words has every word, for telling apart files of one name.
	words map[string]bool
}

func set(words string) map[string]bool {
	s := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		s[word] = true
	}
	return s
}

var (
	token = regexp.MustCompile(`[\pL\pN_]+(?:[./][\pL\pN_]+)*`)

	// kinds say that the word beside them is a name.
	kinds = set("function method class constant variable exception decorator attribute field property interface enum")
	// stopWords are common English, and the words of any refactoring task. Neither tells where to look.
	stopWords = set(`
		a an the and or but if then else so as at by for from in into of on out to up with within without across
		throughout is are be been was it its this that these those there their them they which where when while what
		all any each every both other another such same new old not no only also just can could should must will
		would do does don you we please have has refactor refactoring rename renamed move moved shift relocate
		extract inline introduce add remove change modify update updated adjust replace create make ensure sure use
		used uses using usage keep maintain include including reflect accordingly necessary relevant corresponding
		existing current currently specifically additionally following instead called named located found reference
		instance occurrence repository repo codebase code project file directory folder module package function
		method class call caller import name parameter argument statement return`)
)

func hasNoContent(word string) bool {
	words := corpus.Words(word)
	return len(words) == 0 || isStopWord(strings.ToLower(word)) || (len(words) == 1 && isStopWord(words[0]))
}

// isStopWord counts the extensions of source files as stop words too.
func isStopWord(word string) bool {
	return stopWords[word] || slices.ContainsFunc(languages.All, func(l lang.Language) bool {
		return l.Extension()[1:] == word
	})
}

// withoutExtension drops that of a source file, and no other.
func withoutExtension(word string) string {
	if l := languages.Of(word); l != nil {
		return strings.TrimSuffix(word, l.Extension())
	}
	return word
}

// NewPlan makes up to three queries of a text: its prose, its identifiers and its paths. Rewrites are added as they
// are.
func NewPlan(text string, rewrites []string) Plan {
	p := Plan{words: map[string]bool{}}
	var prose, identifiers, paths []string
	places := token.FindAllStringIndex(text, -1)
	at := func(i int) string {
		if i < 0 || i >= len(places) {
			return ""
		}
		return text[places[i][0]:places[i][1]]
	}
	for i, place := range places {
		word := at(i)
		for _, part := range corpus.Identifiers(word) {
			p.words[strings.ToLower(part)] = true
		}
		marked := len(places) == 1 || strings.HasPrefix(text[place[1]:], "(") ||
			(place[0] > 0 && strings.ContainsAny(text[place[0]-1:place[0]], "`'\""))
		switch module := withoutExtension(word); {
		case module != word || strings.Contains(word, "/"):
			paths = append(paths, module)
			addMention(&p.paths, strings.ReplaceAll(module, ".", "/")+word[len(module):], 1)
			if module == word && at(i+1) != "" {
				addMention(&p.paths, module+"/"+at(i+1), joinedWords) // "in core/cache utils"
			}
		case strings.Contains(word, "."):
			// A module, or a member of a module or class.
			identifiers = append(identifiers, word)
			parts := strings.Split(word, ".")
			addMention(&p.names, parts[len(parts)-1], 1)
			addMention(&p.paths, strings.Join(parts, "/"), 1)
			addMention(&p.paths, strings.Join(parts[:len(parts)-1], "/"), likely)
		case marked || strings.Contains(word, "_") || len(corpus.Words(word)) > 1:
			identifiers = append(identifiers, word)
			addMention(&p.names, word, 1)
			addMention(&p.paths, word, likely)
		case hasNoContent(word):
			continue
		default:
			confidence := anyWordAsName
			if kinds[strings.ToLower(at(i-1))] || kinds[strings.ToLower(at(i+1))] {
				confidence = likely
			}
			addMention(&p.names, word, confidence)
			addMention(&p.paths, strings.ToLower(word), anyWordAsPath)
			// People write "the duration string function" for duration_string.
			snake, camel := strings.ToLower(word), title(word)
			for next := i + 1; next < min(i+4, len(places)); next++ {
				snake, camel = snake+"_"+strings.ToLower(at(next)), camel+title(at(next))
				for _, name := range []string{snake, camel, strings.ToLower(word) + camel[len(title(word)):]} {
					p.names = append(p.names, mention{name, joinedWords})
				}
				p.paths = append(p.paths, mention{snake, joinedWords})
			}
		}
		prose = append(prose, word)
	}
	p.names, p.paths = dedupe(p.names), dedupe(p.paths)

	for _, q := range []Query{
		{"prose", cmp.Or(strings.Join(prose, " "), text)}, {"identifiers", strings.Join(identifiers, " ")},
		{"paths", strings.Join(paths, " ")},
	} {
		if q.Text != "" && (len(p.Queries) == 0 || q.Text != p.Queries[0].Text) {
			p.Queries = append(p.Queries, q)
		}
	}
	for _, text := range rewrites {
		p.Queries = append(p.Queries, Query{"rewrite", text})
	}
	return p
}

func title(word string) string {
	runes := []rune(word)
	return strings.ToUpper(string(runes[:1])) + string(runes[1:])
}

func addMention(list *[]mention, text string, confidence float64) {
	*list = append(*list, mention{text, confidence})
}

// dedupe keeps each mention once, in order of confidence.
func dedupe(list []mention) []mention {
	slices.SortStableFunc(list, func(a, b mention) int { return cmp.Compare(b.confidence, a.confidence) })
	seen := map[string]bool{}
	return slices.DeleteFunc(list, func(c mention) bool {
		again := seen[c.text]
		seen[c.text] = true
		return again
	})
}
