package domain

import (
	"errors"
	"fmt"
)

// Refusal says why a request cannot work. Nothing was stored.
type Refusal struct {
	Field string
	Err   error
}

func (r *Refusal) Error() string { return r.Err.Error() }

// Refuse returns a [Refusal] of one field of a request.
func Refuse(field string, why error) *Refusal { return &Refusal{field, why} }

// Refusef is [Refuse] with the reason formatted as by [fmt.Errorf].
func Refusef(field, format string, args ...any) error {
	return Refuse(field, fmt.Errorf(format, args...))
}

// ErrConflict means that a run or a trial is not in a state that allows the request.
var ErrConflict = errors.New("conflict")

// Conflict is an [ErrConflict] with its cause.
type Conflict string

func (c Conflict) Error() string { return string(c) }

// Is makes it an [ErrConflict].
func (c Conflict) Is(target error) bool { return target == ErrConflict }

// FieldConflict is a [Conflict] that one field of the request can settle.
type FieldConflict struct {
	Field string
	Conflict
}

// ErrImported refuses to run an archive's request: it may hold a command, which nobody here chose to run.
const ErrImported Conflict = "an imported run cannot be resumed or restarted; rescore it, or submit its request anew"
