// Package shop is a team's repository, for tests.
package shop

import "shop/money"

// Total is what a customer pays.
func Total(prices ...int) int { return money.Round(sum(prices)) }

func sum(prices []int) (total int) {
	for _, price := range prices {
		total += price
	}
	return total
}
