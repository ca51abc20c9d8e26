package local

import (
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestThePasswordIsPrivateAndNeverReplaced(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, endpointFile)
	made, err := credentials(dir)
	require.NoError(t, err)
	again, err := credentials(dir)
	require.NoError(t, err)
	require.Equal(t, made, again)
	info, err := os.Stat(path)
	require.NoError(t, err)
	require.EqualValues(t, 0o600, info.Mode())

	for text, want := range map[string]string{`{"password": "cut`: path, `{"formatVersion": 2}`: "a newer Assay"} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		_, err = credentials(dir)
		require.ErrorContains(t, err, want)
	}
}

func TestATakenPortIsGivenUpUnlessProcessesExpectTheServiceThere(t *testing.T) {
	other, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer other.Close()
	dir, taken := t.TempDir(), other.Addr().(*net.TCPAddr).Port
	e := Endpoint{Port: taken}
	_, err = e.reservePort(dir, true)
	require.ErrorContains(t, err, "another program has port")

	port, err := e.reservePort(dir, false)
	require.NoError(t, err)
	defer port.Close()
	saved, err := readEndpoint(dir)
	require.NoError(t, err)
	require.Equal(t, port.Number, saved.Port)
	require.NotEqual(t, taken, saved.Port)
}
