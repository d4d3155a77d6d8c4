package widget

import (
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/doc/glyph"
)

// Timeline is a bar chart over time, with an axis and one marked instant.
type Timeline struct {
	// Counts are equal buckets from From to To.
	From, To time.Time
	Counts   []int64
	// Part is a share of Counts, drawn in Ink; the rest is drawn faint.
	Part []int64
	Ink  Style
	// Legend stands above the bars where there is room.
	Legend Line
	// Mark is an instant to point at, and Label its name.
	Mark  time.Time
	Label string
	// Selected is set when the mark is only where the selection is, and no finding.
	Selected bool
	// Picking is set while a span from the column Anchor to Cursor is being picked.
	Picking        bool
	Anchor, Cursor int

	area Rect
}

// Place gives the timeline its area, of which the last row is the axis.
func (t *Timeline) Place(area Rect) {
	t.area = area
	t.Anchor, t.Cursor = Clamp(t.Anchor, 0, area.W-1), Clamp(t.Cursor, 0, area.W-1)
}

// Area is where the timeline was placed; it is empty if there is nothing to draw.
func (t *Timeline) Area() Rect {
	if len(t.Counts) == 0 || !t.From.Before(t.To) {
		return Rect{}
	}
	return t.area
}

// Column is the column in which an instant lies.
func (t *Timeline) Column(at time.Time) int {
	return Clamp(int(float64(at.Sub(t.From))/float64(t.To.Sub(t.From))*float64(t.area.W)), 0, t.area.W-1)
}

// Picked is the span of the picked columns, widened to round times.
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
	if bars.H >= 4 {
		c.Print(bars.CutTop(1), t.Legend)
	}
	t.drawBars(c, bars)
	t.drawAxis(c, axis)
	if t.Picking {
		from, width := min(t.Anchor, t.Cursor), max(t.Anchor-t.Cursor, t.Cursor-t.Anchor)+1
		c.Tint(Rect{bars.X + from, bars.Y, width, bars.H}, Selected)
		c.Fill(Rect{axis.X + from, axis.Y, width, 1}, (Accent | Bold).Of("━"))
		c.Fill(Rect{axis.X + t.Cursor, axis.Y, 1, 1}, (Accent | Bold).Of("◆"))
	}
}

func (t *Timeline) drawBars(c *Canvas, area Rect) {
	totals, parts := glyph.Resample(t.Counts, area.W), glyph.Resample(t.Part, area.W)
	if area.W >= barPitch*len(t.Counts)*2/3 && area.H >= 3 {
		totals, parts = setApart(t.Counts, area.W), setApart(t.Part, area.W)
	}
	most := slices.Max(totals)
	for x := range totals {
		total, part := glyph.Scale(totals[x], most, 8*area.H), glyph.Scale(parts[x], most, 8*area.H)
		if !t.Mark.IsZero() && x == t.Column(t.Mark) {
			c.Fill(Rect{area.X + x, area.Y, 1, area.H}, t.markInk().Of("┊"))
		}
		for row := 0; 8*row < total; row++ {
			fill, ink := min(total-8*row, 8), Border
			switch own := part - 8*row; {
			case fill == 8 && own > 0 && own < 8:
				fill, ink = own, t.Ink|shade
			case 2*own >= fill || row == 0 && own > 0:
				ink = t.Ink
			}
			c.put(area.X+x, area.Y+area.H-1-row, glyph.Blocks[fill], 1, ink)
		}
	}
}

func (t *Timeline) markInk() Style {
	if t.Selected {
		return Accent
	}
	return Warning
}

func (t *Timeline) drawAxis(c *Canvas, area Rect) {
	var taken Rect
	if !t.Mark.IsZero() {
		sign, ink := "▲", t.markInk()|Bold
		if t.Selected {
			sign = "^"
		}
		label := Line{ink.Of(sign + " " + t.Label)}
		taken = Rect{area.X + t.Column(t.Mark), area.Y, label.Width(), 1}
		if taken.X+taken.W > area.X+area.W {
			label = Line{ink.Of(t.Label + " " + sign)}
			taken.X = max(area.X, taken.X-taken.W+1)
		}
		c.Print(taken, label)
	}
	step, layout := tickStep(t.To.Sub(t.From), area.W)
	for at := t.From.Add(step - 1).Truncate(step); at.Before(t.To); at = at.Add(step) {
		label := Line{Border.Of("╵"), Muted.Of(at.UTC().Format(layout))}
		tick := Rect{area.X + t.Column(at), area.Y, label.Width(), 1}
		collides := !taken.Empty() && tick.X <= taken.X+taken.W && taken.X <= tick.X+tick.W
		if !collides && tick.X+tick.W <= area.X+area.W {
			c.Print(tick, label)
		}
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
