package local

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"

	"assay/deploy/toolchain"
)

// definition is what differs between the services.
type definition struct {
	spec    toolchain.Spec
	prepare func(*jail, Endpoint) error
	command func(*jail, Endpoint) *exec.Cmd
	probe   func(context.Context, Endpoint) error
}

var definitions = map[Service]definition{
	Postgres: {toolchain.Postgres, preparePostgres, postgresCommand, probePostgres},
	MinIO:    {toolchain.MinIO, func(*jail, Endpoint) error { return nil }, minioCommand, probeMinIO},
}

// cluster is named after the major version, whose files no other can open.
const cluster = "18"

func preparePostgres(j *jail, e Endpoint) error {
	final := filepath.Join(j.hostData, cluster)
	if _, err := os.Stat(final); !errors.Is(err, fs.ErrNotExist) {
		// No server is left (see newServer), but after a crash this file names
		// a process id that may be in use again.
		return errors.Join(err, os.RemoveAll(filepath.Join(final, "postmaster.pid")))
	}
	// Made under another name, so that an interrupted initdb is not taken for a database.
	if err := errors.Join(os.RemoveAll(final+".new"), j.writeFile("password", e.Password)); err != nil {
		return err
	}
	defer os.Remove(filepath.Join(j.hostData, "password"))
	out, err := j.command("initdb", "--pgdata", cluster+".new", "--username", e.User, "--pwfile", "password",
		"--auth", "scram-sha-256", "--encoding", "UTF8", "--locale", "C").CombinedOutput()
	if err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, out)
	}
	return os.Rename(final+".new", final)
}

func postgresCommand(j *jail, e Endpoint) *exec.Cmd {
	// No Unix socket: its path could pass the kernel's limit of 108 bytes.
	return j.command("postgres", "-D", cluster, "-p", strconv.Itoa(e.Port),
		"-c", "listen_addresses=127.0.0.1", "-c", "unix_socket_directories=",
		"-c", "max_connections=300", "-c", "jit=off", "-c", "timezone=GMT", "-c", "log_timezone=GMT")
}

func probePostgres(ctx context.Context, e Endpoint) error {
	conn, err := pgconn.Connect(ctx, e.DatabaseURL())
	if err != nil {
		return err
	}
	return conn.Close(ctx)
}

func minioCommand(j *jail, e Endpoint) *exec.Cmd {
	cmd := j.command("minio", "server", "--quiet", "--address", e.Address(), filepath.Join(j.data, "objects"))
	cmd.Env = append(cmd.Env, "MINIO_ROOT_USER="+e.User, "MINIO_ROOT_PASSWORD="+e.Password,
		"MINIO_UPDATE=off", "MINIO_BROWSER=off", "MINIO_CALLHOME_ENABLE=off")
	return cmd
}

func probeMinIO(ctx context.Context, e Endpoint) error {
	// Unlike /ready, this route waits until objects can be written.
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+e.Address()+"/minio/health/cluster", nil)
	if err != nil {
		return err
	}
	req.Close = true
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return errors.New(resp.Status)
	}
	return nil
}
