// Package archive writes and checks the ZIP file of a run or a campaign.
//
//	manifest.json           the format's version, and the size and hash of every other file
//	trials.csv, summary.csv tables, made from the rows
//	rows/campaign.json
//	rows/<run>/run.json     its frozen settings
//	rows/<run>/trials.jsonl each trial's task and record
//	rows/<run>/events.jsonl
//	runs/<run>/...          the evidence, under its keys in the object store
//
// The digest that names an archive is the hash of its manifest, so it does not
// depend on how the files were compressed. Rows stay JSON throughout, and are
// never passed through Go types. So a field cannot be missed, and a release
// that knows more fields or fewer still writes the same bytes.
package archive

import (
	"bytes"
	"encoding/json"
	"errors"
	"time"

	"assay/artifacts/result"
)

// FormatVersion is the version of the layout, the manifest and the rows.
const FormatVersion = 1

// Limits of an archive, which hold for writing one too.
const (
	// MaxBytes is for all its files together, unpacked.
	MaxBytes = 32 << 30
	MaxFiles = 1_000_000
	// MaxZIPBytes leaves room for the files' headers.
	MaxZIPBytes = MaxBytes + 1<<30
	// MaxRowBytes is for one trial, event, run or campaign.
	MaxRowBytes      = 32 << 20
	maxManifestBytes = 256 << 20
)

const (
	formatName   = "assay-archive"
	manifestFile = "manifest.json"
	campaignFile = "rows/campaign.json"
	trialsTable  = "trials.csv"
	summaryTable = "summary.csv"
)

func runFile(id string) string    { return "rows/" + id + "/run.json" }
func trialsFile(id string) string { return "rows/" + id + "/trials.jsonl" }
func eventsFile(id string) string { return "rows/" + id + "/events.jsonl" }

type manifest struct {
	Format        string            `json:"format"`
	FormatVersion int               `json:"formatVersion"`
	Campaign      *string           `json:"campaign"`
	Runs          []string          `json:"runs"`
	Files         []result.Artifact `json:"files"`
}

// Evidence says whether an archive has a run's files.
type Evidence string

// The values of [Evidence].
const (
	Whole Evidence = "whole"
	// Pruned means that retention had removed them.
	Pruned Evidence = "pruned"
	// Withheld means that they, and all else that may hold source code, were left out.
	Withheld Evidence = "withheld"
)

// Campaign is rows/campaign.json.
type Campaign struct {
	ID           string          `json:"id"`
	Name         string          `json:"name"`
	Request      json.RawMessage `json:"request"`
	BudgetTokens *int64          `json:"budgetTokens"`
	BudgetUSD    *float64        `json:"budgetUsd"`
	CreatedAt    time.Time       `json:"createdAt"`
}

// Run is run.json.
type Run struct {
	ID          string          `json:"id"`
	Status      string          `json:"status"`
	Message     string          `json:"message"`
	Settings    json.RawMessage `json:"settings"`
	Traceparent string          `json:"traceparent"`
	RestartOf   *string         `json:"restartOf"`
	SpentTokens int64           `json:"spentTokens"`
	SpentUSD    float64         `json:"spentUsd"`
	CreatedAt   time.Time       `json:"createdAt"`
	StartedAt   *time.Time      `json:"startedAt"`
	FinishedAt  *time.Time      `json:"finishedAt"`
	Evidence    Evidence        `json:"evidence"`
}

// Trial is a line of trials.jsonl.
type Trial struct {
	// Phase is how far it got.
	Phase  string          `json:"phase"`
	Task   json.RawMessage `json:"task"`
	Record json.RawMessage `json:"record"`
}

// object is a JSON object whose numbers are kept as they were written.
type object = map[string]any

// toObject turns a row into an [object]. Written again, it has its keys in order.
func toObject(row any) (o object, err error) {
	data, isJSON := row.(json.RawMessage)
	if !isJSON {
		if data, err = json.Marshal(row); err != nil {
			return nil, err
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&o); err != nil {
		return nil, err
	} else if o == nil || len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0 {
		return nil, errors.New("it is not one JSON object")
	}
	return o, nil
}

func encode(value any, indent string) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(value)
	return out.Bytes(), err
}

// visit calls f for every field and list item under value, outermost first, and
// keeps what it returns. An item has the key of its list.
func visit(key string, value any, f func(key string, value any) any) any {
	switch value = f(key, value); v := value.(type) {
	case object:
		for k := range v {
			v[k] = visit(k, v[k], f)
		}
	case []any:
		for i := range v {
			v[i] = visit(key, v[i], f)
		}
	}
	return value
}

// EachArtifact lists a trial's files, those of earlier tries too, with their prefixes.
func EachArtifact(t *result.Trial, each func(prefix string, a result.Artifact) error) error {
	for _, try := range append([]result.EarlierTry{{ArtifactPrefix: t.ArtifactPrefix, Artifacts: t.Artifacts}},
		t.EarlierTries...) {
		for _, a := range try.Artifacts {
			if err := each(try.ArtifactPrefix, a); err != nil {
				return err
			}
		}
	}
	return nil
}
