package pytestsuite

import "assay/plugins/sdk"

// CheckOptions refuses options with which [Run] cannot work on any tree.
func CheckOptions(raw sdk.Options) error {
	_, err := readOptions(sdk.Request{Options: raw})
	return err
}
