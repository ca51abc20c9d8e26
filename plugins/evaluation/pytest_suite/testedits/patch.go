package testedits

import (
	"slices"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/sdk"
	"assay/plugins/suite"
)

// patch sorts the changed files by what they can do to a test.
type patch struct {
	req sdk.Request
	// tests are those that can be read, and documents the texts with doctests. Both are put back.
	tests, documents []sdk.Change
	// sources are the other Python files. Of them, embedding hold tests, and helpers serve tests.
	sources, embedding, helpers []string
	// productData is the changed data that the product may read.
	productData []string
	// inline has the names of the tests in the source, by file.
	inline       map[string][]string
	runsDoctests bool
}

func newPatch(req sdk.Request, tests []sdk.Change, sources, morePatterns []string) *patch {
	p, others := &patch{req: req, sources: sources}, without(req.Changes, tests)
	p.inline, p.runsDoctests = embedded(req, morePatterns)
	p.documents = documents(req, others, p.inline)
	for _, c := range without(others, p.documents) {
		if c.Status == sdk.Modified && !lang.IsCode(c.Path) && len(sources) > 0 && isPlainFile(req.Workspace, c.Path) {
			p.productData = append(p.productData, c.Path)
		}
		if c.Status == sdk.Added || !isPython(c.Path) {
			continue
		}
		names, collected := p.inline[c.Path]
		if collected || hasExamples(req.Baseline, c.Path) {
			p.embedding = append(p.embedding, c.Path)
		}
		if len(names) == 0 &&
			(helperPath().MatchString(c.Path) || helperImport().MatchString(textOf(req.Baseline, c.Path))) {
			p.helpers = append(p.helpers, c.Path)
		}
	}
	p.productData = suite.ProductData(req, p.productData)
	return p
}

func isPython(name string) bool { return strings.HasSuffix(name, ".py") }

// hasProduct reports whether a changed file outside the tests can decide a test all the same.
func (p *patch) hasProduct() bool {
	return len(p.embedding)+len(p.documents)+len(p.helpers)+len(p.productData) > 0 ||
		p.runsDoctests && len(p.sources) > 0
}

// pythonRequest has only the changes to the source and to the test modules.
func (p *patch) pythonRequest() sdk.Request {
	req := p.req
	req.Changes = slices.DeleteFunc(slices.Clone(p.tests), func(c sdk.Change) bool { return !isPython(c.Path) })
	for _, name := range p.sources {
		req.Changes = append(req.Changes, sdk.Change{Path: name})
	}
	return req
}
