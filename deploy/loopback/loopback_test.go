package loopback_test

import (
	"net"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"assay/deploy/loopback"
)

func reserve(t *testing.T, preferred int) int {
	port, err := loopback.Reserve(preferred)
	require.NoError(t, err)
	t.Cleanup(func() { port.Close() })
	return port.Number
}

func TestAPortIsKeptForItsServer(t *testing.T) {
	port := reserve(t, 0)
	other, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
	require.NoError(t, err)
	defer unix.Close(other)
	require.ErrorIs(t, unix.Bind(other, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: port}), unix.EADDRINUSE)
	require.Equal(t, port, reserve(t, port))

	server, err := net.Listen("tcp", loopback.Address(port))
	require.NoError(t, err)
	defer server.Close()
	require.NotEqual(t, port, reserve(t, port), "it has a server now")
}
