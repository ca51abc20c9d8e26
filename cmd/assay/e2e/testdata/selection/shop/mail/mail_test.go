package mail

import "testing"

func TestGreeting(t *testing.T) {
	if Greeting == "" {
		t.Error("there is none")
	}
}
