package pyrefactor

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
	"assay/plugins/sdk"
)

// options are described in plugin.yaml.
type options struct {
	Type             string   `json:"type"`
	File             string   `json:"file"`
	Target           string   `json:"target"`
	Name             string   `json:"name"`
	NewName          string   `json:"newName"`
	NewFile          string   `json:"newFile"`
	NewClass         string   `json:"newClass"`
	Caller           string   `json:"caller"`
	Code             string   `json:"code"`
	Members          []string `json:"members"`
	IgnoreReferences []string `json:"ignoreReferences"`
}

// rule is how one type of refactoring is asked for and judged.
type rule struct {
	target project.Kind
	// needs and takes are option names. "a|b" needs one of the two.
	needs, takes string
	judge        func(*trial) error
}

var rules = map[string]rule{
	lang.ExtractMethod:        {project.Function, "", "newName code", (*trial).extractMethod},
	lang.ExtractAndMoveMethod: {project.Function, "newFile|newClass", "newName code", (*trial).extractMethod},
	lang.InlineMethod:         {project.Function, "", "caller ignoreReferences", (*trial).inlineMethod},
	lang.RenameMethod:         {project.Function, "newName", "ignoreReferences", (*trial).relocate},
	lang.MoveMethod:           {project.Function, "newFile|newClass", "ignoreReferences", (*trial).relocate},
	lang.MoveAndRenameMethod:  {project.Function, "newName newFile|newClass", "ignoreReferences", (*trial).relocate},
	lang.RenameClass:          {project.Class, "newName", "ignoreReferences", (*trial).relocate},
	lang.MoveClass:            {project.Class, "newFile|newClass", "ignoreReferences", (*trial).relocate},
	lang.ExtractClass:         {project.Class, "", "newName newFile members", (*trial).extractClass},
	lang.AddParameter:         {project.Function, "newName", "ignoreReferences", (*trial).addParameter},
	lang.RemoveParameter:      {project.Function, "name", "ignoreReferences", (*trial).removeParameter},
	lang.RenameParameter:      {project.Function, "name newName", "ignoreReferences", (*trial).renameLocal},
	lang.RenameVariable:       {project.Function, "name newName", "", (*trial).renameLocal},
	lang.ExtractVariable:      {project.Function, "", "newName code", (*trial).extractVariable},
}

func readOptions(raw sdk.Options) (options, error) {
	var o options
	if err := raw.Decode(&o); err != nil {
		return o, err
	}
	r, ok := rules[o.Type]
	if !ok {
		return o, fmt.Errorf("option type is %q; use one of: %s", o.Type,
			strings.Join(slices.Sorted(maps.Keys(rules)), ", "))
	}
	given := map[string]bool{
		"file": o.File != "", "target": o.Target != "", "name": o.Name != "", "newName": o.NewName != "",
		"newFile": o.NewFile != "", "newClass": o.NewClass != "", "caller": o.Caller != "", "code": o.Code != "",
		"members": len(o.Members) > 0, "ignoreReferences": len(o.IgnoreReferences) > 0,
	}
	allowed := strings.Fields(r.takes)
	for need := range strings.FieldsSeq("file target " + r.needs) {
		either := strings.Split(need, "|")
		if !slices.ContainsFunc(either, func(name string) bool { return given[name] }) {
			return o, fmt.Errorf("%s needs the option %s", o.Type, strings.Join(either, " or "))
		}
		allowed = append(allowed, either...)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if given[name] && !slices.Contains(allowed, name) {
			return o, fmt.Errorf("%s does not take the option %s", o.Type, name)
		}
	}
	return o, o.checkValues()
}

func (o options) checkValues() error {
	for _, file := range []string{o.File, o.NewFile} {
		if file != "" && !fs.ValidPath(file) {
			return fmt.Errorf("%q is not a clean path inside the repository", file)
		}
	}
	for _, pattern := range o.IgnoreReferences {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("option ignoreReferences has %q: %w", pattern, err)
		}
	}
	for i, r := range o.NewName {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(r)) {
			return fmt.Errorf("option newName is %q, which is not a plain Python name", o.NewName)
		}
	}
	if o.Name != "" && o.Name == o.NewName {
		return errors.New("options name and newName are the same")
	}
	return nil
}
