package library

import (
	"assay/plugins"
	"assay/plugins/sdk"
)

// CheckRules refuses a benchmark's expressions if they name anything but its gates,
// and the outputs that those list. A metric that lists none is checked at baseline.
func CheckRules(catalog *plugins.Catalog, b *sdk.Benchmark) error {
	var gates []string
	for _, stage := range b.Stages {
		if stage.Capture {
			continue
		}
		gates = append(gates, stage.Metric)
		if p, err := catalog.Get(sdk.KindMetric, stage.Metric); err == nil && p.Metric.Outputs != nil {
			if err := Rules(b).CheckOutputs(stage.Metric, p.Metric.Suite, p.Metric.Outputs); err != nil {
				return err
			}
		}
	}
	return Rules(b).Check(gates)
}
