package testedits

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/plugins/sdk"
)

// Reaching returns the baseline's Java files that are changed, or that name a
// changed one, directly or not. To name a supertype of a changed class counts too.
func Reaching(ctx context.Context, baselineDir, patchedDir string, changes []sdk.Change) (map[string]bool, error) {
	p, err := openProject(ctx, baselineDir, patchedDir, changes)
	if err != nil {
		return nil, fmt.Errorf("read the sources: %w", err)
	}
	defer p.close()
	users, seen := p.before.users(IsSource), maps.Clone(p.changed)
	for files := slices.Collect(maps.Keys(seen)); len(files) > 0; files = files[1:] {
		names := p.declared(files[0])
		if p.changed[files[0]] && !isTestSide(files[0]) && p.before.file(files[0]) != nil {
			for _, c := range p.before.file(files[0]).classes {
				for _, super := range c.lineage() {
					names = append(names, stem(super.file.path))
				}
			}
		}
		for _, name := range names {
			for _, user := range users[name] {
				if !seen[user] {
					files, seen[user] = append(files, user), true
				}
			}
		}
	}
	return seen, context.Cause(ctx)
}

// ChangedNames returns the names of the classes and methods that a patch adds to a file or removes from one.
func ChangedNames(ctx context.Context, baselineDir, patchedDir string, changes []sdk.Change) (map[string]bool, error) {
	p, err := openProject(ctx, baselineDir, patchedDir, changes)
	if err != nil {
		return nil, fmt.Errorf("read the sources: %w", err)
	}
	defer p.close()
	names := map[string]bool{}
	for name := range p.changed {
		before, after := p.before.file(name).declarations(), p.after.file(name).declarations()
		for _, all := range []map[string]bool{before, after} {
			for qualified := range all {
				if before[qualified] != after[qualified] {
					names[qualified[strings.LastIndexAny(qualified, ".$")+1:]] = true
				}
			}
		}
	}
	return names, context.Cause(ctx)
}

func (f *file) declarations() map[string]bool {
	all := map[string]bool{}
	if f != nil {
		for _, c := range f.classes {
			all[c.binary] = true
			for _, m := range c.methods {
				all[c.binary+"."+m.name] = true
			}
		}
	}
	return all
}
