package database

import (
	"bytes"
	"database/sql/driver"
	"encoding/json"
)

// JSON is the value of a jsonb column.
type JSON struct {
	// Text is what a query read. It is nil for NULL.
	Text  json.RawMessage
	value any
}

// JSONOf returns a value to write. It is encoded only as it is sent.
func JSONOf(value any) JSON { return JSON{value: value} }

// Value replaces NUL, which jsonb refuses and an agent's text may hold.
func (j JSON) Value() (driver.Value, error) {
	data, err := json.Marshal(j.value)
	for i := 0; i < len(data); i++ {
		if data[i] == '\\' {
			i++
			if bytes.HasPrefix(data[i:], []byte("u0000")) {
				copy(data[i:], "ufffd")
			}
		}
	}
	return data, err
}

// ScanBytes is how pgx reads the column.
func (j *JSON) ScanBytes(text []byte) error {
	j.Text = bytes.Clone(text)
	return nil
}

// Decode unmarshals what was read. NULL leaves into as it is.
func (j JSON) Decode(into any) error {
	if j.Text == nil {
		return nil
	}
	return json.Unmarshal(j.Text, into)
}
