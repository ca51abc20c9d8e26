// Package swerefactor is the benchmark swe-refactor.
package swerefactor

import (
	"context"
	"errors"
	"io"

	"assay/plugins/sdk"
)

// Run is the benchmark's module.
func Run(context.Context, sdk.Request, io.Writer) (sdk.Response, error) {
	return sdk.Response{}, errors.ErrUnsupported
}
