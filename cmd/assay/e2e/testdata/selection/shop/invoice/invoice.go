// Package invoice depends on package tax.
package invoice

import "shop/tax"

// Total is what a customer pays.
func Total(a, b int) int { return tax.Gross(a + b) }
