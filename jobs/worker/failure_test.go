package worker

import (
	"errors"
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/artifacts/result"
	"assay/jobs/library"
)

func TestClassify(t *testing.T) {
	brokenDownload := provisionFailure(fmt.Errorf("download: %w", library.ErrTryAgain))
	for name, c := range map[string]struct {
		err       error
		took      time.Duration
		reason    string
		transient bool
	}{
		"an error without a reason": {errors.New("broke"), 0, result.ReasonPlatformError, true},
		"a full disk":               {provisionFailure(syscall.ENOSPC), 0, result.ReasonDiskFull, false},
		"text about a full disk":    {errors.New(syscall.ENOSPC.Error()), 0, result.ReasonPlatformError, true},
		"a download that broke off": {brokenDownload, time.Second, result.ReasonProvisionFailed, true},
		"the same after minutes":    {brokenDownload, 2 * time.Minute, result.ReasonProvisionFailed, false},
		"a provider that failed, beside a full disk": {
			errors.Join(syscall.ENOSPC, failure{result.ReasonProviderFailed, errAway}), 0,
			result.ReasonProviderFailed, false,
		},
		"a more exact reason while provisioning": {
			provisionFailure(failure{result.ReasonBaselineFailed, errAway}), 0, result.ReasonBaselineFailed, false,
		},
	} {
		reason, transient := classify(c.err, c.took)
		require.Equal(t, c.reason, reason, name)
		require.Equal(t, c.transient, transient, name)
	}
}
