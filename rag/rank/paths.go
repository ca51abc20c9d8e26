package rank

import (
	"math"
	"path"
	"slices"
	"strings"

	"assay/rag/corpus"
)

// pathMatch is a path in the text, and the files that it may mean.
type pathMatch struct {
	confidence float64
	files      []int
	// fit says how well each one's path agrees with the text. The best has 1.
	fit []float64
}

// matchPaths matches each path by its last part, since people leave out folders and get them wrong.
func (r *Ranking) matchPaths() {
	byName, byFolder := map[string][]int{}, map[string][]int{}
	for i, f := range r.corpus.Files {
		for _, name := range []string{path.Base(f.Path), path.Base(corpus.Module(f.Path))} {
			byName[name] = append(byName[name], i)
		}
		folder := path.Base(path.Dir(f.Path))
		byFolder[folder] = append(byFolder[folder], i)
	}
	for _, c := range r.plan.paths {
		if len(r.paths) >= maxMentions {
			break
		}
		r.addPathMatch(c.text, c.confidence, byName[path.Base(c.text)])
		if strings.Contains(c.text, "/") {
			r.addPathMatch(c.text, c.confidence*asFolder, byFolder[path.Base(c.text)])
		}
	}
}

func (r *Ranking) addPathMatch(text string, confidence float64, files []int) {
	if len(files) == 0 {
		return
	}
	p := pathMatch{confidence: confidence, files: files}
	for _, f := range files {
		file, fit := "/"+r.corpus.Files[f].Path, 1.0
		if !strings.Contains(file, "/"+text+".") && !strings.Contains(file+"/", "/"+text+"/") {
			fit = wrongFolders
		}
		// "crypto.py in the utils folder"
		unmentioned := 0
		for folder := range strings.SplitSeq(path.Dir(corpus.Module(file))[1:], "/") {
			if !r.plan.words[strings.ToLower(folder)] {
				unmentioned++
			}
		}
		p.fit = append(p.fit, fit*math.Pow(unmentionedFolder, float64(unmentioned)))
	}
	best := slices.Max(p.fit)
	for i := range p.fit {
		p.fit[i] /= best
	}
	r.paths = append(r.paths, p)
}

// named shares each path out among its files, by their fit and by other evidence.
func (r *Ranking) named(support func(file int) float64) []float64 {
	named := make([]float64, len(r.corpus.Files))
	for _, p := range r.paths {
		total := 0.0
		for i, f := range p.files {
			total += p.fit[i] * (prior + support(f))
		}
		for i, f := range p.files {
			named[f] = max(named[f], p.confidence*p.fit[i]*(prior+support(f))/total)
		}
	}
	return named
}
