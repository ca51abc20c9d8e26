package codex

import (
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"

	"assay/plugins/adapter"
)

// templateModel is the last in Codex's catalog that calls tools directly. Later ones write scripts that call them,
// which other models were not trained for.
const templateModel = "gpt-5.5"

type catalog struct {
	Models []adapter.Object `json:"models"`
}

// bundledCatalog asks Codex for the models that it knows.
func bundledCatalog(program string) (c catalog, _ error) {
	listed, err := exec.Command(program, "debug", "models", "--bundled").Output()
	if err != nil {
		return c, fmt.Errorf("list the models that Codex knows: %w", err)
	}
	if err := json.Unmarshal(listed, &c); err != nil {
		return c, fmt.Errorf("read the models that Codex knows: %w", err)
	}
	return c, nil
}

// describe returns the id to give Codex, and a catalog if it would not know that id. For a model that it
// does not know, its prompt demands the apply_patch tool, which it then does not offer.
func (c catalog) describe(t adapter.Trial) (id string, own *catalog, _ error) {
	find := func(id string) int {
		// Codex goes by the start of an id, so that a dated version is its model.
		return slices.IndexFunc(c.Models, func(m adapter.Object) bool {
			return strings.HasPrefix(id, fmt.Sprint(m["slug"]))
		})
	}
	if find(t.BareModel()) >= 0 {
		return t.BareModel(), nil, nil
	}
	i := find(templateModel)
	if i < 0 {
		return "", nil, fmt.Errorf("this version of Codex has no %s to describe other models by", templateModel)
	}
	entry := c.Models[i]
	prompt := strings.Replace(fmt.Sprint(entry["base_instructions"]), " based on GPT-5", "", 1)
	maps.Copy(entry, adapter.Object{
		"slug": t.Model, "display_name": t.Model, "upgrade": nil, "base_instructions": prompt, "model_messages": nil,
		// The rest is what only OpenAI's models take, or what differs by model.
		"default_reasoning_level": nil, "default_reasoning_summary": "auto", "support_verbosity": false,
		"supports_search_tool": false, "supports_image_detail_original": false, "max_context_window": nil,
	})
	return t.Model, &catalog{[]adapter.Object{entry}}, nil
}
