// Package ragtest gives tests the real models of the light profile, provisioned once per machine.
package ragtest

import (
	"os"
	"testing"

	"go.yaml.in/yaml/v3"

	"assay"
	"assay/deploy/toolchain/tooltest"
	"assay/plugins/textfile"
	"assay/rag/models"
)

// Profile returns one of the shipped config.yaml.
func Profile(t testing.TB, name string) (p models.Profile) {
	t.Helper()
	var config struct {
		Retrieval struct{ Profiles map[string]any }
	}
	err := yaml.Unmarshal(assay.DefaultConfig, &config)
	if err == nil {
		text, _ := yaml.Marshal(config.Retrieval.Profiles[name]) // it has just been read
		err = textfile.DecodeYAML(text, &p)
	}
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// Options are those of a manager that shares the machine's tools and models.
func Options() models.Options {
	return models.Options{Tools: tooltest.Store(), HubURL: os.Getenv("HF_ENDPOINT")}
}

// Manager is closed with the test.
func Manager(t testing.TB, opts models.Options) *models.Manager {
	m := models.New(opts)
	t.Cleanup(func() { m.Close() })
	return m
}
