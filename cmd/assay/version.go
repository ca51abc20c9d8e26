package main

import (
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"os"
)

// release is set by the Makefile.
var release = "dev"

func version() string { return release }

// buildID differs between any two binaries with different code.
func buildID() (string, error) {
	f, err := elf.Open("/proc/self/exe")
	if err != nil {
		return "", err
	}
	defer f.Close()
	var data []byte
	if note := f.Section(".note.go.buildid"); note != nil {
		data, err = note.Data()
	} else {
		data, err = os.ReadFile("/proc/self/exe")
	}
	return fmt.Sprintf("%x", sha256.Sum256(data)), err
}
