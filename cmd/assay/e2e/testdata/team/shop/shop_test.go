package shop

import "testing"

func TestTotal(t *testing.T) {
	if got := Total(100, 52); got != 150 {
		t.Errorf("got %d", got)
	}
}
