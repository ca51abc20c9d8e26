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
	if opts.MaxTestClasses < 0 {
		return fmt.Errorf("option maxTestClasses is %d; valid: 0 or more", opts.MaxTestClasses)
	}
	if _, err := ParseCommand(opts.Command); err != nil {
		return fmt.Errorf("option command: %w", err)
	}
	return nil
}
