package bert

import (
	"encoding/binary"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const vocabulary = "[UNK]\n[CLS]\n[SEP]\nun\n##able\n_\n(\ncafe\n中\n"

func TestWordPiece(t *testing.T) {
	tokens, err := newTokenizer(vocabulary, true)
	require.NoError(t, err)
	require.Equal(t, []int64{3, 4, 5, 7, 6, 8, 8, 0, 0},
		tokens.encode("Unable_Café(中中\x00 unknown "+strings.Repeat("able", 30), 20))
	require.Equal(t, []int64{3}, tokens.encode("unable", 1))
}

func FuzzWordPiece(f *testing.F) {
	tokens, _ := newTokenizer(vocabulary, true)
	f.Add("un able \xff (((((((((((")
	f.Fuzz(func(t *testing.T, text string) { require.LessOrEqual(t, len(tokens.encode(text, 8)), 8) })
}

func FuzzSafetensors(f *testing.F) {
	for _, header := range []string{
		`{"a":{"data_offsets":[0,4]}}`, `{"a":{"data_offsets":[2,99]}}`, `{"a":null}`, `[`,
	} {
		f.Add(append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header+"data"...))
	}
	f.Add([]byte("version https://git-lfs"))
	f.Fuzz(func(t *testing.T, file []byte) {
		tensors, _ := readTensors(file)
		for _, tensor := range tensors {
			require.Len(t, tensor.data, int(tensor.Offsets[1]-tensor.Offsets[0]))
		}
	})
}

func TestAModelOfAnotherKindIsRefusedWithTheCause(t *testing.T) {
	weights := func(header string) string {
		return string(binary.LittleEndian.AppendUint64(nil, uint64(len(header)))) + header
	}
	const config = `{"model_type": "bert", "hidden_act": "gelu", "hidden_size": 2, "num_attention_heads": 1,
		"num_hidden_layers": 1, "max_position_embeddings": 512}`
	for want, changed := range map[string]map[string]string{
		`it is a "roberta" model`:    {"config.json": strings.Replace(config, "bert", "roberta", 1)},
		"vocab.txt lacks [SEP]":      {"vocab.txt": "[UNK]\n[CLS]"},
		"not a safetensors file":     {"model.safetensors": "version https://git-lfs"},
		"classifier with one output": {"model.safetensors": weights(`{"classifier.bias": {"shape": [2]}}`)},
		"has no tensor":              {},
	} {
		dir, files := t.TempDir(), map[string]string{
			"config.json": config, "tokenizer_config.json": "{}", "vocab.txt": "[UNK]\n[CLS]\n[SEP]",
			"model.safetensors": weights(`{"classifier.bias": {"shape": [1]}}`),
		}
		maps.Copy(files, changed)
		for name, text := range files {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
		}
		_, err := Load("", dir)
		require.ErrorContains(t, err, want)
	}
}
