package api

import (
	"cmp"
	"context"
	"io"
	"net/http"

	"assay/jobs/domain"
)

const zipType = "application/zip"

// ArchiveRequest says what to keep out of an archive.
type ArchiveRequest struct {
	WithoutSource bool `json:"withoutSource,omitempty" doc:"Leave out the evidence, and all else that may hold source code."`
}

// Archive is the ZIP file of a run or a campaign.
type Archive struct {
	ID            string               `json:"id"`
	SubjectID     string               `json:"subjectId" doc:"The run or the campaign."`
	WithoutSource bool                 `json:"withoutSource"`
	Status        domain.ArchiveStatus `json:"status" enum:"queued,building,ready,failed"`
	Message       string               `json:"message" doc:"Why it failed, or what it lacks."`
	Digest        *string              `json:"digest" doc:"What to cite: the hash of its manifest, which has the hashes of all else."`
	SHA256        *string              `json:"sha256" doc:"Of the file, to check a download with."`
	Size          *int64               `json:"size"`
}

// ImportedArchive is what an archive has become here.
type ImportedArchive struct {
	ID          string `json:"id" doc:"That of its campaign, or else of its run. Ids are kept."`
	Digest      string `json:"digest"`
	AlreadyHere bool   `json:"alreadyHere" doc:"All its runs were here before, and none was changed."`
	Items       []Run  `json:"items" nullable:"false"`
}

// Rejudging is the run that judges the patches of one of an archive's runs again.
type Rejudging struct {
	ArchivedRunID string `json:"archivedRunId"`
	Run           *Run   `json:"run,omitempty" doc:"It has a trial for each judged one whose task this deployment has."`
	Message       string `json:"message" doc:"Why there is no run."`
}

// RejudgingList has an item for each of an archive's runs.
type RejudgingList struct {
	Items []Rejudging `json:"items" nullable:"false"`
}

func (s *server) addArchives() {
	request := operation("requestArchive", http.MethodPost, "/api/runs/{id}/archive",
		"Have the ZIP of an ended run or campaign built, unless it is kept already")
	request.DefaultStatus = http.StatusAccepted
	route(s, request, func(ctx context.Context, in *struct {
		ByID
		Body *ArchiveRequest
	},
	) (*Archive, error) {
		a, err := s.Runs.Exporter.Request(ctx, in.ID, cmp.Or(in.Body, &ArchiveRequest{}).WithoutSource)
		return (*Archive)(a), err
	})
	route(s, operation("getArchive", http.MethodGet, "/api/archives/{id}",
		"Say whether an archive is ready, and give its digest"),
		func(ctx context.Context, in *ByID) (*Archive, error) {
			a, err := s.Runs.Exporter.Archive(ctx, in.ID)
			return (*Archive)(a), err
		})
	fileRoute(s, operation("downloadArchive", http.MethodGet, "/api/archives/{id}/zip",
		"Download an archive that is ready"), zipType,
		func(ctx context.Context, in *ByID) (servedFile, error) {
			a, body, err := s.Runs.Exporter.Open(ctx, in.ID)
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
		"Restore an archive's runs, all or none"), zipType, "An archive.", s.importArchive)
	uploadRoute(s, created(operation("rejudgeArchive", http.MethodPost, "/api/rejudge",
		"Queue runs that judge an archive's patches again, without importing it")),
		zipType, "An archive.", s.rejudgeArchive)
}

func (s *server) importArchive(ctx context.Context, in *upload) (ImportedArchive, error) {
	imported, err := s.Runs.Importer.Import(ctx, in.file)
	if err != nil {
		return ImportedArchive{}, err
	}
	runs, err := s.runBodies(ctx, imported.Runs)
	return ImportedArchive{imported.ID, imported.Digest, imported.AlreadyHere, runs}, err
}

func (s *server) rejudgeArchive(ctx context.Context, in *upload) (list RejudgingList, _ error) {
	started, err := s.Runs.Importer.Rejudge(ctx, in.file)
	if err != nil {
		return list, err
	}
	for _, r := range started {
		item := Rejudging{ArchivedRunID: r.ArchivedRunID, Message: r.Message}
		if r.Run != nil {
			totals, err := s.Runs.Results.Totals(ctx, r.Run)
			if err != nil {
				return list, err
			}
			item.Run = new(runBody(r.Run, totals))
		}
		list.Items = append(list.Items, item)
	}
	return list, nil
}
