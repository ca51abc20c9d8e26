package testcommand

import "assay/plugins/sdk"

// CheckOptions refuses options with which [Run] cannot work on any tree.
func CheckOptions(raw sdk.Options) error {
	_, err := readOptions(raw)
	return err
}
