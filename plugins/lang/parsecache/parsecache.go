// Package parsecache lets the calls of one verdict, which are separate processes, parse each text once.
//
// A module returns what it parsed as part of its answer, which the project's code
// cannot write to. The evaluator shows that, unread, to the later calls. Entries
// are found by the digest of their input, so none can be stale.
package parsecache

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"sync"

	"assay/plugins/sdk"
)

// maxBytes bounds what one call adds. What does not fit is parsed again by the next call that needs it.
const maxBytes = 16 << 20

// Key says what was made, and from which input.
type Key struct {
	Kind   string
	Digest [sha256.Size]byte
}

// Entries are encoded values.
type Entries map[Key][]byte

type cache struct {
	// earlier reads the entries of earlier calls, so that a call that parses nothing pays nothing.
	earlier func() (Entries, error)

	mutex sync.Mutex
	added Entries
	size  int
}

type contextKey struct{}

// Around gives a module the cache of its verdict, for [Once] to find in the context.
func Around(module sdk.Module) sdk.Module {
	return func(ctx context.Context, req sdk.Request, log io.Writer) (sdk.Response, error) {
		c := &cache{added: Entries{}, earlier: sync.OnceValues(func() (Entries, error) { return read(req.ParsedDir) })}
		resp, err := module(context.WithValue(ctx, contextKey{}, c), req, log)
		if err == nil && len(c.added) > 0 && hasRoom(resp, c.size) {
			resp.Parsed, err = encode(c.added)
		}
		return resp, err
	}
}

// hasRoom keeps entries from making an answer so large that it is refused. Their encoding less than doubles them.
func hasRoom(resp sdk.Response, size int) bool {
	answer, err := json.Marshal(resp)
	return err == nil && len(answer)+2*size < sdk.MaxResponseBytes
}

// Once returns what compute gives for an input, from the cache if it is there. T must
// survive package gob. Errors are not kept. Without a cache in the context, it only computes.
func Once[T any](ctx context.Context, kind string, input []byte, compute func() (T, error)) (T, error) {
	c, cached := ctx.Value(contextKey{}).(*cache)
	if !cached {
		return compute()
	}
	key := Key{kind, sha256.Sum256(input)}
	if data := c.get(key); data != nil {
		if value, err := decode[T](data); err == nil {
			return value, nil
		}
	}
	value, err := compute()
	// Once the context has ended, the value may be one that was cut short.
	if err != nil || ctx.Err() != nil {
		return value, err
	}
	data, err := encode(value)
	if err == nil {
		c.put(key, data)
	}
	return value, err
}

func (c *cache) get(key Key) []byte {
	// A cache that cannot be read only costs time.
	if earlier, _ := c.earlier(); earlier[key] != nil {
		return earlier[key]
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.added[key]
}

func (c *cache) put(key Key, data []byte) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if size := c.size + len(key.Kind) + len(key.Digest) + len(data); size <= maxBytes {
		c.added[key], c.size = data, size
	}
}

func read(dir string) (Entries, error) {
	if dir == "" {
		return nil, nil
	}
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	all := Entries{}
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(dir, file.Name()))
		if err != nil {
			return nil, err
		}
		entries, err := Decode(data)
		if err != nil {
			return nil, err
		}
		maps.Copy(all, entries)
	}
	return all, nil
}

// Decode reads [sdk.Response.Parsed].
func Decode(parsed []byte) (Entries, error) { return decode[Entries](parsed) }

func encode(value any) ([]byte, error) {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(value); err != nil {
		return nil, fmt.Errorf("keep what was parsed: %w", err)
	}
	return data.Bytes(), nil
}

func decode[T any](data []byte) (value T, err error) {
	err = gob.NewDecoder(bytes.NewReader(data)).Decode(&value)
	return value, err
}
