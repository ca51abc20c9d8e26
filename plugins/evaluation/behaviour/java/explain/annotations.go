package explain

import (
	"slices"
	"strings"
)

// remarks are the annotations that only people, compilers and linters read. A member may come or go with them.
var remarks = []string{
	"Override", "SuppressWarnings", "Deprecated", "SafeVarargs", "FunctionalInterface",
	"Nullable", "CheckForNull", "NonNull", "Nonnull", "ParametricNullness", "Pure", "Contract",
	"VisibleForTesting", "CanIgnoreReturnValue", "CheckReturnValue", "SuppressFBWarnings", "Beta", "Incubating",
}

// effective leaves @Deprecated out of a class file's annotations. Any other may matter on a member that stays.
func effective(annotations string) string {
	return strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(annotations)), func(line string) bool {
		return strings.HasPrefix(line, "Ljava/lang/Deprecated;")
	}), "")
}

// checkAnnotations compares those of a source, since a processor may read some that no class file keeps.
func (c *comparison) checkAnnotations(name string) {
	for _, t := range []*tree{c.now, c.old} {
		mine, theirs := t.outline(name), slices.Clone(t.other.outline(name).annotations)
		if mine.isUnread {
			c.reportFile(name, "its source cannot be parsed")
		}
		for _, a := range mine.annotations {
			if i := slices.IndexFunc(theirs, func(other annotation) bool { return other.key == a.key }); i >= 0 {
				theirs = slices.Delete(theirs, i, i+1)
			} else {
				c.report(name+a.key, []place{{name, t.isOld, a.Span}},
					"@%s is added, moved or removed, and a tool may read it", a.name)
			}
		}
	}
}
