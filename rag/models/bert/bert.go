// Package bert runs a BERT cross-encoder with ONNX Runtime. It makes the graph
// from the model's own safetensors, so that no converted copy has to be
// trusted, and no Python installed.
package bert

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	ort "github.com/yalue/onnxruntime_go"
	"golang.org/x/sync/errgroup"
)

// Files are those that [Load] reads.
var Files = []string{"config.json", "tokenizer_config.json", "vocab.txt", "model.safetensors"}

// How many tokens of a pair are read. Time grows with them, and the start of a chunk says most.
const (
	maxQueryTokens = 64
	maxPairTokens  = 192
)

// starting guards ONNX Runtime's one environment for the process.
var starting sync.Mutex

// CrossEncoder scores texts against a query. It is safe for concurrent use.
type CrossEncoder struct {
	session   *ort.DynamicAdvancedSession
	tokenizer *tokenizer
	maxTokens int
}

// Load reads the model in dir. library is the path of libonnxruntime.
func Load(library, dir string) (*CrossEncoder, error) {
	var data [4][]byte
	for i, name := range Files {
		var err error
		if data[i], err = os.ReadFile(filepath.Join(dir, name)); err != nil {
			return nil, err
		}
	}
	var c config
	casing := struct {
		Lower bool `json:"do_lower_case"`
	}{true}
	if err := errors.Join(json.Unmarshal(data[0], &c), json.Unmarshal(data[1], &casing)); err != nil {
		return nil, fmt.Errorf("read its configuration: %w", err)
	}
	if c.ModelType != "bert" || c.Activation != "gelu" || c.Heads < 1 || c.Layers < 1 ||
		c.Positions < 2*maxQueryTokens {
		return nil, fmt.Errorf("it is a %q model with %q; a reranker must be a BERT with gelu", c.ModelType,
			c.Activation)
	}
	tokenizer, err := newTokenizer(string(data[2]), casing.Lower)
	if err != nil {
		return nil, err
	}
	tensors, err := readTensors(data[3])
	if err != nil {
		return nil, fmt.Errorf("%s: %w", Files[3], err)
	}
	if head := tensors["classifier.bias"]; head == nil || !slices.Equal(head.Shape, []int64{1}) {
		return nil, errors.New("it is no cross-encoder: it has no classifier with one output")
	}
	model, err := toONNX(c, tensors)
	if err != nil {
		return nil, err
	}
	session, err := newSession(library, model)
	if err != nil {
		return nil, fmt.Errorf("ONNX Runtime: %w", err)
	}
	return &CrossEncoder{session, tokenizer, min(maxPairTokens, c.Positions)}, nil
}

func newSession(library string, model []byte) (*ort.DynamicAdvancedSession, error) {
	starting.Lock()
	defer starting.Unlock()
	if !ort.IsInitialized() {
		ort.SetSharedLibraryPath(library)
		if err := ort.InitializeEnvironment(); err != nil {
			return nil, err
		}
	}
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	defer options.Destroy() //nolint:errcheck // it only frees memory
	// One thread for each pair: no thread spins, and a score does not depend on the number of cores.
	if err := options.SetIntraOpNumThreads(1); err != nil {
		return nil, err
	}
	return ort.NewDynamicAdvancedSessionWithONNXData(model, inputs, outputs, options)
}

// Score returns the model's logit for each text. Higher is more relevant.
func (e *CrossEncoder) Score(ctx context.Context, query string, texts []string) ([]float64, error) {
	t := e.tokenizer
	first := slices.Concat([]int64{t.start}, t.encode(query, maxQueryTokens), []int64{t.separator})
	scores := make([]float64, len(texts))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, text := range texts {
		group.Go(func() (err error) {
			if err = context.Cause(ctx); err == nil {
				scores[i], err = e.run(slices.Concat(first, t.encode(text, e.maxTokens-len(first)-1),
					[]int64{t.separator}), len(first))
			}
			return err
		})
	}
	return scores, group.Wait()
}

// run scores one pair, whose second text starts at the given position.
func (e *CrossEncoder) run(ids []int64, second int) (float64, error) {
	types, positions := make([]int64, len(ids)), make([]int64, len(ids))
	for i := range ids {
		positions[i] = int64(i)
		if i >= second {
			types[i] = 1
		}
	}
	var in []ort.Value
	for _, values := range [][]int64{ids, types, positions} {
		t, err := ort.NewTensor(ort.NewShape(int64(len(ids))), values)
		if err != nil {
			return 0, err
		}
		defer t.Destroy() //nolint:errcheck // it only frees memory
		in = append(in, t)
	}
	out, err := ort.NewEmptyTensor[float32](ort.NewShape(1, 1))
	if err != nil {
		return 0, err
	}
	defer out.Destroy() //nolint:errcheck // the same
	err = e.session.Run(in, []ort.Value{out})
	return float64(out.GetData()[0]), err
}
