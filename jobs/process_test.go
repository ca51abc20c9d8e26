package jobs_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/artifacts/result"
	"assay/jobs"
	"assay/jobs/domain"
	"assay/jobs/jobstest"
)

func TestMain(m *testing.M) { jobstest.Main(m) }

func TestAPrivateProcessLeavesSharedRunsAlone(t *testing.T) {
	shared := jobstest.New(t)
	private := jobstest.New(t, func(o *jobs.Options) { o.Store, o.Private = shared.Store, true }).Work()
	earlier := shared.Shell(jobstest.Edit, "c/*")
	require.True(t, *private.Await(private.Shell(jobstest.Edit, "c/*"))[0].Passed)
	require.Equal(t, result.Queued, shared.Trials(earlier)[0].Status)
}

func TestARunSaysWhichRoleItWaitsFor(t *testing.T) {
	d := jobstest.New(t, func(o *jobs.Options) {
		o.Roles = []domain.Role{domain.RoleScheduler, domain.RoleEvaluator}
	}).Work()
	told := errors.New("the run has been told")
	err := d.Results.Follow(t.Context(), d.Shell("true", "c/*").ID, 0, func(events []domain.Event) error {
		if slices.ContainsFunc(events, func(e domain.Event) bool { return strings.Contains(e.Message, "role agent") }) {
			return told
		}
		return nil
	})
	require.ErrorIs(t, err, told)
}

func TestADeploymentWithoutWorkersIsReadyButNotWell(t *testing.T) {
	d := jobstest.New(t)
	require.NoError(t, d.Ready(t.Context()))
	require.Contains(t, d.Services(t.Context()).Items, jobs.ServiceStatus{
		Name: "workers", Status: jobs.StatusProblem, Detail: "no process has the role scheduler or agent or evaluator",
	})
	d.Store.Close()
	require.ErrorContains(t, d.Ready(t.Context()), "database: ")
}
