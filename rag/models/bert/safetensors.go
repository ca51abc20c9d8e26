package bert

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
)

// tensor is an entry of a safetensors file.
type tensor struct {
	Type    string    `json:"dtype"`
	Shape   []int64   `json:"shape"`
	Offsets [2]uint64 `json:"data_offsets"`
	data    []byte
}

// readTensors reads a length, a JSON header of that length, and the data that the header points into.
func readTensors(file []byte) (map[string]*tensor, error) {
	if len(file) < 8 || binary.LittleEndian.Uint64(file) > uint64(len(file)-8) {
		return nil, errors.New("it is not a safetensors file")
	}
	end := 8 + binary.LittleEndian.Uint64(file)
	var tensors map[string]*tensor
	if err := json.Unmarshal(file[8:end], &tensors); err != nil {
		return nil, fmt.Errorf("its header: %w", err)
	}
	delete(tensors, "__metadata__")
	for name, t := range tensors {
		if t == nil || t.Offsets[0] > t.Offsets[1] || t.Offsets[1] > uint64(len(file))-end {
			return nil, fmt.Errorf("it ends before the tensor %.100s", name)
		}
		t.data = file[end+t.Offsets[0] : end+t.Offsets[1]]
	}
	return tensors, nil
}
