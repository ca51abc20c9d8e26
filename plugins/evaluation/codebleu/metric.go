// Package codebleu is the metric codebleu.
package codebleu

import (
	"context"
	"errors"
	"io"

	"assay/plugins/sdk"
)

// Run is the metric's module.
func Run(context.Context, sdk.Request, io.Writer) (sdk.Response, error) {
	return sdk.Response{}, errors.ErrUnsupported
}
