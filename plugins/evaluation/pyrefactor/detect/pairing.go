package detect

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"assay/plugins/lang/python/project"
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
	var kept []pair
	var gone, added []*project.Def
	for _, path := range paths {
		a, errA := before.Salvage(path)
		b, errB := after.Salvage(path)
		errA, errB = unlessAbsent(errA), unlessAbsent(errB)
		if err := cmp.Or(errB, errA); err != nil {
			d.Skipped = append(d.Skipped, fmt.Sprintf("%s: %v", path, err))
		}
		// A file that cannot be read on one side would look deleted or new.
		if a == nil && errA != nil || b == nil && errB != nil {
			continue
		}
		d.old, d.fresh = collect(d.old, a), collect(d.fresh, b)
		switch {
		case a != nil && b != nil:
			kept = append(kept, pair{a, b})
		case a != nil:
			gone = append(gone, a)
		case b != nil:
			added = append(added, b)
		}
	}
	for _, p := range kept {
		if !d.succeeded(p.before, p.after, gone, added) {
			d.link(p.before, p.after)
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
	gone, newcomers := functionsOnlyIn(a, b), functionsOnlyIn(b, a)
	for _, member := range a.Defs {
		k := key(member)
		same := byName[k]
		if len(same) == 0 || d.next[member] != nil {
			continue
		}
		if member.Kind != project.Function ||
			!d.displaced(member, same[0], newcomers) && !d.succeeded(member, same[0], gone, newcomers) {
			byName[k] = same[1:]
			d.link(member, same[0])
		}
	}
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
			last = r
			if r != '_' {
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

// minSharedMethods is the number of common method names below which they may be chance.
const minSharedMethods = 3

func methodNames(class *project.Def) Bag {
	names := Bag{}
	for _, member := range class.Defs {
		if !strings.HasSuffix(member.Name, "__") {
			names[member.Name] = 1
		}
	}
	return names
}

func (d *diff) pairClasses() {
	d.pairBest(project.Class, func(a, b *project.Def) float64 {
		score := d.likeness(a, b)
		// Where the code was reworked, the names of the methods still tell.
		if x, y := methodNames(a), methodNames(b); d.afford(len(x)+len(y)) && x.Common(y) >= minSharedMethods {
			score = max(score, (score+dice(x, y))/2)
		}
		stayed := d.next[a.Parent] == b.Parent
		switch {
		case a.Name == b.Name && score >= minClass/2:
			return score + 0.3
		case score < minClass, !stayed && d.bag(a).Size() < minDistinctive:
			return 0
		case stayed:
			score += 0.15
		}
		return score + wordLikeness(a.Name, b.Name)/10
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
