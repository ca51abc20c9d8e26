package report

import (
	"fmt"
	"math"
	"strings"
)

func rateMark(run int, label string, r Rate) mark {
	if r.Rate == nil {
		return mark{label: label, text: "not measured", missing: true}
	}
	return mark{
		label: label, text: r.interval() + "  " + r.fraction() + openNote(r.Open), run: run, value: *r.Rate,
		low: *r.Low, high: *r.High,
	}
}

// Figures returns SVG documents, each under the name of the table that it shows.
func (c *Comparison) Figures() map[string]string {
	figures := map[string]*figure{
		"rates":         c.ratesFigure(func(r *ComparedRun) *Scores { return &r.Reported }),
		"matched":       c.ratesFigure(func(r *ComparedRun) *Scores { return r.Matched }),
		"sound":         c.ratesFigure((*ComparedRun).soundReported),
		"sound-matched": c.ratesFigure((*ComparedRun).soundMatched),
		"funnel":        c.funnelFigure(),
		"differences":   c.differencesFigure(),
		"repeats":       c.repeatsFigure(),
	}
	for _, facet := range c.Facets {
		figures[c.facetName(facet)] = c.facetFigure(facet)
	}
	drawn := map[string]string{}
	for _, t := range c.Tables() {
		if f := figures[t.Name]; f != nil && f.panels != nil {
			f.title = t.Title
			drawn[t.Name] = f.svg()
		}
	}
	return drawn
}

func (c *Comparison) ratesFigure(scores func(*ComparedRun) *Scores) *figure {
	f := &figure{axis: "percent, with 95 % interval", to: 1}
	for _, verdict := range verdicts {
		p, measured := panel{title: capital(verdict)}, false
		for i, r := range c.Runs {
			if s := scores(&r); s != nil {
				p.marks = append(p.marks, rateMark(i, r.name(), s.Rate(verdict)))
				measured = measured || s.Rate(verdict).Of > 0
			}
		}
		if measured {
			f.panels = append(f.panels, p)
		}
	}
	return f
}

func (c *Comparison) facetFigure(facet string) *figure {
	f := &figure{axis: "percent " + c.Verdict + ", with 95 % interval", to: 1}
	values, cells := c.facetCells(facet)
	for _, value := range values {
		p := panel{title: value}
		for _, cell := range cells[value] {
			p.marks = append(p.marks, rateMark(cell.run, c.Runs[cell.run].name(), cell.Rate))
		}
		f.panels = append(f.panels, p)
	}
	return f
}

func (c *Comparison) funnelFigure() *figure {
	f := &figure{axis: "percent of judged trials; pale where not measured", to: 1}
	for i, r := range c.Runs {
		judged := r.Reported.Trials.Judged
		if r.Reported.Performed.Of == 0 {
			continue
		}
		p := panel{title: r.name()}
		for _, s := range r.Reported.Funnel[1:] {
			p.marks = append(p.marks, mark{
				label: strings.Replace(s.Step, Preserved, "also preserved", 1), text: fmt.Sprintf("%s of %d",
					s.text(judged), judged), run: i, bar: true,
				value: float64(s.Reached) / float64(judged), high: float64(s.Reached+s.Unknown) / float64(judged),
			})
		}
		f.panels = append(f.panels, p)
	}
	return f
}

func (c *Comparison) differencesFigure() *figure {
	f := &figure{axis: "percentage points, with 95 % interval"}
	for i, a := range c.Runs {
		p := panel{title: "Against " + a.name()}
		for j, b := range c.Runs {
			for _, d := range c.Differences {
				if d.A == c.Runs[i].ID && d.B == b.ID {
					p.marks = append(p.marks, mark{
						label: b.name(), text: d.interval() + "  Holm's p " + pValue(d.PAdjusted), run: j,
						value: d.Difference, low: d.Low, high: d.High,
					})
					f.to = max(f.to, math.Ceil(5*max(d.High, -d.Low))/5)
				}
			}
		}
		if p.marks != nil {
			f.panels = append(f.panels, p)
		}
	}
	f.from = -f.to
	return f
}

func (c *Comparison) repeatsFigure() *figure {
	f := &figure{axis: "percent: all-k-pass, and pale up to pass@k", to: 1}
	for i, r := range c.Runs {
		p := panel{title: r.name()}
		for _, k := range r.PassAtK {
			p.marks = append(p.marks, mark{
				label: fmt.Sprint("k = ", k.K), text: "all " + percent(&k.All) + ", any " + percent(&k.Any) +
					openNote(k.Open), run: i, bar: true, value: k.All, high: k.Any,
			})
		}
		if p.marks != nil {
			f.panels = append(f.panels, p)
		}
	}
	return f
}
