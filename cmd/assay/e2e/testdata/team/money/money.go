// Package money is the shop's submodule.
package money

// Round rounds cents down to a multiple of five.
func Round(cents int) int { return cents - cents%5 }
