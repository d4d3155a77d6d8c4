package widget

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/doc/glyph"
)

// Timeline is a bar chart over time, with an axis and marked instants.
type Timeline struct {
	// Whole holds equal buckets from From to To.
	From, To time.Time
	Whole    []float64
	// Part is at most as high as Whole, and drawn in Ink. The rest is drawn faint, or as a Warning if WholeWarns is set.
	Part       []float64
	Ink        Style
	WholeWarns bool
	// Top is the least value that fills the height.
	Top float64
	// Zone is that of the axis; nil for UTC.
	Zone *time.Location
	// Legend stands above the bars where there is room.
	Legend Line
	// Flags stand in the top row of the bars.
	Flags []Flag
	// End is when what began at Mark stopped, and EndLabel its name.
	End      time.Time
	EndLabel string
	// Mark is an instant to point at, and Label its name.
	Mark  time.Time
	Label string
	// Selected is set when the mark is only where the selection is, and no finding.
	Selected bool
	// Picking is set while a stretch from the column Anchor to Cursor is being picked.
	Picking        bool
	Anchor, Cursor int

	area Rect
}

// Flag is a sign of one cell at an instant.
type Flag struct {
	At   time.Time
	Sign Span
}

// Place gives the timeline its area, of which the last row is the axis.
func (t *Timeline) Place(area Rect) {
	t.area = area
	t.Anchor, t.Cursor = Clamp(t.Anchor, 0, area.W-1), Clamp(t.Cursor, 0, area.W-1)
}

// Area is where the timeline was placed; it is empty if there is nothing to draw.
func (t *Timeline) Area() Rect {
	if len(t.Whole) == 0 || !t.From.Before(t.To) {
		return Rect{}
	}
	return t.area
}

// Column is the column in which an instant lies.
func (t *Timeline) Column(at time.Time) int {
	return Clamp(int(float64(at.Sub(t.From))/float64(t.To.Sub(t.From))*float64(t.area.W)), 0, t.area.W-1)
}

// Picked is the stretch of the picked columns, widened to round times.
func (t *Timeline) Picked() (from, to time.Time) {
	column := t.To.Sub(t.From) / time.Duration(max(t.area.W, 1))
	round := time.Millisecond
	if column >= time.Second {
		round = time.Second
	}
	from = t.From.Add(column * time.Duration(min(t.Anchor, t.Cursor)))
	to = t.From.Add(column * time.Duration(max(t.Anchor, t.Cursor)+1))
	return from.Truncate(round), to.Add(round - 1).Truncate(round)
}

// Draw draws the timeline where it was placed.
func (t *Timeline) Draw(c *Canvas) {
	bars := t.Area()
	if bars.Empty() {
		return
	}
	axis := bars.CutBottom(1)
	if bars.H >= 4 || bars.H >= 3 && t.Legend != nil {
		c.Print(bars.CutTop(1), t.Legend)
	}
	t.drawBars(c, bars)
	for _, flag := range t.Flags {
		if !flag.At.Before(t.From) && flag.At.Before(t.To) {
			c.Print(Rect{bars.X + t.Column(flag.At), bars.Y, 1, 1}, Line{flag.Sign})
		}
	}
	t.drawAxis(c, axis)
	if t.Picking {
		from, width := min(t.Anchor, t.Cursor), max(t.Anchor-t.Cursor, t.Cursor-t.Anchor)+1
		c.Tint(Rect{bars.X + from, bars.Y, width, bars.H}, Selected)
		c.Fill(Rect{axis.X + from, axis.Y, width, 1}, (Accent | Bold).Of("━"))
		c.Fill(Rect{axis.X + t.Cursor, axis.Y, 1, 1}, (Accent | Bold).Of("◆"))
	}
}

func (t *Timeline) drawBars(c *Canvas, area Rect) {
	totals, parts := glyph.Resample(t.Whole, area.W), glyph.Resample(t.Part, area.W)
	if area.W >= barPitch*len(t.Whole)*2/3 && area.H >= 3 {
		totals, parts = setApart(t.Whole, area.W), setApart(t.Part, area.W)
	}
	most := max(slices.Max(totals), t.Top)
	for x := range totals {
		total, part := glyph.Scale(totals[x], most, 8*area.H), glyph.Scale(parts[x], most, 8*area.H)
		if !t.Mark.IsZero() && x == t.Column(t.Mark) {
			c.Fill(Rect{area.X + x, area.Y, 1, area.H}, t.markInk().Of("┊"))
		}
		for row := 0; 8*row < total; row++ {
			fill, ink := min(total-8*row, 8), t.WholeInk()
			switch own := part - 8*row; {
			case fill == 8 && own > 0 && own < 8:
				fill, ink = own, t.Ink|shade
				if t.WholeWarns {
					ink |= warm
				}
			case 2*own >= fill || row == 0 && own > 0 && !t.WholeWarns:
				ink = t.Ink
			}
			c.put(area.X+x, area.Y+area.H-1-row, glyph.Blocks[fill], 1, ink)
		}
	}
}

// WholeInk is the ink of what Whole has beyond Part.
func (t *Timeline) WholeInk() Style {
	if t.WholeWarns {
		return Warning
	}
	return Border
}

func (t *Timeline) markInk() Style {
	if t.Selected {
		return Accent
	}
	return Warning
}

func (t *Timeline) drawAxis(c *Canvas, area Rect) {
	var taken []Rect
	// place prints a label unless it would touch an earlier one or leave the axis.
	place := func(x int, label Line) bool {
		at := Rect{area.X + x, area.Y, label.Width(), 1}
		touches := func(other Rect) bool { return at.X <= other.X+other.W && other.X <= at.X+at.W }
		if x < 0 || x+at.W > area.W || slices.ContainsFunc(taken, touches) {
			return false
		}
		c.Print(at, label)
		taken = append(taken, at)
		return true
	}
	// point puts a sign at an instant, with its words on the right or else on the left.
	point := func(at time.Time, ink Style, sign, words string, room int) {
		x, width := t.Column(at), Width(words)+1
		if x+width < room && place(x, Line{ink.Of(sign + " " + words)}) || place(x-width, Line{ink.Of(words + " " + sign)}) {
			return
		}
		if first, _, _ := strings.Cut(words, " "); !place(x, Line{ink.Of(sign + " " + words)}) && !place(x, Line{ink.Of(sign + " " + first)}) {
			place(x, Line{ink.Of(sign)})
		}
	}
	if !t.Mark.IsZero() {
		sign, room := "▲", area.W
		if t.Selected {
			sign = "^"
		}
		if !t.End.IsZero() {
			room = t.Column(t.End) - 1
		}
		point(t.Mark, t.markInk()|Bold, sign, t.Label, room)
	}
	if !t.End.IsZero() {
		point(t.End, Success, "▼", t.EndLabel, area.W)
	}
	zone := cmp.Or(t.Zone, time.UTC)
	step, layout := tickStep(t.To.Sub(t.From), area.W)
	_, seconds := t.From.In(zone).Zone()
	offset := time.Duration(seconds) * time.Second
	for at := t.From.Add(offset + step - 1).Truncate(step).Add(-offset); at.Before(t.To); at = at.Add(step) {
		place(t.Column(at), Line{Border.Of("╵"), Muted.Of(at.In(zone).Format(layout))})
	}
}

// tickStep picks a round step that leaves room for its labels, and their layout.
func tickStep(length time.Duration, cells int) (time.Duration, string) {
	const day, cellsPerTick = 24 * time.Hour, 14
	least := length / time.Duration(max(cells/cellsPerTick, 1))
	step := (least/day + 1) * day
	for _, round := range []time.Duration{
		10 * time.Millisecond, 100 * time.Millisecond, 500 * time.Millisecond,
		time.Second, 2 * time.Second, 5 * time.Second, 10 * time.Second, 15 * time.Second, 30 * time.Second,
		time.Minute, 2 * time.Minute, 5 * time.Minute, 10 * time.Minute, 15 * time.Minute, 30 * time.Minute,
		time.Hour, 2 * time.Hour, 3 * time.Hour, 6 * time.Hour, 12 * time.Hour,
	} {
		if round >= least {
			step = round
			break
		}
	}
	switch {
	case step < time.Second:
		return step, "15:04:05.000"
	case step < time.Minute:
		return step, time.TimeOnly
	case step >= day:
		return step, time.DateOnly
	case length > day:
		return step, "Jan 2 15:04"
	}
	return step, "15:04"
}
