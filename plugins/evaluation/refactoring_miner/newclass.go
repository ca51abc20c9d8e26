package refactoringminer

import (
	"context"
	"io"
	"maps"
	"slices"

	"assay/plugins/lang/java"
)

// intoNewClass looks for the task's extraction in the files that the patch adds. The detector does not
// look there, so it is run again with those files in the baseline too, and their classes empty.
func (t *trial) intoNewClass(ctx context.Context, miner detector, s sources, log io.Writer) (*detection, error) {
	before := withEmptyClasses(java.NewPatch(t.change), s.Before)
	if maps.Equal(before, s.Before) {
		return nil, nil
	}
	r, err := miner.detect(ctx, sources{before, s.After}, log)
	i := slices.IndexFunc(r.Detections, func(d detection) bool {
		_, isTarget := t.targetOf(d.refactoring())
		return d.Type == t.Type && isTarget
	})
	if err != nil || i < 0 {
		return nil, err
	}
	return &r.Detections[i], nil
}

func withEmptyClasses(p *java.Patch, texts map[string]string) map[string]string {
	texts = maps.Clone(texts)
	for _, name := range p.ChangedFiles() {
		if _, isOld := texts[name]; isOld {
			continue
		}
		if f := p.After.File(name); f != nil {
			texts[name] = f.Code(java.OfKind(f.Root, "package_declaration")) + emptyClasses(f, nil)
		}
	}
	return texts
}

// emptyClasses declares the classes right inside outer, or at the top of the file if that is nil.
func emptyClasses(f *java.File, outer *java.Class) (text string) {
	for _, c := range f.Classes {
		if c.Outer == outer {
			text += " class " + c.Name + " {" + emptyClasses(f, c) + "}"
		}
	}
	return text
}
