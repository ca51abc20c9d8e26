package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/store/db"
)

// byID reads and converts one row. An id that is no UUID is not found, where Postgres would call it a syntax error.
func byID[Row, Value any](
	ctx context.Context,
	noun, id string,
	query func(context.Context, string) (Row, error),
	convert func(Row) (*Value, error),
) (*Value, error) {
	if parsed, err := uuid.Parse(id); err == nil {
		row, err := query(ctx, parsed.String())
		if err == nil {
			return convert(row)
		} else if !errors.Is(err, pgx.ErrNoRows) {
			return nil, err
		}
	}
	return nil, fmt.Errorf("%s %.100q: %w", noun, id, ErrNotFound)
}

// each turns a conversion of one row into one of a query's results, as in each(toRun)(q.Runs(ctx)).
func each[Row, Value any](convert func(Row) (Value, error)) func([]Row, error) ([]Value, error) {
	return func(rows []Row, err error) ([]Value, error) {
		values := make([]Value, len(rows))
		for i := 0; i < len(rows) && err == nil; i++ {
			values[i], err = convert(rows[i])
		}
		if err != nil {
			return nil, err
		}
		return values, nil
	}
}

func toRun(row db.Run) (*domain.Run, error) {
	run := &domain.Run{
		ID:            row.ID,
		Seq:           row.Seq,
		Status:        domain.RunStatus(row.Status),
		Message:       row.Message,
		StopRequested: row.StopRequested,
		Queue:         row.Queue,
		Traceparent:   row.Traceparent,
		RestartOf:     row.RestartOf,
		CampaignID:    row.CampaignID,
		Imported:      row.Imported,
		PrunedAt:      row.PrunedAt,
		LastEvent:     row.LastEvent,
		Spend:         domain.Spend{SpentTokens: row.SpentTokens, SpentUSD: row.SpentUSD},
		CreatedAt:     row.CreatedAt,
		StartedAt:     row.StartedAt,
		FinishedAt:    row.FinishedAt,
	}
	return run, row.Settings.Decode(&run.Settings)
}

func toTrial(row db.Trial) (*domain.Trial, error) {
	t := &domain.Trial{
		ID:       row.ID,
		RunID:    row.RunID,
		Position: row.Position,
		Phase:    domain.Phase(row.Phase),
		Claimed:  row.Claimed,
		Leased:   row.LeaseExpiresAt != nil,
		Epoch:    row.Epoch,
		Faults:   row.Faults,
		Worker:   row.Worker,
		Cancel:   result.Status(row.Cancel),
	}
	return t, errors.Join(row.Task.Decode(&t.Task), row.Record.Decode(&t.Record))
}

func toCampaign(row db.Campaign) (*domain.Campaign, error) {
	return &domain.Campaign{
		ID:           row.ID,
		Seq:          row.Seq,
		Name:         row.Name,
		Request:      row.Request.Text,
		BudgetTokens: row.BudgetTokens,
		BudgetUSD:    row.BudgetUSD,
		CreatedAt:    row.CreatedAt,
	}, nil
}

func toArchive(row db.ArchiveState) (*domain.Archive, error) {
	return &domain.Archive{
		ID:            row.ID,
		SubjectID:     row.SubjectID,
		WithoutSource: row.WithoutSource,
		Status:        domain.ArchiveStatus(row.Status),
		Message:       row.Message,
		Digest:        row.Digest,
		SHA256:        row.SHA256,
		Size:          row.Size,
	}, nil
}

func toWorker(row db.WorkersRow) (*domain.Worker, error) {
	w := &domain.Worker{
		ID:       row.ID,
		Queue:    row.Queue,
		Offers:   row.Offers,
		Draining: row.Draining,
		Trials:   int(row.Trials),
		SeenAt:   row.SeenAt,
	}
	return w, row.About.Decode(&w.About)
}

func toAudit(row db.Audit) (*domain.Audit, error) {
	a := &domain.Audit{TaskKey: row.TaskKey, Agent: row.Agent, Fingerprint: row.Fingerprint}
	return a, row.Finding.Decode(&a.Finding)
}

func toCounts(row db.CountsRow) domain.Counts {
	return domain.Counts{
		Planned:    int(row.Planned),
		Queued:     int(row.Queued),
		Active:     int(row.Active),
		Judged:     int(row.Judged),
		Error:      int(row.Error),
		Skipped:    int(row.Skipped),
		Stopped:    int(row.Stopped),
		Passed:     int(row.Passed),
		Performed:  int(row.Performed),
		Preserved:  int(row.Preserved),
		Verified:   int(row.Verified),
		Unmeasured: int(row.Unmeasured),
		Retried:    int(row.Retried),
	}
}
