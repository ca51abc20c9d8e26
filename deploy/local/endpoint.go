package local

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"assay/deploy/loopback"
)

const (
	endpointFile    = "endpoint.json"
	endpointVersion = 1
)

// Endpoint is where a service listens, and its generated credentials.
type Endpoint struct {
	FormatVersion int    `json:"formatVersion"`
	Port          int    `json:"port"`
	User          string `json:"user"`
	Password      string `json:"password"`
}

// Address is the service's host and port.
func (e Endpoint) Address() string { return loopback.Address(e.Port) }

// DatabaseURL is the connection string for [Postgres].
func (e Endpoint) DatabaseURL() string {
	return fmt.Sprintf("postgres://%s:%s@%s/postgres?sslmode=disable", e.User, e.Password, e.Address())
}

func readEndpoint(dir string) (Endpoint, error) {
	path := filepath.Join(dir, endpointFile)
	data, err := os.ReadFile(path)
	if err != nil {
		return Endpoint{}, err
	}
	var e Endpoint
	if err := json.Unmarshal(data, &e); err != nil {
		return e, fmt.Errorf("read %s: %w", path, err)
	}
	if e.FormatVersion > endpointVersion {
		return e, fmt.Errorf("%s was written by a newer Assay; upgrade this one", path)
	}
	return e, nil
}

// credentials returns the saved endpoint, or saves a new one that has no port yet.
func credentials(dir string) (Endpoint, error) {
	e, err := readEndpoint(dir)
	if errors.Is(err, fs.ErrNotExist) {
		e = Endpoint{FormatVersion: endpointVersion, User: "assay", Password: rand.Text()}
		err = e.write(dir)
	}
	return e, err
}

// reservePort keeps the last port while it is free, so that a saved mc alias goes on working.
func (e *Endpoint) reservePort(dir string, portRequired bool) (*loopback.Port, error) {
	port, err := loopback.Reserve(e.Port)
	if err != nil || port.Number == e.Port {
		return port, err
	}
	if portRequired {
		return nil, errors.Join(fmt.Errorf(
			"another program has port %d, where running processes expect this service", e.Port), port.Close())
	}
	e.Port = port.Number
	return port, e.write(dir)
}

// write is synced and atomic: the file holds the database's only password.
func (e Endpoint) write(dir string) error {
	path := filepath.Join(dir, endpointFile)
	f, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(f).Encode(e), f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}
