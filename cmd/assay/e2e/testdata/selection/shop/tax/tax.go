// Package tax is what the patches change.
package tax

// Gross adds the tax, and rounds down.
func Gross(net int) int { return net + net/5 }
