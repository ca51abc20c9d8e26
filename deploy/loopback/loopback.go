// Package loopback keeps a port of 127.0.0.1 for a server that is yet to start.
//
// A port that was only seen to be free may be given to another process before a
// slow server binds it. Linux gives no one a port that a socket is bound to. Yet
// while that socket does not listen, a server that names the port and sets
// SO_REUSEADDR may have it, and PostgreSQL and every Go program set that.
package loopback

import (
	"fmt"
	"net"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// Port is reserved until it is closed.
type Port struct {
	Number int
	socket *os.File
}

// Address is the host and port of a server on this machine.
func Address(port int) string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(port)) }

// Reserve takes the preferred port, or any other if that is 0 or has a server.
func Reserve(preferred int) (*Port, error) {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("reserve a port: %w", err)
	}
	p := &Port{socket: os.NewFile(uintptr(fd), "port")}
	if p.Number, err = bind(fd, preferred); err != nil {
		p.Close()
		return nil, fmt.Errorf("reserve a port: %w", err)
	}
	return p, nil
}

func bind(fd, preferred int) (int, error) {
	if err := unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1); err != nil {
		return 0, err
	}
	host := [4]byte{127, 0, 0, 1}
	if unix.Bind(fd, &unix.SockaddrInet4{Addr: host, Port: preferred}) != nil {
		if err := unix.Bind(fd, &unix.SockaddrInet4{Addr: host}); err != nil {
			return 0, err
		}
	}
	address, err := unix.Getsockname(fd)
	if err != nil {
		return 0, err
	}
	return address.(*unix.SockaddrInet4).Port, nil
}

// Close gives the port up. A server that has it keeps it.
func (p *Port) Close() error { return p.socket.Close() }
