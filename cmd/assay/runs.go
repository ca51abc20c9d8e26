package main

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"assay/artifacts/result"
	"assay/openapi/client"
)

const pageSize int64 = 500

func (c *cli) runsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "runs",
		Short: "List runs, or act on one",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return c.withServer(cmd.Context(), needStorage, c.listRuns)
		},
	}
	add := func(verb, short string, act func(ctx context.Context, s server, id string) error) {
		cmd.AddCommand(&cobra.Command{
			Use: verb + " RUN", Short: short, Args: cobra.ExactArgs(1),
			RunE: func(cmd *cobra.Command, args []string) error {
				return c.withServer(cmd.Context(), needStorage, func(ctx context.Context, s server) error {
					return act(ctx, s, args[0])
				})
			},
		})
	}
	add("show", "Print a run and its trials", func(ctx context.Context, s server, id string) error {
		_, err := c.show(ctx, s, id)
		return err
	})
	add("stop", "Stop a run, keeping its results and evidence", func(ctx context.Context, s server, id string) error {
		run, err := decode[client.Run](s.StopRun(ctx, id))
		if err != nil {
			return err
		}
		if run.FinishedAt == nil {
			return fmt.Errorf("the run was asked to stop, and is still %s", run.Status)
		}
		return c.print(run, func(out *table) { out.line("run %s is %s", run.ID, run.Status) })
	})
	cmd.AddCommand(c.skipCommand(), c.unskipCommand())
	add("delete", "Delete an ended run and its evidence", func(ctx context.Context, s server, id string) error {
		empty, err := body(s.DeleteRun(ctx, id))
		if err != nil {
			return err
		}
		defer empty.Close()
		return c.print(map[string]string{"id": id}, func(out *table) { out.line("run %s is deleted", id) })
	})
	cmd.AddCommand(&cobra.Command{
		Use: "restart RUN", Short: "Run an ended run's request again, as a new run", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.start(cmd.Context(), func(ctx context.Context, s server) (*http.Response, error) {
				defer explainWait(true)()
				return s.RestartRun(ctx, args[0])
			})
		},
	})
	return cmd
}

func (c *cli) listRuns(ctx context.Context, s server) error {
	runs, err := allPages(func(cursor *string) ([]client.Run, *string, error) {
		params := &client.ListRunsParams{Limit: new(pageSize), Cursor: cursor}
		page, err := decode[client.RunPage](s.ListRuns(ctx, params))
		return page.Items, page.Next, err
	})
	if err != nil {
		return err
	}
	return c.print(map[string]any{"items": runs}, func(out *table) {
		out.row("RUN", "CREATED", "STATUS", "BENCHMARK", "AGENT", "MODEL", "VERIFIED")
		for _, r := range runs {
			out.row(r.ID, r.CreatedAt.Local().Format(time.DateTime), r.Status, r.Benchmark, r.Agent,
				result.OrZero(r.Model), verifiedOf(r))
		}
	})
}

// verifiedOf gives a run's rates as one cell of a table.
func verifiedOf(run client.Run) string {
	if run.SoundRates == nil {
		return verifiedOfAll(run)
	}
	return verifiedOfAll(run) + "; on sound tasks " + verifiedOfSound(*run.SoundRates)
}

func verifiedOfSound(rates client.SoundRates) string {
	r, text := rates.Verified, "not measured"
	if r.Rate != nil {
		text = fmt.Sprintf("%d of %d, %.1f %% [%.1f, %.1f]", r.Yes, r.Of, 100**r.Rate, 100**r.Low, 100**r.High)
	}
	if r.Open > 0 {
		text += fmt.Sprintf(", %d open", r.Open)
	}
	return fmt.Sprintf("%s, %s left out", text, english.Plural(int(rates.UnsoundTasks), "unsound task", ""))
}

// verifiedOfAll gives a run's rate, and accounts for the trials that it does not settle.
func verifiedOfAll(run client.Run) string {
	s := run.Rates.Verified
	text := fmt.Sprintf("%d of %d", s.Yes, s.Of)
	if s.Of == 0 && s.LeftOut > 0 {
		text = "not measured"
	}
	if s.Open > 0 {
		text += fmt.Sprintf(", %d open", s.Open)
	}
	if s.TasksLeftOut > 0 {
		text += fmt.Sprintf(", %s left out", english.Plural(int(s.TasksLeftOut), "task", ""))
	}
	if rest := run.Counts.Planned - s.Of - s.LeftOut; rest > 0 {
		text += fmt.Sprintf(", %d not judged", rest)
	}
	return text
}

// runDocument is what assay run --json prints.
type runDocument struct {
	client.Run
	Trials []client.Trial `json:"trials"`
}

func allTrials[T any](ctx context.Context, s server, runID string) ([]T, error) {
	return allPages(func(cursor *string) ([]T, *string, error) {
		page, err := decode[struct {
			Items []T
			Next  *string
		}](s.ListTrials(ctx, runID, &client.ListTrialsParams{Limit: new(pageSize), Cursor: cursor}))
		return page.Items, page.Next, err
	})
}

// show prints a run with its trials.
func (c *cli) show(ctx context.Context, s server, id string) (doc runDocument, err error) {
	if doc.Run, err = decode[client.Run](s.GetRun(ctx, id)); err != nil {
		return doc, err
	}
	if doc.Trials, err = allTrials[client.Trial](ctx, s, id); err != nil {
		return doc, err
	}
	return doc, c.print(doc, func(out *table) {
		out.row("TASK", "PASSED", "PERFORMED", "PRESERVED", "VERIFIED", "REASON", "TRIAL")
		for _, t := range doc.Trials {
			task, reason := t.TaskKey, result.OrZero(t.Reason)
			if doc.Repeats > 1 {
				task += fmt.Sprintf(" #%d", t.Repeat)
			}
			if t.Status != client.TrialStatusJudged {
				reason = fmt.Sprintf("(%s) %s", t.Status, reason)
			}
			if t.TimedOut {
				reason += ", timed out"
			} else if t.OverBudget {
				reason += ", over budget"
			}
			if compliance := result.OrZero(t.SetupCompliance); compliance != "" && compliance != "conformant" {
				reason += ", " + compliance
			}
			out.row(task, verdict(t.Passed), verdict(t.Performed), verdict(t.Preserved), verdict(t.Verified),
				reason, t.ID)
		}
		n := doc.Counts
		out.line("\nRun %s is %s. Verified: %s. Judged %d, error %d, skipped %d, stopped %d, retried %d.",
			doc.ID, doc.Status, verifiedOfAll(doc.Run), n.Judged, n.Error, n.Skipped, n.Stopped, n.Retried)
		if doc.SoundRates != nil {
			out.line("Verified on sound tasks: %s.", verifiedOfSound(*doc.SoundRates))
		}
		if p := doc.Rates.Preserved; p.Of > 0 {
			out.line("Preserved: yes %d, no %d, open %d. To see why: assay diff TRIAL", p.Yes, p.Of-p.Yes-p.Open,
				p.Open)
		}
	})
}
