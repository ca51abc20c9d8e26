package domain

import (
	"slices"
)

// Role is one of the things that a process can do.
type Role string

// The values of [Role].
const (
	RoleAPI       Role = "api"
	RoleScheduler Role = "scheduler"
	RoleAgent     Role = "agent"
	RoleEvaluator Role = "evaluator"
)

// Roles lists every role.
func Roles() []Role { return []Role{RoleAPI, RoleScheduler, RoleAgent, RoleEvaluator} }

// Process is one running Assay.
type Process struct {
	// ID names it among the workers.
	ID string
	// Queue is [SharedQueue], or its ID if it works only on the runs submitted to it.
	Queue   string
	Roles   []Role
	Version string
}

// Private reports whether it is a command's own server, which ends with the command.
func (p Process) Private() bool { return p.Queue != SharedQueue }

// Has reports whether it plays a role.
func (p Process) Has(role Role) bool { return slices.Contains(p.Roles, role) }
