package report

import (
	"fmt"
	"html"
	"math"
	"strings"
	"unicode/utf8"
)

// Okabe and Ito's colours, which colour-blind readers tell apart. Each mark has its name beside it too.
var colours = []string{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555"}

// mark is one line of a figure: a point with its interval, or a bar.
type mark struct {
	label, text      string
	run              int
	value, low, high float64
	// A bar runs to value, and on to high for what is unknown.
	bar, missing bool
}

type panel struct {
	title string
	marks []mark
}

// figure is panels of marks over one axis of fractions.
type figure struct {
	title, axis string
	from, to    float64
	panels      []panel
}

// shorten keeps both ends of a label, since either may be what tells it from the next.
func shorten(label string, most int) string {
	if runes := []rune(label); len(runes) > most {
		return string(runes[:most/2]) + "…" + string(runes[len(runes)-most/2:])
	}
	return label
}

func (f *figure) svg() string {
	const line, plot, letter, margin, maxLetters = 20.0, 380.0, 6.9, 12.0, 60
	var lines, labelLetters, textLetters float64
	for _, p := range f.panels {
		lines += float64(len(p.marks)) + 1.3
		for _, m := range p.marks {
			labelLetters = max(labelLetters, float64(utf8.RuneCountInString(shorten(m.label, maxLetters))))
			textLetters = max(textLetters, float64(utf8.RuneCountInString(m.text)))
		}
	}
	left, bottom := 3*margin+letter*labelLetters, margin+line*lines
	x := func(value float64) float64 { return left + plot*(value-f.from)/(f.to-f.from) }

	var b strings.Builder
	text := func(x, y float64, attributes, content string) {
		fmt.Fprintf(&b, `<text x="%.1f" y="%.1f"%s>%s</text>`+"\n", x, y+4, attributes,
			html.EscapeString(oneLine(content)))
	}
	rule := func(x1, y1, x2, y2 float64, colour string, width float64) {
		fmt.Fprintf(&b, `<path d="M%.1f %.1fL%.1f %.1f" stroke="%s" stroke-width="%g"/>`+"\n", x1, y1, x2,
			y2, colour, width)
	}
	fmt.Fprintf(&b,
		`<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" viewBox="0 0 %.0[1]f %.0[2]f" role="img" `+
			`font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#222">`+"\n", left+plot+3*margin+
			letter*textLetters, bottom+2.5*line)
	fmt.Fprintf(&b, `<title>%s</title>`+"\n"+`<rect width="100%%" height="100%%" fill="#fff"/>`+"\n",
		html.EscapeString(oneLine(f.title)))
	const ticks = 4
	tick := func(i int) float64 { return f.from + (f.to-f.from)*float64(i)/ticks }
	y := margin
	for _, p := range f.panels {
		text(margin, y+line/2, ` font-weight="bold"`, shorten(p.title, maxLetters+10))
		y += line
		for i := range ticks + 1 {
			colour := "#e2e2e2"
			if math.Abs(tick(i)) < 1e-9 {
				colour = "#888"
			}
			rule(x(tick(i)), y, x(tick(i)), y+line*float64(len(p.marks)), colour, 1)
		}
		for _, m := range p.marks {
			middle, colour := y+line/2, colours[m.run%len(colours)]
			text(2*margin, middle, "", shorten(m.label, maxLetters))
			text(left+plot+1.5*margin, middle, ` fill="#555" xml:space="preserve"`, m.text)
			if m.bar {
				fmt.Fprintf(&b, `<path d="M%.1f %.1fH%.1f" stroke="%s" stroke-width="13" opacity="0.3"/>`+"\n",
					x(m.value), middle, x(m.high), colour)
				rule(x(0), middle, x(m.value), middle, colour, 13)
			} else if !m.missing {
				rule(x(m.low), middle, x(m.high), middle, colour, 2)
				fmt.Fprintf(&b, `<circle cx="%.1f" cy="%.1f" r="4.5" fill="%s"/>`+"\n", x(m.value), middle, colour)
			}
			y += line
		}
		y += 0.3 * line
	}
	for i := range ticks + 1 {
		text(x(tick(i)), bottom+0.3*line, ` text-anchor="middle"`,
			strings.Replace(fmt.Sprint(int(math.Round(100*tick(i)))), "-", "−", 1))
	}
	text(left+plot/2, bottom+1.4*line, ` text-anchor="middle" fill="#555"`, f.axis)
	return b.String() + "</svg>\n"
}
