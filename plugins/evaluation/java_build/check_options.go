package javabuild

import "assay/plugins/sdk"

// CheckOptions refuses options with which [Run] cannot work on any tree.
func CheckOptions(raw sdk.Options) error {
	return raw.Decode(&options{})
}
