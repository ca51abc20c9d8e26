package explain

import (
	"path"
	"slices"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/python/pyast"
	"assay/plugins/lazy"
)

var (
	// descriptive are the arguments of setup that change nothing which is installed.
	descriptive = words(`author author_email classifiers description download_url keywords license long_description
		long_description_content_type maintainer maintainer_email platforms project_urls test_suite tests_require url`)
	// dropsOnlyOld matches a python_requires that lets Python 3.9 and all later ones in.
	dropsOnlyOld = lazy.Regexp(`^(\s*(>=\s*[23]\.\d(\.0)?|!=\s*3\.[0-8]\.\*)\s*,?)+$`)
	// shipsMore matches a line of MANIFEST.in that only adds files, or does nothing.
	shipsMore = lazy.Regexp(`^(#|$|(recursive-|global-)?include |graft )`)
)

// withoutMetadata is a call of setuptools' setup without what only describes the project. It is nil for other code.
func (u *unit) withoutMetadata(n *pyast.Node) *pyast.Node {
	if n.Kind != pyast.Call || u.denote(n.Kids[0]).foreign != "setuptools.setup" {
		return nil
	}
	return replacement(n, n.Kind, "", slices.DeleteFunc(slices.Clone(n.Kids), func(k *pyast.Node) bool {
		return k.Kind == pyast.Keyword && (descriptive[k.Text] && u.isPlain(k) ||
			k.Text == "python_requires" && k.Kids[0].Kind == pyast.String && dropsOnlyOld().MatchString(k.Kids[0].Text))
	})...)
}

// onlyShipsMore reports whether a MANIFEST.in keeps its lines in order, and gains none that leaves a file out.
func onlyShipsMore(f lang.FileChange) bool {
	if path.Base(f.Path) != "MANIFEST.in" || f.After == nil || f.After.Err != nil ||
		f.Before != nil && f.Before.Err != nil {
		return false
	}
	var old []string
	if f.Before != nil {
		old = slices.DeleteFunc(strings.Split(string(f.Before.Text), "\n"),
			func(line string) bool { return strings.TrimSpace(line) == "" })
	}
	for line := range strings.SplitSeq(string(f.After.Text), "\n") {
		if len(old) > 0 && line == old[0] {
			old = old[1:]
		} else if !shipsMore().MatchString(strings.TrimSpace(line)) {
			return false
		}
	}
	return len(old) == 0
}
