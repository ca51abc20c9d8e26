package chunk

import (
	"context"
	"fmt"
	"math"
	"slices"

	"assay/plugins/lang"
)

// Strategy is how well one way of cutting keeps definitions.
type Strategy struct {
	Strategy    string   `json:"strategy" doc:"ast, window20, window80 or window240."`
	Units       int      `json:"units"`
	Definitions int      `json:"definitions" doc:"The functions and classes that were measured."`
	MedianLines *int     `json:"medianLines" doc:"Of a unit."`
	Integrity   *float64 `json:"integrity" doc:"The percentage of definitions that some unit holds whole."`
	Purity      *float64 `json:"purity" doc:"For those, the mean percentage of the tightest such unit that is the definition."`
}

type tally struct {
	name               string
	cut                func(*File) []Unit
	lengths            []int
	definitions, whole int
	purity             float64
}

// Ablation compares the syntax-tree chunker with windows of three sizes.
type Ablation struct{ tallies []*tally }

// NewAblation returns one that has seen no file.
func NewAblation() *Ablation {
	a := &Ablation{tallies: []*tally{{name: string(AST), cut: AST.Cut}}}
	for _, size := range []int{20, WindowLines, 240} {
		cut := func(f *File) []Unit { return windows(lang.Span{Start: 1, End: f.Lines}, size, "") }
		a.tallies = append(a.tallies, &tally{name: fmt.Sprint(Window, size), cut: cut})
	}
	return a
}

// AddRepository measures every file under dir. As in the published study,
// links are followed and generated files count.
func (a *Ablation) AddRepository(ctx context.Context, dir string) error {
	return Read(ctx, dir, Options{Everything: true}, func(f *File) error {
		var definitions []lang.Span
		for _, d := range f.Definitions {
			if d.Kind != lang.Variable {
				definitions = append(definitions, d.Span)
			}
		}
		a.Add(f, definitions)
		return nil
	})
}

// Add measures one file against its definitions.
func (a *Ablation) Add(f *File, definitions []lang.Span) {
	if f.Skipped != "" {
		return
	}
	for _, t := range a.tallies {
		units := t.cut(f)
		for _, u := range units {
			t.lengths = append(t.lengths, u.Len())
		}
		for _, d := range definitions {
			tightest := math.MaxInt
			for _, u := range units {
				if u.Holds(d) {
					tightest = min(tightest, u.Len())
				}
			}
			t.definitions++
			if tightest < math.MaxInt {
				t.whole++
				t.purity += float64(d.Len()) / float64(tightest)
			}
		}
	}
}

// Results has a row for each strategy. A figure over nothing is nil.
func (a *Ablation) Results() (rows []Strategy) {
	percent := func(part float64, of int) *float64 {
		if of == 0 {
			return nil
		}
		return new(math.Round(10000*part/float64(of)) / 100)
	}
	for _, t := range a.tallies {
		row := Strategy{
			Strategy: t.name, Units: len(t.lengths), Definitions: t.definitions,
			Integrity: percent(float64(t.whole), t.definitions), Purity: percent(t.purity, t.whole),
		}
		slices.Sort(t.lengths)
		if len(t.lengths) > 0 {
			row.MedianLines = new(t.lengths[len(t.lengths)/2])
		}
		rows = append(rows, row)
	}
	return rows
}
