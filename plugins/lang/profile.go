package lang

import (
	"hash/maphash"
	"path"
	"slices"
	"strings"
)

// Profile is what matching knows of a file, a class or a function.
type Profile struct {
	*Symbol
	// Inner are the classes and functions directly inside.
	Inner []*Profile
	// Namespace, for a file, names the scope of what it defines. Within one, nothing counts as moved.
	Namespace string
	// Accessor tells apart the parts of one property, which never become each other.
	Accessor string
	// Signature tells apart overloads, which may.
	Signature string
	// Body is equal for bodies that are the same code.
	Body uint64
	// Code includes that of Inner. It is called at most once.
	Code func() Bag
	// Parameters are the names of a function's, and Calls those that its own code calls.
	Parameters, Calls []string
	// Fields has, for each field that a class's methods set, a number that is equal for the same values.
	Fields map[string]uint64

	outer *Profile
	bag   Bag
}

func (p *Profile) code() Bag {
	if p.bag == nil {
		p.bag = p.Code()
	}
	return p.bag
}

// profileOf returns nil for a nil file.
func profileOf(f *File) (*Profile, error) {
	if f == nil {
		return nil, nil
	}
	if l, knowsMore := f.Language.(Profiler); knowsMore {
		return l.Profile(f)
	}
	if f.Err != nil {
		return nil, f.Err
	}
	p := tokenProfile(f.Symbols()[0])
	p.Namespace = path.Dir(f.Path)
	return p, nil
}

var seed = maphash.MakeSeed()

// tokenProfile cannot tell local variables and keywords from other names, so it counts them all.
func tokenProfile(s *Symbol) *Profile {
	p := &Profile{Symbol: s}
	parameters, body := split(s)
	if s.Kind == Function {
		p.Signature = s.Owner + spell(parameters)
	}
	for _, t := range parameters {
		if t.Kind == Word {
			p.Parameters = append(p.Parameters, t.Text)
		}
	}
	for i, t := range body[:max(0, len(body)-1)] {
		if t.Kind == Word && body[i+1].Text == "(" {
			p.Calls = append(p.Calls, LastName(t.Text))
		}
	}
	p.Body = maphash.String(seed, spell(body))
	for _, member := range s.Members {
		if member.Kind == Variable {
			p.Body = maphash.Comparable(seed, [2]any{p.Body, spell(member.Tokens())})
			continue
		}
		inner := tokenProfile(member)
		p.Inner, p.Body = append(p.Inner, inner), maphash.Comparable(seed, [3]any{p.Body, inner.Name, inner.Body})
	}
	p.Code = func() Bag {
		// Few profiles get this far, so the tokens are not kept for it.
		_, body := split(s)
		bag := bagOf(body)
		for _, member := range s.Members {
			if member.Kind == Variable {
				bag.Add(bagOf(member.Tokens()), 1)
			}
		}
		for _, inner := range p.Inner {
			bag.Add(inner.code(), 1)
			bag[NameKey(inner.Name)] += NameWeight
		}
		return bag
	}
	return p
}

// split returns the parts of a symbol's own code that matching looks at.
func split(s *Symbol) (parameters, body []Token) {
	switch s.Kind {
	case Module:
		return nil, withoutImports(s.File, s.Tokens())
	case Function:
		return cutParameters(s.Tokens(), s.Name)
	default:
		return nil, s.Tokens()
	}
}

func withoutImports(f *File, tokens []Token) []Token {
	imports := map[int]bool{}
	for _, b := range f.Outline().Bindings {
		for line := b.Start; line <= b.End; line++ {
			imports[line] = true
		}
	}
	return slices.DeleteFunc(tokens, func(t Token) bool { return imports[t.Line] })
}

// cutParameters returns what is in the first parentheses after a function's name, and what follows them.
func cutParameters(tokens []Token, name string) (parameters, rest []Token) {
	tokens = tokens[slices.IndexFunc(tokens, func(t Token) bool { return t.Text == name })+1:]
	start, depth := 0, 0
	for i, t := range tokens {
		switch {
		case t.Text == "{" && depth == 0:
			return nil, tokens
		case t.Text == "(" && depth == 0:
			start, depth = i+1, 1
		case t.Text == "(":
			depth++
		case t.Text == ")" && depth == 1:
			return tokens[start:i], tokens[i+1:]
		case t.Text == ")":
			depth--
		}
	}
	return nil, tokens
}

func bagOf(tokens []Token) Bag {
	bag := Bag{}
	for _, t := range tokens {
		switch {
		case t.Kind == Quoted:
			bag.AddString(strings.Trim(t.Text, "\"'`"))
		case t.Kind == Word && isNumber(t.Text):
			bag["constant "+t.Text] += LightWeight
		case t.Kind == Word:
			for name := range strings.SplitSeq(t.Text, ".") {
				bag[NameKey(name)] += NameWeight
			}
		case t.Kind == Mark && !strings.ContainsAny(t.Text, "(){},;."):
			bag["operator "+t.Text] += LightWeight
		}
	}
	return bag
}
