package detect

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"assay/plugins/evaluation/pyrefactor/project"
)

// How alike two definitions must be to be one. The more of its name and place
// a definition keeps, the more its code may change.
const (
	minModule       = 0.5
	minClass        = 0.5
	minRenamed      = 0.7
	minDisplaced    = 0.8
	minMoved        = 0.5
	minMovedRenamed = 0.7
	minDistinctive  = 5 // The weight below which equal code may be chance.
)

func (d *diff) load(before, after *project.Tree, paths []string) {
	for _, path := range paths {
		a, errA := before.Module(path)
		b, errB := after.Module(path)
		// A file that cannot be read on one side would look deleted or new.
		if err := cmp.Or(unlessAbsent(errB), unlessAbsent(errA)); err != nil {
			d.Skipped = append(d.Skipped, fmt.Sprintf("%s: %v", path, err))
			continue
		}
		d.old, d.fresh = collect(d.old, a), collect(d.fresh, b)
		if a != nil && b != nil {
			d.link(a, b)
		}
	}
}

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func collect(list []*project.Def, module *project.Def) []*project.Def {
	if module != nil {
		module.Walk(func(def *project.Def) bool {
			list = append(list, def)
			return true
		})
	}
	return list
}

// link pairs a with b, and their members by name.
func (d *diff) link(a, b *project.Def) {
	d.next[a], d.prev[b] = b, a
	d.pairs = append(d.pairs, pair{a, b})
	key := func(def *project.Def) string { return fmt.Sprint(def.Kind, def.Name, " ", def.Accessor()) }
	byName := map[string][]*project.Def{}
	for _, member := range b.Defs {
		if d.prev[member] == nil {
			byName[key(member)] = append(byName[key(member)], member)
		}
	}
	var newcomers []*project.Def
	for _, member := range b.Defs {
		if member.Kind == project.Function && a.Member(member.Name) == nil {
			newcomers = append(newcomers, member)
		}
	}
	for _, member := range a.Defs {
		k := key(member)
		if same := byName[k]; len(same) > 0 && d.next[member] == nil && !d.displaced(member, same[0], newcomers) {
			byName[k] = same[1:]
			d.link(member, same[0])
		}
	}
}

// displaced reports whether a lives on as one of the newcomers, while other code took its name.
func (d *diff) displaced(a, namesake *project.Def, newcomers []*project.Def) bool {
	if a.Kind != project.Function || len(newcomers) == 0 || a.Body.Shape() == namesake.Body.Shape() {
		return false
	}
	kept := d.likeness(a, namesake)
	for _, b := range newcomers {
		if !d.afford(0) {
			break
		}
		// A namesake that calls the newcomer is what an extraction leaves.
		if score := d.likeness(a, b); score >= minDisplaced && score > kept+0.2 && d.bag(namesake)[nameKey(b.Name)] == 0 {
			return d.bag(a).Size() >= minDistinctive
		}
	}
	return false
}

func unpaired(all []*project.Def, paired map[*project.Def]*project.Def, kind project.Kind) []*project.Def {
	var out []*project.Def
	for _, def := range all {
		if def.Kind == kind && paired[def] == nil {
			out = append(out, def)
		}
	}
	return out
}

// pairBest links unpaired definitions, the best score first. A score of 0 rules a pair out.
func (d *diff) pairBest(kind project.Kind, score func(a, b *project.Def) float64, linked func(a, b *project.Def)) {
	type candidate struct {
		pair
		score float64
	}
	var candidates []candidate
	fresh := unpaired(d.fresh, d.prev, kind)
	for _, a := range unpaired(d.old, d.next, kind) {
		for _, b := range fresh {
			if !d.afford(0) {
				break
			}
			if s := score(a, b); s > 0 && d.afford(100) {
				candidates = append(candidates, candidate{pair{a, b}, s})
			}
		}
	}
	slices.SortStableFunc(candidates, func(x, y candidate) int { return cmp.Compare(y.score, x.score) })
	for _, c := range candidates {
		if d.next[c.before] == nil && d.prev[c.after] == nil {
			d.link(c.before, c.after)
			linked(c.before, c.after)
		}
	}
}

func (d *diff) likeness(a, b *project.Def) float64 {
	x, y := d.bag(a), d.bag(b)
	if !d.afford(len(x) + len(y)) {
		return 0
	}
	if a.Body.Shape() == b.Body.Shape() {
		return 1
	}
	return likeness(x, y, a.Name, b.Name)
}

// wordLikeness compares two names by the words in them.
func wordLikeness(a, b string) float64 {
	words := func(name string) Bag {
		bag := Bag{}
		var word strings.Builder
		var last rune
		for _, r := range name + "_" {
			if upper := r >= 'A' && r <= 'Z'; (r == '_' || upper && last >= 'a') && word.Len() > 0 {
				bag[strings.ToLower(word.String())]++
				word.Reset()
			}
			if last = r; r != '_' {
				word.WriteRune(r)
			}
		}
		return bag
	}
	return dice(words(a), words(b))
}

func atLeast(minimum, score float64) float64 {
	if score < minimum {
		return 0
	}
	return score
}

// pairModules finds renamed files. Their functions stay together, so the module moves, not they.
func (d *diff) pairModules() {
	d.pairBest(project.Module, func(a, b *project.Def) float64 {
		if len(d.bag(a)) == 0 {
			return 0
		}
		return atLeast(minModule, d.likeness(a, b))
	}, func(a, b *project.Def) {
		if slices.ContainsFunc(a.Defs, func(def *project.Def) bool { return def.Kind == project.Function }) {
			d.report(MoveClass, a, b)
		}
	})
}

func (d *diff) pairClasses() {
	d.pairBest(project.Class, func(a, b *project.Def) float64 {
		score := d.likeness(a, b)
		if a.Name == b.Name {
			return atLeast(minClass/2, score) * 2
		}
		if d.next[a.Parent] != b.Parent && d.bag(a).Size() < minDistinctive {
			return 0
		}
		return atLeast(minClass, score) * (1 + wordLikeness(a.Name, b.Name)/10)
	}, func(*project.Def, *project.Def) {})

	for _, p := range d.pairs {
		if p.before.Kind != project.Class {
			continue
		}
		home := p.before.Parent
		moved := d.next[home] != p.after.Parent || home.Kind == project.Module && home.Path != p.after.Path
		switch renamed := p.before.Name != p.after.Name; {
		case moved && renamed:
			d.report(MoveAndRenameClass, p.before, p.after)
		case moved:
			d.report(MoveClass, p.before, p.after)
		case renamed:
			d.report(RenameClass, p.before, p.after)
		}
	}
}
