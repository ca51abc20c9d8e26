package syntax

import (
	"context"
	"fmt"
	"io/fs"
	"os"
)

// ReadJava returns a Java file under root, decoded. A link cannot lead out of
// root. What is not a plain file counts as absent.
func ReadJava(root *os.Root, path string) ([]byte, error) {
	info, err := root.Stat(path)
	switch {
	case err != nil || !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	case info.Size() > MaxBytes:
		return nil, fmt.Errorf("%s is %w: larger than %d bytes", path, ErrLimit, MaxBytes)
	}
	data, err := root.ReadFile(path)
	return DecodeJava(data), err
}

// ParseJava is [ReadJava], then [Parse].
func ParseJava(ctx context.Context, root *os.Root, path string) (*Node, []byte, error) {
	src, err := ReadJava(root, path)
	if err != nil {
		return nil, nil, err
	}
	tree, err := Parse(ctx, Java(), src)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	return tree, src, nil
}
