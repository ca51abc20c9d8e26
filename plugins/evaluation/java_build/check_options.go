package javabuild

import (
	"fmt"

	"assay/plugins/sdk"
)

// CheckOptions refuses options with which [Run] cannot work on any tree.
func CheckOptions(raw sdk.Options) error {
	var opts options
	if err := raw.Decode(&opts); err != nil {
		return err
	}
	if _, err := ParseCommand(opts.Command); err != nil {
		return fmt.Errorf("option command: %w", err)
	}
	return nil
}
