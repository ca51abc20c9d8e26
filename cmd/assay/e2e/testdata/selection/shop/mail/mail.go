// Package mail depends on no other.
package mail

// Greeting starts a letter.
const Greeting = "Dear"
