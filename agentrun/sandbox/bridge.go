package sandbox

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

// bridge joins a loopback port inside to a socket of the worker's.
type bridge struct {
	Address string
	Socket  string
}

// Serve makes a handler reachable on the sandbox's loopback, and returns its URL.
func (b *Box) Serve(handler http.Handler) (string, error) {
	listener, address, err := b.listen()
	if err != nil {
		return "", fmt.Errorf("open a socket for the sandbox: %w", err)
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	b.servers = append(b.servers, server)
	go server.Serve(listener) //nolint:errcheck // it ends when the box closes
	return "http://" + address, nil
}

func (b *Box) listen() (net.Listener, string, error) {
	if b.runtime.opts.Isolation == None {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, "", err
		}
		return l, l.Addr().String(), nil
	}
	sockets := filepath.Join(b.dir, "sockets")
	if err := os.MkdirAll(sockets, 0o755); err != nil {
		return nil, "", err
	}
	dir, err := os.Open(sockets)
	if err != nil {
		return nil, "", err
	}
	defer dir.Close()
	// Listen through the folder's descriptor: the real path may be over the 108 bytes that a socket's can have.
	port := strconv.Itoa(firstPort + len(b.bridges))
	l, err := net.ListenUnix("unix", &net.UnixAddr{Name: fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), port)})
	if err != nil {
		return nil, "", err
	}
	l.SetUnlinkOnClose(false) // by then the descriptor's number means something else
	if err := os.Chmod(filepath.Join(sockets, port), 0o666); err != nil {
		return nil, "", errors.Join(err, l.Close())
	}
	br := bridge{Address: "127.0.0.1:" + port, Socket: b.Mount(sockets, socketsTarget) + "/" + port}
	b.bridges = append(b.bridges, br)
	return l, br.Address, nil
}

func (b bridge) open() error {
	listener, err := net.Listen("tcp4", b.Address)
	if err != nil {
		return err
	}
	go func() {
		for {
			inside, err := listener.Accept()
			if err != nil {
				time.Sleep(50 * time.Millisecond) // out of descriptors: wait for some to be closed
				continue
			}
			go b.forward(inside)
		}
	}()
	return nil
}

func (b bridge) forward(inside net.Conn) {
	defer inside.Close()
	outside, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: b.Socket})
	if err != nil {
		return
	}
	defer outside.Close()
	go func() {
		io.Copy(outside, inside) //nolint:errcheck // either side may hang up
		outside.CloseWrite()     //nolint:errcheck // the same
	}()
	io.Copy(inside, outside) //nolint:errcheck // the same
}
