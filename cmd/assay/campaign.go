package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"assay/artifacts/result"
	"assay/jobs/campaign"
	"assay/openapi/client"
	"assay/plugins/textfile"
)

func (c *cli) campaignCommand() *cobra.Command {
	var dry, skipPreflight bool
	var agents []string
	var model client.ModelRequest
	cmd := &cobra.Command{
		Use:   "campaign FILE",
		Short: "Cross agents, models, setups and prompt modes over the same tasks",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			req, err := readCampaign(args[0])
			if err != nil {
				return err
			}
			if len(agents) > 0 {
				req.Agents = agents
			}
			if model != (client.ModelRequest{}) {
				req.Models = &[]client.ModelRequest{model}
			}
			req.SkipPreflight = cmp.Or(result.OrNull(skipPreflight), req.SkipPreflight)
			if dry {
				return c.withServer(cmd.Context(), needStorage, func(ctx context.Context, s server) error {
					return c.dryRun(ctx, s, req)
				})
			}
			return c.withServer(cmd.Context(), needWorkers, func(ctx context.Context, s server) error {
				answered := explainWait(req.Models != nil && !result.OrZero(req.SkipPreflight))
				campaign, err := decode[client.Campaign](createCampaign(ctx, s, req))
				answered()
				if err != nil {
					return err
				}
				for _, why := range result.OrZero(campaign.LeftOut) {
					progress("left out: " + why)
				}
				warnOf(campaign.Runs...)
				return c.followCampaign(ctx, s, campaign)
			})
		},
	}
	f := cmd.Flags()
	f.BoolVar(&dry, "dry-run", false, "count the trials, list what is refused and estimate the cost; queue nothing")
	f.BoolVar(&skipPreflight, "skip-preflight", false, "do not first try each agent's model in a short exchange")
	f.StringSliceVar(&agents, "agent", nil, "use these `agents` in place of the file's")
	f.StringVar(&model.Provider, "provider", "", "with --model, use this `provider` in place of the file's")
	f.StringVar(&model.Model, "model", "", "use this `model` in place of the file's")
	cmd.MarkFlagsRequiredTogether("provider", "model")

	add := func(use, short string, args int, act func(ctx context.Context, s server, args []string) error) {
		cmd.AddCommand(&cobra.Command{
			Use: use, Short: short, Args: cobra.ExactArgs(args),
			RunE: func(cmd *cobra.Command, args []string) error {
				return c.withServer(cmd.Context(), needStorage, func(ctx context.Context, s server) error {
					return act(ctx, s, args)
				})
			},
		})
	}
	add("list", "List campaigns", 0, c.listCampaigns)
	add("show CAMPAIGN", "Print a campaign and its runs", 1, func(ctx context.Context, s server, args []string) error {
		return c.printCampaign(decode[client.Campaign](s.GetCampaign(ctx, args[0])))
	})
	add("stop CAMPAIGN", "Stop all of a campaign's runs", 1, func(ctx context.Context, s server, args []string) error {
		return c.printCampaign(decode[client.Campaign](s.StopCampaign(ctx, args[0])))
	})
	add("delete CAMPAIGN", "Delete an ended campaign, its runs and their evidence", 1, c.deleteCampaign)
	return cmd
}

func (c *cli) deleteCampaign(ctx context.Context, s server, args []string) error {
	empty, err := body(s.DeleteCampaign(ctx, args[0]))
	if err != nil {
		return err
	}
	defer empty.Close()
	return c.print(map[string]string{"id": args[0]}, func(out *table) { out.line("campaign %s is deleted", args[0]) })
}

func readCampaign(path string) (req client.CampaignRequest, _ error) {
	text, err := textfile.Read(path)
	if err != nil {
		return req, err
	}
	err = textfile.DecodeYAML(text, &req)
	if result.OrZero(req.Version) > campaign.Version {
		err = fmt.Errorf("its version is %d; this Assay reads %d", *req.Version, campaign.Version)
	} else if err == nil && req.Benchmark == "" {
		err = errors.New("benchmark is missing")
	}
	if err != nil {
		return req, fmt.Errorf("%s: %w", path, err)
	}
	req.Agents = append([]string{}, req.Agents...)
	return req, nil
}

func (c *cli) dryRun(ctx context.Context, s server, req client.CampaignRequest) error {
	plan, err := decode[client.CampaignPlan](s.CheckCampaign(ctx, req))
	if err != nil {
		return err
	}
	return c.print(plan, func(out *table) {
		out.row("AGENT", "MODEL", "SETUP", "MODE", "TRIALS", "")
		refused, free := 0, true
		for _, k := range plan.Combinations {
			note := "no earlier trials to estimate from"
			if k.Refusal != nil {
				note, refused = "refused: "+*k.Refusal, refused+1
			} else if k.Estimate != nil {
				note = fmt.Sprintf("estimate: %s, from %s", estimated(*k.Estimate, k.Free), k.Estimate.Basis)
			}
			free = free && (k.Free || k.Refusal != nil)
			model := pinnedModel(k.Model, k.Host, k.Quantization, k.ReasoningEffort)
			out.row(k.Agent, model, k.Setup, cmp.Or(result.OrZero(k.PromptMode), "-"), k.Trials, note)
		}
		if refused == len(plan.Combinations) {
			out.line("\nNo combination can run. Nothing was queued.")
			return
		} else if refused > 0 && !result.OrZero(req.SkipRefused) {
			out.line("\nThe campaign would be refused. With skipRefused, the rest would run.")
		}
		for _, warning := range result.OrZero(plan.Warnings) {
			out.line("\nwarning: %s", warning)
		}
		out.line("\n%d trials. Estimate, not a measurement: %s. Nothing was queued.",
			plan.Trials, estimated(plan.Estimate, free))
		if !free && !result.OrZero(req.SkipPreflight) {
			out.line("No model was called. Keys, balances and tools are checked when the campaign is submitted.")
		}
	})
}

// pinnedModel tells apart the arms of one model.
func pinnedModel(model *string, pins ...*string) string {
	name := cmp.Or(result.OrZero(model), "-")
	for _, pin := range pins {
		if pin != nil {
			name += " " + *pin
		}
	}
	return name
}

func estimated(e client.Estimate, free bool) string {
	cost, tokens, took := "cost unknown", "tokens unknown", "time unknown"
	if e.CostUsd != nil {
		cost = fmt.Sprintf("$%.2f", *e.CostUsd)
	}
	if e.Tokens != nil {
		tokens = humanize.Comma(int64(*e.Tokens)) + " tokens"
	}
	if e.Seconds != nil {
		took = (time.Duration(*e.Seconds) * time.Second).String()
	}
	if free {
		return "no model, " + took
	}
	return cost + ", " + tokens + ", " + took
}

// followCampaign follows every run to its end, and prints the campaign.
func (c *cli) followCampaign(ctx context.Context, s server, campaign client.Campaign) error {
	progress(fmt.Sprintf("campaign %s: %d runs", campaign.ID, len(campaign.Runs)))
	var group errgroup.Group
	for _, run := range campaign.Runs {
		group.Go(func() error { return await(ctx, s, run) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	campaign, err := decode[client.Campaign](s.GetCampaign(context.WithoutCancel(ctx), campaign.ID))
	if err := c.printCampaign(campaign, err); err != nil {
		return err
	}
	for _, run := range campaign.Runs {
		if run.Status != client.RunStatusCompleted {
			return fmt.Errorf("the run %s is %s. %s", run.ID, run.Status, run.Message)
		} else if run.Counts.Error > 0 {
			return fmt.Errorf("%d trials of the run %s ended in an error, and have no verdict",
				run.Counts.Error, run.ID)
		}
	}
	return nil
}

func (c *cli) printCampaign(campaign client.Campaign, err error) error {
	if err != nil {
		return err
	}
	return c.print(campaign, func(out *table) {
		out.row("RUN", "STATUS", "AGENT", "MODEL", "SETUP", "FIRST TASK", "VERIFIED")
		for _, r := range campaign.Runs {
			model := pinnedModel(r.Model, r.Sampling.Host, r.Sampling.Quantization, r.Sampling.ReasoningEffort)
			out.row(r.ID, r.Status, r.Agent, model, r.Setup, append(r.Tasks, "")[0], verifiedOf(r))
		}
		out.line("\nCampaign %s is %s. For its statistics, run: assay compare %[1]s", campaign.ID, campaign.Status)
	})
}

func (c *cli) listCampaigns(ctx context.Context, s server, _ []string) error {
	all, err := allPages(func(cursor *string) ([]client.Campaign, *string, error) {
		page, err := decode[client.CampaignPage](s.ListCampaigns(ctx, &client.ListCampaignsParams{Cursor: cursor}))
		return page.Items, page.Next, err
	})
	if err != nil {
		return err
	}
	return c.print(map[string]any{"items": all}, func(out *table) {
		out.row("CAMPAIGN", "CREATED", "STATUS", "RUNS", "NAME")
		for _, k := range all {
			out.row(k.ID, k.CreatedAt.Local().Format(time.DateTime), k.Status, len(k.Runs), k.Name)
		}
	})
}
