package pyrefactor

import (
	"cmp"
	"errors"
	"slices"

	"assay/plugins/evaluation/pyrefactor/detect"
	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

// glueAllowance is the weight of new code that any call of a helper may need,
// such as a test of its result.
const glueAllowance = 5

func (t *trial) extractMethod() error {
	if t.region != nil && len(t.region.code()) == 0 {
		return errors.New("option code only moves values, so its extraction cannot be recognised")
	}
	if t.Type == lang.ExtractAndMoveMethod && !t.isMove() {
		return errNoMove
	}
	source, err := t.survivor(t.target)
	if err != nil {
		return err
	}
	if t.NewFile != "" {
		if _, err := t.module(t.NewFile); err != nil && slices.Contains(t.changed, t.NewFile) {
			return err
		}
	}
	// In a class or a file that has another name now, every function would look new.
	isHelper := func(d *project.Def) bool { return t.isNew(d) && (!t.isNew(source) || t.matched()[d] == nil) }
	splitter := detect.Splitter{IsHelper: isHelper, Guess: t.newMethods()}
	split := splitter.Split(t.target, source)

	helpers, moved, glue := t.sortHelpers(&splitter, split)
	if err := t.checkShadowing(split.Lost.Minus(moved)); err != nil {
		return err
	}
	if len(helpers) == 0 {
		return t.whyNoHelper(split)
	}
	if helpers, err = t.asRequested(helpers, source); err != nil {
		return err
	}
	if err := t.checkRegion(split, helpers); err != nil {
		return err
	}
	helper := helpers[0]
	if helper.Via != nil {
		glue.Add(helper.Via.Code.Minus(split.Lost), 1)
	}
	glue = glue.Minus(unpacking(helper, source)).Minus(t.unbound(source))
	replaced := glue.Size() > 0 && resultDropped(helper, source)
	if replaced && !storesInObjects(helper.Def, t.target) {
		return reject(reasonBodyChanged, "%s drops the result of %s, and has new code in its place.", source,
			helper.Def)
	}
	edited := replaced || split.Lost.ShareIn(moved) < minKept || glue.Size() > glueAllowance+split.Lost.Common(moved)/2
	if edited && !t.livesOn(version{Def: t.target}, version{source, split.Helpers}) {
		return reject(reasonBodyChanged, "%s was rewritten, rather than split into itself and %s.", source, helper.Def)
	}
	return t.accept(helper.Def, "", "")
}

// sortHelpers returns the new functions that hold code of the target, that code, and the code that is new.
func (t *trial) sortHelpers(splitter *detect.Splitter, split *detect.Split) (
	helpers []*detect.Helper, moved, glue lang.Bag,
) {
	// A helper that grew on the way must still get its result from the code that it took.
	takers := slices.DeleteFunc(splitter.Takers(split), func(h *detect.Helper) bool {
		result := version{Def: h.Def}.resultCode()
		return result.Size() > minWork && result.Common(split.Lost) < min(result.Size(), split.Lost.Size())*minResult
	})
	moved, glue = lang.Bag{}, split.Glue
	for _, h := range split.Helpers {
		h.Code = h.Code.Minus(packing(h.Def).Minus(split.Lost)).Minus(t.unbound(h.Def))
		if split.Purity(h) >= minKept || slices.Contains(takers, h) {
			helpers = append(helpers, h)
			moved.Add(h.Code, float64(len(h.Calls)))
		} else {
			glue.Add(h.Code, 1)
		}
	}
	return append(helpers, slices.DeleteFunc(takers, func(h *detect.Helper) bool {
		return h.Via == nil
	})...), moved, glue
}

// unbound returns d's reads of the target's variables that it was not handed.
// They look like new global names, and are a slip.
func (t *trial) unbound(d *project.Def) lang.Bag {
	var reads []*pyast.Node
	for _, ref := range d.Refs {
		if ref.Node.Kind == pyast.Name && !ref.Node.Local && t.target.Binds(ref.Name) &&
			!t.target.Imports(ref.Name) && ref.Resolve().Status == project.Missing {
			reads = append(reads, ref.Node)
		}
	}
	return project.BagOf(reads...)
}

// newMethods resolves a call on an object of unknown class to the one new method of that name.
func (t *trial) newMethods() func(*project.Ref) *project.Def {
	byName := map[string][]*project.Def{}
	for _, path := range slices.Compact([]string{t.File, cmp.Or(t.NewFile, t.File)}) {
		for _, d := range t.newFunctions(path) {
			if d.Parent.Kind == project.Class && !d.Shadowed() {
				byName[d.Name] = append(byName[d.Name], d)
			}
		}
	}
	return func(ref *project.Ref) *project.Def {
		if same := byName[ref.Name]; len(same) == 1 && ref.Resolve().Status == project.Unknown {
			return same[0]
		}
		return nil
	}
}

func (t *trial) newFunctions(path string) []*project.Def {
	var out []*project.Def
	if module, err := t.after.Module(path); err == nil {
		module.Walk(func(d *project.Def) bool {
			if d.Kind == project.Function && t.isNew(d) {
				out = append(out, d)
			}
			return true
		})
	}
	return out
}

// checkShadowing looks for the code that no helper accounts for in a function that cannot be reached by its name.
func (t *trial) checkShadowing(missing lang.Bag) error {
	for _, d := range t.newFunctions(cmp.Or(t.NewFile, t.File)) {
		if d.Shadowed() && project.BagOf(d.Body).ShareIn(missing) >= minKept {
			return reject(reasonShadowed, "%s holds code of %s, but its name is bound to something else later.",
				d, t.target)
		}
	}
	return nil
}

// whyNoHelper names the nearest miss.
func (t *trial) whyNoHelper(split *detect.Split) error {
	original := t.target.Code(nil)
	called, lost := map[*project.Def]bool{}, split.Lost.Size()
	for _, h := range split.Helpers {
		called[h.Def] = true
		copied := h.Code.Common(original)
		if h.Code.ShareIn(original) >= minKept && lost < h.Code.Size() || copied > 2*max(lost, glueAllowance) {
			return reject(reasonCodeRemains, "%s calls %s but still holds that code itself.", t.target, h.Def)
		}
	}
	for _, d := range t.newFunctions(cmp.Or(t.NewFile, t.File)) {
		if called[d] || project.BagOf(d.Body).ShareIn(original) < minKept {
			continue
		}
		if len(split.Lost) > 0 || project.BagOf(d.Body).Size() > glueAllowance {
			return reject(reasonNotCalled, "%s holds code of %s, but no code of %[2]s that can run calls it.", d,
				t.target)
		}
	}
	if len(split.Helpers) > 0 {
		return reject(reasonBodyChanged, "%s calls the new function %s, whose body is not code that left %[1]s.",
			t.target, split.Helpers[0].Def)
	}
	return reject(reasonNotFound, "%s calls no new function.", t.target)
}

// asRequested keeps the helpers that have the requested name and place, the largest first.
func (t *trial) asRequested(helpers []*detect.Helper, source *project.Def) ([]*detect.Helper, error) {
	size := map[*detect.Helper]float64{}
	for _, h := range helpers {
		size[h] = h.Code.Size()
	}
	slices.SortStableFunc(helpers, func(a, b *detect.Helper) int { return cmp.Compare(size[b], size[a]) })
	first := helpers[0].Def
	helpers = slices.DeleteFunc(helpers, func(h *detect.Helper) bool {
		return t.NewName != "" && h.Def.Name != t.NewName
	})
	if len(helpers) == 0 {
		return nil, reject(reasonWrongName, "The extracted function is named %s, not %s.", first.Name, t.NewName)
	}
	first = helpers[0].Def
	helpers = slices.DeleteFunc(helpers, func(h *detect.Helper) bool {
		return h.Def.Path != cmp.Or(t.NewFile, source.Path) ||
			t.Type == lang.ExtractAndMoveMethod && h.Def.Parent.Qual != t.NewClass
	})
	if len(helpers) == 0 {
		return nil, reject(reasonWrongDestination, "The extracted function is %s in %s, but belongs in %s.", first,
			first.Path, t.destination())
	}
	// The code of a helper's helper is counted with that of the first.
	return slices.DeleteFunc(slices.Clone(helpers), func(h *detect.Helper) bool {
		return slices.Contains(helpers, h.Via)
	}), nil
}

// checkRegion holds the helpers to the code that the task quotes.
func (t *trial) checkRegion(split *detect.Split, helpers []*detect.Helper) error {
	if t.region == nil {
		return nil
	}
	moved, written, passed, helper := lang.Bag{}, lang.Bag{}, lang.Bag{}, helpers[0].Def
	for _, h := range helpers {
		written.Add(h.Code, 1)
		moved.Add(h.Code, float64(len(h.Calls)))
		passed.Add(plainArguments(h), 1)
	}
	quoted := t.region.code()
	wanted := quoted.Minus(passed.Minus(moved))
	if share := wanted.ShareIn(moved); share < minKept {
		return reject(reasonWrongCode, "%s holds only %s of the code to extract, which starts at line %d "+
			"of the original.", helper, percent(share), t.region[0].Line)
	}
	if left := t.region.leftIn(t.target, split.Rest); left != nil {
		return reject(reasonCodeRemains,
			"%s still holds the code of line %d of the original, which was to be extracted.", t.target, left.Line)
	}
	if share := wanted.ShareIn(split.Lost); share < minKept {
		return reject(reasonCodeRemains, "Only %s of the code to extract has left %s.", percent(share), t.target)
	}
	// A neighbouring statement may go along; the bulk of the function may not.
	others := t.target.Code(nil).Minus(quoted)
	if taken := others.Common(split.Lost.Minus(wanted)); taken > glueAllowance && taken > minKept*others.Size() {
		return reject(reasonWrongCode, "Most of the code that was to stay in %s has left it too.", t.target)
	}
	if written.Minus(quoted).Common(split.Lost.Minus(wanted)) > glueAllowance+quoted.Size()/4 {
		return reject(reasonWrongCode, "%s also took code that was to stay in %s.", helper, t.target)
	}
	return nil
}

// plainArguments returns the names and constants that h is passed. They stay in
// the caller although the code around them has moved.
func plainArguments(h *detect.Helper) lang.Bag {
	var plain []*pyast.Node
	for _, ref := range h.Calls {
		if ref.Call == nil {
			continue
		}
		for _, arg := range ref.Call.Kids[1:] {
			if arg.Kind == pyast.Keyword {
				arg = arg.Kids[0]
			}
			if isPlain(arg) {
				plain = append(plain, arg)
			}
		}
	}
	return project.BagOf(plain...)
}
