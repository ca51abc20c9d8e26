package syntax

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"assay/plugins/lang"
	"assay/plugins/slow"
)

func TestOnlyWorkCountsAgainstTheLimit(t *testing.T) {
	w := work{last: time.Minute}
	for range 1000 {
		w.advance(w.last) // The machine is busy with others.
	}
	w.advance(w.last + tick/4)
	w.advance(w.last + time.Hour) // A pause was charged to the process.
	if want := tick/4 + tick; w.total != want {
		t.Errorf("total = %s, want %s", w.total, want)
	}
}

func processTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func TestOtherThreadsWorkDoesNotCountAgainstTheLimit(t *testing.T) {
	slow.Test(t)
	ctx, stop := WithWorkLimit(t.Context(), tick)
	defer stop()
	done := make(chan struct{})
	go func() {
		defer close(done)
		for start := processTime(); processTime()-start < 5*tick; {
			runtime.Gosched()
		}
	}()
	<-done
	if ctx.Err() != nil {
		t.Error("the limit was reached while the caller waited")
	}
}

func TestWorkReachesTheLimit(t *testing.T) {
	start := processTime()
	ctx, stop := WithWorkLimit(t.Context(), time.Millisecond)
	defer stop()
	for ctx.Err() == nil {
		runtime.Gosched()
	}
	if worked := processTime() - start; worked < time.Millisecond {
		t.Errorf("the limit was reached after %s", worked)
	}
}

func TestAParseThatWorksTooLongIsPastALimit(t *testing.T) {
	src := []byte(strings.Repeat("x = f(x)\n", lang.MaxBytes/10))
	var err error
	// A parse may end before its work is first looked at.
	for err == nil {
		_, err = parse(t.Context(), Python(), src, 0, nil)
	}
	if !errors.Is(err, lang.ErrLimit) || errors.Is(err, context.Canceled) {
		t.Errorf("error = %v, want a limit", err)
	}
}
