package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"assay/artifacts/result"
	"assay/openapi/client"
)

func (c *cli) exportCommand() *cobra.Command {
	var zipPath, csvPath string
	var withoutSource bool
	cmd := &cobra.Command{
		Use:   "export RUN --zip FILE | --csv FILE",
		Short: "Write a run or a campaign as a checkable archive, or its trials as CSV",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path, n := csvPath, needStorage
			if zipPath != "" {
				path, n = zipPath, needWorkers
			} else if withoutSource {
				return errors.New("--without-source is for --zip; that archive's trials.csv is the CSV without source")
			}
			if path == "" {
				return errors.New("--zip or --csv needs the name of a file, or - for stdout")
			}
			var doc any = map[string]string{"subjectId": args[0], "file": path}
			summary := "Wrote " + path
			err := saveFile(path, func(w io.Writer) error {
				return c.withServer(cmd.Context(), n, func(ctx context.Context, s server) error {
					if zipPath == "" {
						in, err := body(s.GetTrialsCSV(ctx, args[0]))
						return copyAndClose(w, in, err)
					}
					a, err := exportArchive(ctx, s, args[0], withoutSource, w)
					doc = exported{a, path}
					summary = fmt.Sprintf("Wrote %s (%s). Cite it as %s",
						path, humanize.Bytes(uint64(result.OrZero(a.Size))), result.OrZero(a.Digest))
					return err
				})
			})
			if err != nil || path == "-" {
				return err
			}
			return c.print(doc, func(out *table) { out.line("%s", summary) })
		},
	}
	cmd.Flags().StringVar(&zipPath, "zip", "", "write the archive to this `file`; - for stdout")
	cmd.Flags().StringVar(&csvPath, "csv", "", "write a row for each trial to this `file`; - for stdout")
	cmd.Flags().BoolVar(&withoutSource, "without-source", false,
		"leave the evidence, and all else that may hold source code, out of the archive")
	cmd.MarkFlagsOneRequired("zip", "csv")
	cmd.MarkFlagsMutuallyExclusive("zip", "csv")
	return cmd
}

type exported struct {
	client.Archive
	File string `json:"file"`
}

func exportArchive(ctx context.Context, s server, id string, withoutSource bool, w io.Writer) (client.Archive, error) {
	a, err := decode[client.Archive](s.RequestArchive(ctx, id, client.ArchiveRequest{WithoutSource: &withoutSource}))
	wait, told := 20*time.Millisecond, false
	for err == nil && (a.Status == client.ArchiveStatusQueued || a.Status == client.ArchiveStatusBuilding) {
		wait = min(wait*3/2, time.Second)
		if wait == time.Second && !told {
			told = true
			progress(fmt.Sprintf("the archive is %s; a process with the role scheduler builds it", a.Status))
		}
		time.Sleep(wait)
		a, err = decode[client.Archive](s.GetArchive(ctx, a.ID))
	}
	if err != nil {
		return a, err
	} else if a.Status != client.ArchiveStatusReady {
		return a, fmt.Errorf("the archive could not be built: %s", a.Message)
	}
	if a.Message != "" {
		progress("warning: " + a.Message)
	}
	hash := sha256.New()
	in, err := body(s.DownloadArchive(ctx, a.ID))
	if err := copyAndClose(io.MultiWriter(w, hash), in, err); err != nil {
		return a, err
	}
	if got := fmt.Sprintf("%x", hash.Sum(nil)); got != result.OrZero(a.Sha256) {
		return a, fmt.Errorf("the archive was altered in the object store or on the way: its SHA-256 is %s, not %s",
			got, result.OrZero(a.Sha256))
	}
	return a, nil
}

// saveFile puts a file in place only when it is whole.
func saveFile(path string, write func(io.Writer) error) error {
	if path == "-" {
		return write(os.Stdout)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	// A device or a pipe cannot be replaced.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(write(file), file.Close())
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".assay-*.part")
	if err != nil {
		return fmt.Errorf("write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(file.Name())
	if err := errors.Join(write(file), file.Chmod(0o666&^userMask), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
