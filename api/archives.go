package api

import (
	"cmp"
	"context"
	"io"
	"net/http"

	"assay/jobs"
	"assay/jobs/domain"
)

const zipType = "application/zip"

// ArchiveRequest says what to keep out of an archive.
type ArchiveRequest struct {
	WithoutSource bool `json:"withoutSource,omitempty" doc:"Leave out the evidence, and all else that may hold source code."`
}

// RejudgingList has an item for each of an archive's runs.
type RejudgingList struct {
	Items []jobs.Rejudging `json:"items" nullable:"false"`
}

func (s *server) addArchives() {
	request := operation("requestArchive", http.MethodPost, "/api/runs/{id}/archive",
		"Have the ZIP of an ended run or campaign built, unless it is kept already")
	request.DefaultStatus = http.StatusAccepted
	route(s, request, func(ctx context.Context, in *struct {
		ByID
		Body *ArchiveRequest
	},
	) (*domain.Archive, error) {
		return s.Runs.RequestArchive(ctx, in.ID, cmp.Or(in.Body, &ArchiveRequest{}).WithoutSource)
	})
	route(s, operation("getArchive", http.MethodGet, "/api/archives/{id}",
		"Say whether an archive is ready, and give its digest"),
		func(ctx context.Context, in *ByID) (*domain.Archive, error) { return s.Runs.Store.Archive(ctx, in.ID) })
	fileRoute(s, operation("downloadArchive", http.MethodGet, "/api/archives/{id}/zip",
		"Download an archive that is ready"), zipType,
		func(ctx context.Context, in *ByID) (servedFile, error) {
			a, body, err := s.Runs.OpenArchive(ctx, in.ID)
			if err != nil {
				return servedFile{}, err
			}
			return servedFile{"assay-" + a.SubjectID + ".zip", func(w io.Writer) error {
				defer body.Close()
				_, err := io.Copy(w, body)
				return err
			}}, nil
		})
	uploadRoute(s, operation("importArchive", http.MethodPost, "/api/import",
		"Restore an archive's runs, all or none"), zipType, "An archive.",
		func(ctx context.Context, in *upload) (jobs.ImportedArchive, error) {
			return s.Runs.Import(ctx, in.file)
		})
	uploadRoute(s, created(operation("rejudgeArchive", http.MethodPost, "/api/rejudge",
		"Queue runs that judge an archive's patches again, without importing it")),
		zipType, "An archive.", func(ctx context.Context, in *upload) (list RejudgingList, err error) {
			list.Items, err = s.Runs.Rejudge(ctx, in.file)
			return list, err
		})
}
