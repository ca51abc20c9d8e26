package lifecycle

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/artifacts/result"
	"assay/jobs/domain"
)

// A move is one event on a trial, with what it needs from the world.
type move func(*world) []Effect

func on(position int, event Event) move {
	return func(w *world) []Effect {
		effects, _ := w.send(position, event)
		return effects
	}
}

func set(change func(*world)) move {
	return func(w *world) []Effect { change(w); return nil }
}

// seq gives the effects of its last move.
func seq(moves ...move) move {
	return func(w *world) (effects []Effect) {
		for _, m := range moves {
			effects = m(w)
		}
		return effects
	}
}

// byHolder is an event with the trial's present epoch and record.
func byHolder(position int, event func(*world, Job) Event) move {
	return func(w *world) []Effect {
		t := w.trials[position]
		return on(position, event(w, Job{t.Epoch, t.Record}))(w)
	}
}

func admit(i int) move {
	return func(w *world) []Effect { return on(i, Admit{1, w.spentBudget})(w) }
}

func resume(w *world) []Effect { return on(wholeRun, Resume{"here", w.spentBudget})(w) }

func claim(i int) move { return byHolder(i, func(_ *world, j Job) Event { return Claim{j.Epoch} }) }
func expire(i int) move {
	return byHolder(i, func(_ *world, j Job) Event { return LeaseExpired{j.Epoch} })
}
func done(i int) move     { return byHolder(i, func(_ *world, j Job) Event { return PhaseDone{j} }) }
func shutdown(i int) move { return byHolder(i, func(_ *world, j Job) Event { return Shutdown{j} }) }

func fault(i int) move {
	return byHolder(i, func(_ *world, j Job) Event { return Failed{j, result.ReasonPlatformError, "It broke."} })
}

func endAs(i int, status result.Status) move {
	return byHolder(i, func(w *world, j Job) Event { MarkEnded(&j.Record, status, w.now); return PhaseDone{j} })
}

func endInError(i int, reason string) move {
	return byHolder(i, func(w *world, j Job) Event {
		MarkError(&j.Record, reason, "it failed", w.now)
		return PhaseDone{j}
	})
}

// A trial is claimed, in that phase.
func inBaseline(i int) move { return seq(admit(i), claim(i)) }
func inAgent(i int) move    { return seq(inBaseline(i), done(i), claim(i)) }
func inEvaluate(i int) move { return seq(inAgent(i), done(i), claim(i)) }
func judged(i int) move     { return seq(inEvaluate(i), endAs(i, result.Judged)) }

func failedRequest(i int) move { return seq(inAgent(i), endInError(i, result.ReasonRequestFailed)) }

var (
	stop         = on(wholeRun, Stop{})
	skip         = on(0, Skip{})
	unskip       = on(0, Unskip{"here"})
	spendBudget  = set(func(w *world) { w.spentBudget = "run's budget is spent" })
	noAgents     = set(func(w *world) { w.away[domain.OfferAgent] = true })
	noEvaluators = set(func(w *world) { w.away[domain.OfferEvaluator] = true })
	auditing     = set(func(w *world) { w.run.Settings.Origin = domain.OriginAudit })
	agentEnds    = set(func(w *world) { w.finishedWork[0] = w.trials[0].Record })
	unserved     = on(wholeRun, Unserved{Lacks: []string{"agent", "agents/codex"}})
	lostTry      = seq(inBaseline(0), fault(0))
)

const paused = "run paused: To go on, run assay resume R. It paused because "

func TestStep(t *testing.T) {
	for _, c := range []struct {
		name string
		// others is how many trials the run has besides the first.
		others      int
		given, when move
		// effects are those of when, and state is the run's and each trial's after it.
		effects []string
		state   string
	}{
		{
			"admission starts the run and the first try", 0, seq(), admit(0),
			[]string{"run running", "PickWorker{evaluator}", "Enqueue", "trial running", "Save"},
			"running: running baseline try 1 leased",
		},
		{
			"a job is claimed once", 0, inBaseline(0), claim(0), []string{"LeaseLost{}"},
			"running: running baseline try 1 claimed",
		},
		{
			"the agent follows the baseline", 0, inBaseline(0), done(0),
			[]string{"PickWorker{agent}", "Enqueue", "Save"}, "running: running agent try 1 leased",
		},
		{
			"under retrieval the index comes between", 0,
			seq(set(func(w *world) { w.run.Settings.Retrieval = &domain.FrozenRetrieval{} }), inBaseline(0)), done(0),
			[]string{"PickWorker{agent}", "Enqueue", "Save"}, "running: running index try 1 leased",
		},
		{
			"the evaluation follows the agent", 0, inAgent(0), done(0),
			[]string{"PickWorker{evaluator}", "Enqueue", "trial evaluating", "Save"},
			"running: evaluating evaluate try 1 leased",
		},
		{
			"the last verdict completes the run", 0, inEvaluate(0), endAs(0, result.Judged),
			[]string{"trial judged", "Save", "CountTrial", "CheckOpen{}", "run completed"},
			"completed: judged evaluate try 1",
		},
		{
			"progress does not end a trial", 0, inAgent(0),
			byHolder(0, func(w *world, j Job) Event {
				MarkEnded(&j.Record, result.Judged, w.now)
				return Progress{j, []domain.Event{{Type: domain.EventProgress, Message: "not stored yet"}}}
			}),
			[]string{"progress: not stored yet", "Save"}, "running: running agent try 1 claimed",
		},
		{
			"an audit stores a broken baseline", 0, seq(auditing, inBaseline(0)),
			endInError(0, result.ReasonBaselineFailed),
			[]string{"trial error: it failed", "Save", "SaveAudit", "CountTrial", "CheckOpen{}", "run completed"},
			"completed: error baseline try 1",
		},
		{
			"an audit stores a reference that does not fit", 0, seq(auditing, inAgent(0)),
			endInError(0, result.ReasonSolutionFailed),
			[]string{"trial error: it failed", "Save", "SaveAudit", "CountTrial", "CheckOpen{}", "run completed"},
			"completed: error agent try 1",
		},
		{
			"an audit stores no fault of the platform", 0, seq(auditing, inBaseline(0)),
			endInError(0, result.ReasonProvisionFailed),
			[]string{"trial error: it failed", "Save", "CountTrial", "CheckOpen{}", "run completed"},
			"completed: error baseline try 1",
		},

		{
			"a fault brings another try, after a wait", 0, inAgent(0), fault(0),
			[]string{
				"CountFault{platform_error}", "Delay{1s}", "progress: try 1 does not count: It broke.",
				"trial queued", "Save",
			},
			"running: queued baseline try 1 after platform_error",
		},
		{
			"the third wait is the longest", 0, seq(lostTry, lostTry, inEvaluate(0)), fault(0),
			[]string{
				"CountFault{platform_error}", "Delay{15s}", "progress: try 3 does not count: It broke.",
				"trial evaluating", "Save",
			},
			"running: evaluating evaluate try 3 after platform_error after platform_error after platform_error",
		},
		{
			"the fourth fault is final", 0, seq(lostTry, lostTry, lostTry, inBaseline(0)), fault(0),
			[]string{
				"CountFault{platform_error}", "trial error: The last of 4 tries failed too. It broke.", "Save",
				"CountTrial", "CheckOpen{}", "run completed",
			},
			"completed: error baseline try 4 after platform_error after platform_error after platform_error",
		},
		{
			"a shutdown is no fault", 0, inAgent(0), shutdown(0),
			[]string{"progress: try 1 does not count: Its worker was shut down.", "trial queued", "Save"},
			"running: queued baseline try 1 after shutdown",
		},
		{
			"a lost worker's trial is tried again at once", 0, inAgent(0), expire(0),
			[]string{
				"RecoverWork{}", "CountFault{worker_lost}", "progress: try 1 does not count: Its worker was lost.",
				"trial queued", "Save",
			},
			"running: queued baseline try 1 after worker_lost",
		},
		{
			"a lost worker's finished agent is evaluated in the same try", 0, seq(inAgent(0), agentEnds), expire(0),
			[]string{"RecoverWork{}", "PickWorker{evaluator}", "Enqueue", "trial evaluating", "Save"},
			"running: evaluating evaluate try 1 leased",
		},
		{
			"a job that no worker took costs no try", 0, admit(0), expire(0),
			[]string{"trial queued", "Save"}, "running: queued baseline try 0",
		},
		{
			"unless the try has left files", 0,
			seq(inBaseline(0), noAgents,
				set(func(w *world) { w.trials[0].Record.AddArtifacts(result.Artifact{Name: "log"}) })), done(0),
			[]string{
				"PickWorker{agent}", "progress: try 1 does not count: No worker took its next job.", "trial queued",
				"Save",
			},
			"running: queued baseline try 1 after worker_lost",
		},
		{
			"with no evaluator a finished agent gives up its slot", 0, seq(inAgent(0), noEvaluators), done(0),
			[]string{"PickWorker{evaluator}", "trial evaluating", "Save"}, "running: evaluating evaluate try 0",
		},
		{
			"a run says what it waits for", 0, seq(), unserved,
			[]string{"progress: Waiting for a worker with the role agent and agents/codex."},
			"queued: queued baseline try 0",
		},
		{"but not after news", 0, admit(0), unserved, nil, "running: running baseline try 1 leased"},
		{
			"and not once it is admitted", 0, unserved, admit(0),
			[]string{"run running", "PickWorker{evaluator}", "Enqueue", "trial running", "Save"},
			"running: running baseline try 1 leased",
		},

		{
			"a stop ends waiting trials at once", 1, admit(0), stop,
			[]string{"StopWaiting{}", "ListLeased{}", "run stopped"},
			"stopped: stopped baseline try 1, stopped baseline try 0",
		},
		{
			"a stop asks a worker", 1, inAgent(0), stop, []string{"StopWaiting{}", "ListLeased{}", "Save"},
			"running: running agent try 1 claimed, to be stopped, stopped baseline try 0",
		},
		{
			"an agent that ends during a stop is kept for later", 0, seq(inAgent(0), stop), done(0),
			[]string{"trial stopped: The run was stopped.", "Save", "CountTrial", "CheckOpen{}", "run stopped"},
			"stopped: stopped evaluate try 1",
		},
		{
			"a verdict that comes during a stop stands", 0, seq(inEvaluate(0), stop), endAs(0, result.Judged),
			[]string{"trial judged", "Save", "CountTrial", "CheckOpen{}", "run stopped"},
			"stopped: judged evaluate try 1",
		},
		{"an ended run is not stopped", 0, judged(0), stop, nil, "completed: judged evaluate try 1"},
		{
			"a resume queues what was stopped", 1, seq(inAgent(0), stop, done(0)), resume,
			[]string{"Reopen", "trial evaluating", "Save", "run queued"},
			"queued: evaluating evaluate try 1 after stopped, queued baseline try 0",
		},
		{
			"a resume needs something to do", 0, judged(0), resume,
			[]string{"Reopen", "Refuse{the run has no trial left to do}"}, "completed: judged evaluate try 1",
		},
		{
			"a resume waits for a stop", 0, seq(inAgent(0), stop), resume,
			[]string{"Refuse{the run is stopping; try again when it has}"},
			"running: running agent try 1 claimed, to be stopped",
		},
		{
			"an imported run is not resumed", 0, seq(stop, set(func(w *world) { w.run.Imported = true })), resume,
			[]string{"Refuse{" + domain.ErrImported.Error() + "}"}, "stopped: stopped baseline try 0",
		},
		{
			"a pruned run is not resumed", 0, seq(stop, set(func(w *world) { w.run.PrunedAt = &w.now })), resume,
			[]string{"Refuse{the run's evidence was pruned; restart it instead}"}, "stopped: stopped baseline try 0",
		},

		{
			"a skip ends a waiting trial", 1, seq(), skip,
			[]string{"trial skipped: The trial was skipped.", "Save", "CountTrial", "CheckOpen{}"},
			"queued: skipped baseline try 0, queued baseline try 0",
		},
		{
			"a judged trial is not skipped", 0, judged(0), skip,
			[]string{"Refuse{the trial is already judged, and stays so}"}, "completed: judged evaluate try 1",
		},
		{
			"a completed run goes on for an unskipped trial", 0, seq(inAgent(0), skip, done(0)), unskip,
			[]string{"trial evaluating", "Save", "run queued"}, "queued: evaluating evaluate try 1 after skipped",
		},
		{
			"a stopped run does not", 1, seq(skip, stop), unskip, []string{
				"trial stopped: The run was stopped.", "Save",
			},
			"stopped: stopped baseline try 0, stopped baseline try 0",
		},
		{
			"only a skipped trial is unskipped", 0, seq(), unskip,
			[]string{"Refuse{the trial is queued, not skipped}"}, "queued: queued baseline try 0",
		},
		{
			"a rescore runs no agent", 0,
			seq(skip, set(func(w *world) { w.run.Settings.Origin = domain.OriginRescore })), unskip,
			[]string{"Refuse{the trial has no patch to judge; bring it back in the run that it came from}"},
			"completed: skipped baseline try 0",
		},

		{
			"a spent budget lets a paid trial go on", 1, seq(inAgent(0), spendBudget), admit(1),
			[]string{"StopUnpaid{}", "CheckOpen{}"}, "running: running agent try 1 claimed, stopped baseline try 0",
		},
		{
			"a trial that the budget stopped stops the run", 1, seq(inAgent(0), spendBudget), endAs(0, result.Stopped),
			[]string{
				"trial stopped", "Save", "CountTrial", "ReadBudget{}", "StopUnpaid{}", "CheckOpen{}",
				"run stopped: The run's budget is spent.",
			},
			"stopped: stopped agent try 1, stopped baseline try 0",
		},
		{
			"with the budget spent, a resume only judges", 1, seq(inAgent(0), stop, done(0), spendBudget), resume,
			[]string{"Reopen", "trial evaluating", "Save", "run queued"},
			"queued: evaluating evaluate try 1 after stopped, stopped baseline try 0",
		},
		{
			"or says why it cannot", 0, seq(stop, spendBudget), resume,
			[]string{"Reopen", "Refuse{the run's budget is spent}"}, "stopped: stopped baseline try 0",
		},
		{
			"a failed provider pauses the run", 0, inAgent(0), endInError(0, result.ReasonProviderFailed),
			[]string{"trial error: it failed", "Save", "CountTrial", paused + "it failed", "CheckOpen{}"},
			"paused: error agent try 1",
		},
		{
			"a spent budget lifts a pause, so that paid work is judged", 2,
			seq(inAgent(0), inAgent(1), inEvaluate(2), endInError(0, result.ReasonProviderFailed), shutdown(2),
				spendBudget),
			endAs(1, result.Stopped),
			[]string{
				"trial stopped", "Save", "CountTrial", "ReadBudget{}", "run running: The run's budget is spent.",
				"StopUnpaid{}", "CheckOpen{}",
			},
			"running: error agent try 1, stopped agent try 1, evaluating evaluate try 1 after shutdown",
		},
		{
			"two failed requests do not", 1, failedRequest(0), failedRequest(1),
			[]string{"trial error: it failed", "Save", "CountTrial", "ListLatest{5}", "CheckOpen{}", "run completed"},
			"completed: error agent try 1, error agent try 1",
		},
		{
			"three do", 3, seq(failedRequest(0), judged(1), failedRequest(2)), failedRequest(3),
			[]string{
				"trial error: it failed", "Save", "CountTrial", "ListLatest{5}",
				paused + "a request failed in 3 of its last 4 trials. In the last, it failed", "CheckOpen{}",
			},
			"paused: error agent try 1, judged evaluate try 1, error agent try 1, error agent try 1",
		},
		{
			"a request that fails again after a resume does not count", 0, seq(failedRequest(0), resume),
			failedRequest(0),
			[]string{"trial error: it failed", "Save", "CountTrial", "CheckOpen{}", "run completed"},
			"completed: error agent try 2 after request_failed",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t, domain.Settings{Origin: domain.OriginAgent}, 1+c.others)
			c.given(w)
			require.Equal(t, c.effects, describeAll(c.when(w)))
			require.Equal(t, c.state, describeState(w))
		})
	}
}

func describeAll(effects []Effect) (all []string) {
	for _, effect := range effects {
		text := strings.TrimPrefix(fmt.Sprintf("%T", effect), "lifecycle.")
		switch e := effect.(type) {
		case Emit:
			text = strings.TrimSpace(e.Event.Type + " " + e.Event.Status)
			text = strings.TrimSuffix(text+": "+e.Event.Message, ": ")
		case Save, Enqueue, SaveAudit, CountTrial, Reopen: // too long to print
		default:
			text += fmt.Sprint(e)
		}
		all = append(all, text)
	}
	return all
}

func describeState(w *world) string {
	var trials []string
	for _, t := range w.trials {
		text := fmt.Sprintf("%s %s try %d", t.Record.Status, t.Phase, t.Record.Try)
		for _, earlier := range t.Record.EarlierTries {
			text += " after " + earlier.Reason
		}
		if t.Claimed {
			text += " claimed"
		} else if t.Leased {
			text += " leased"
		}
		if t.Cancel != "" {
			text += ", to be " + string(t.Cancel)
		}
		trials = append(trials, text)
	}
	return fmt.Sprintf("%s: %s", w.run.Status, strings.Join(trials, ", "))
}
