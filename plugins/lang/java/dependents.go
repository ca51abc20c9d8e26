package java

import (
	"slices"
	"strings"
)

// Dependents lists the changed files, then the baseline's files that name a class of one of those, and so on,
// nearest first. It goes only through the files that among picks, such as [IsTest] or [IsSource].
// To name a supertype of a changed class of the product counts too, since the object may be of that class.
func (p *Patch) Dependents(among func(file string) bool) []string {
	files := slices.DeleteFunc(p.ChangedFiles(), func(file string) bool { return !among(file) })
	if len(files) == 0 {
		return nil
	}
	seen := map[string]bool{}
	for _, file := range files {
		seen[file] = true
	}
	users := p.users(among)
	for i := 0; i < len(files); i++ {
		for _, name := range slices.Concat(p.topLevelNames(files[i]), p.supertypeFiles(files[i])) {
			for _, user := range users[name] {
				if !seen[user] {
					files, seen[user] = append(files, user), true
				}
			}
		}
	}
	return files
}

// topLevelNames lists the names by which other files can use a file. Only a changed one is parsed for them.
func (p *Patch) topLevelNames(file string) []string {
	names := []string{stem(file)}
	if !p.Changed[file] {
		return names
	}
	for _, c := range slices.Concat(p.Before.Classes([]string{file}), p.After.Classes([]string{file})) {
		if c.Outer == nil {
			names = append(names, c.Name)
		}
	}
	return names
}

// supertypeFiles lists, for a changed file of the product, the stems of the files that declare its supertypes.
func (p *Patch) supertypeFiles(file string) (names []string) {
	if !p.Changed[file] || IsTest(file) {
		return nil
	}
	for _, c := range p.Before.Classes([]string{file}) {
		for _, supertype := range c.Lineage() {
			names = append(names, stem(supertype.File.Path))
		}
	}
	return names
}

// users maps the name of each top-level class to the baseline's files that have it as a word.
// It parses none of them, so it is fast, and finds the names in a file that is too large to parse.
func (p *Patch) users(among func(file string) bool) map[string][]string {
	tree := p.Before.Tree
	files := slices.Sorted(slices.Values(tree.PathsIn(Language{})))
	users := map[string][]string{}
	for _, file := range slices.Concat(files, p.ChangedFiles()) {
		for _, name := range p.topLevelNames(file) {
			users[name] = nil
		}
	}
	for _, file := range files {
		if !among(file) || tree.Context().Err() != nil {
			continue
		}
		f := tree.File(file)
		if f == nil {
			continue
		}
		if f.Err != nil && f.Text == nil {
			p.Unread[file] = true
		}
		for name := range strings.FieldsFuncSeq(string(f.Text), isSeparator) {
			if list, isClass := users[name]; isClass && (list == nil || list[len(list)-1] != file) {
				users[strings.Clone(name)] = append(list, file)
			}
		}
	}
	return users
}

func isSeparator(r rune) bool {
	return r < 0x80 && r != '_' && r != '$' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
}
