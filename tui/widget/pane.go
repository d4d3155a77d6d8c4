package widget

import "fmt"

// Pane is a framed list that asks only for the rows in sight, so its length
// costs nothing. The owner sets the content and then calls Place.
type Pane struct {
	// Key is the digit that moves the focus here; empty for a lone pane.
	Key   string
	Title string
	Note  Line
	// Header stays above the rows.
	Header Line
	// Count is the number of rows, and Row gives one.
	Count int
	Row   func(i int) Line
	// Rows, if set, is used in place of Row, for items that take several lines each.
	Rows func(i int) []Line
	// Blank stands in the middle while there are no rows.
	Blank []Line
	// Prose is set for text, which scrolls and has no selected row.
	Prose bool
	// Cursor is the selected row.
	Cursor int

	area, rows Rect
	// top is the first item in sight and end the one after the last.
	top, end, left int
}

// Padding is the number of columns of a pane that its rows do not get.
const Padding = 4

// SetLines makes these lines the rows.
func (p *Pane) SetLines(lines []Line) {
	p.Count, p.Row, p.Rows = len(lines), func(i int) Line { return lines[i] }, nil
}

// Item gives the lines of one item.
func (p *Pane) Item(i int) []Line {
	if p.Rows != nil {
		return p.Rows(i)
	}
	return []Line{p.Row(i)}
}

// Place gives the pane its area and brings the selection into sight. In an area
// of one row, only the title is drawn.
func (p *Pane) Place(area Rect) {
	p.area, p.rows = area, area.Inset(1, 1)
	if p.Header != nil && p.Count > 0 && p.rows.H > 1 {
		p.rows.CutTop(1)
	}
	p.Cursor = Clamp(p.Cursor, 0, p.Count-1)
	if !p.Prose && p.rows.H > 0 {
		margin := When(p.Rows == nil, min(2, (p.rows.H-1)/2))
		p.top = Clamp(p.top, p.topFor(min(p.Cursor+margin, p.Count-1)), p.Cursor-margin)
	}
	p.top = Clamp(p.top, 0, p.topFor(p.Count-1))
	p.end = p.top
	for room := p.rows.H; room > 0 && p.end < p.Count; p.end++ {
		room -= p.height(p.end)
	}
}

func (p *Pane) height(i int) int {
	if p.Rows == nil {
		return 1
	}
	return len(p.Rows(i))
}

// topFor is the earliest item from which all up to last fit, or last if it alone is too tall.
func (p *Pane) topFor(last int) int {
	top, room := last+1, p.rows.H
	for top > 0 && room >= p.height(top-1) {
		top--
		room -= p.height(top)
	}
	return min(top, last)
}

// Area is where the pane was placed.
func (p *Pane) Area() Rect { return p.area }

// Page is the number of items in sight.
func (p *Pane) Page() int { return max(p.end-p.top, 1) }

// Move moves the selection, or scrolls prose, by some rows.
func (p *Pane) Move(rows int) {
	if p.Prose {
		p.top = Clamp(p.top+rows, 0, p.Count-p.rows.H)
	} else {
		p.Cursor = Clamp(p.Cursor+rows, 0, p.Count-1)
	}
}

// Shift follows the selected row to a new position without moving it on screen.
func (p *Pane) Shift(to int) { p.top, p.Cursor = p.top+to-p.Cursor, to }

// Center selects a row and puts it in the middle.
func (p *Pane) Center(row int) { p.Cursor, p.top = row, row-p.rows.H/2 }

// Rewind goes back to the start, for new content.
func (p *Pane) Rewind() { p.Cursor, p.top, p.left = 0, 0, 0 }

// Pan scrolls sideways, as far as a row in sight reaches.
func (p *Pane) Pan(cells int) {
	widest := 0
	for i := p.top; i < min(p.end, p.Count); i++ {
		widest = max(widest, p.Item(i)[0].Width())
	}
	p.left = Clamp(p.left+cells, 0, widest-(p.area.W-Padding))
}

// RowAt gives the item that is drawn on a cell.
func (p *Pane) RowAt(x, y int) (row int, ok bool) {
	if p.Prose || !p.rows.Contains(x, y) {
		return 0, false
	}
	below := p.rows.Y
	for row = p.top; row < min(p.end, p.Count); row++ {
		if below += p.height(row); y < below {
			return row, true
		}
	}
	return 0, false
}

// Draw draws the pane where it was placed.
func (p *Pane) Draw(c *Canvas, focused bool) {
	if p.area.Empty() {
		return
	}
	frame := p.frame(focused)
	frame.Draw(c, p.area)
	inside := p.area.Inset(Padding/2, 1)
	if p.Count == 0 {
		var lines []Line
		for _, line := range p.Blank {
			lines = append(lines, line.Wrap(inside.W, 0)...)
		}
		c.PrintCentered(inside, lines)
		return
	}
	if p.rows.Y > inside.Y {
		c.Print(inside, p.panned(p.Header))
	}
	rest := p.rows
	for i := p.top; i < min(p.end, p.Count); i++ {
		for _, text := range p.Item(i) {
			row := rest.CutTop(1)
			if i == p.Cursor && !p.Prose {
				mark := Border.Of("▌")
				if focused {
					mark = Accent.Of("▌")
					c.Tint(row, Selected)
				}
				c.Print(row, Line{mark})
			}
			c.Print(row.Inset(1, 0), p.panned(text))
		}
	}
	p.drawThumb(c, frame.Ink)
}

func (p *Pane) panned(line Line) Line {
	_, tail := line.Split(p.left)
	return tail
}

func (p *Pane) frame(focused bool) Frame {
	frame := Frame{Ink: Border, Note: p.Note}
	key, title := Muted, Bold
	if focused {
		frame.Ink, key, title = Accent, Accent|Bold, Accent|Bold
	}
	if focused && p.Key != "" {
		title |= Underline
	}
	frame.Title = Join(Gap(1), Line{key.Of(p.Key)}, Line{title.Of(p.Title)})
	if p.Count > p.end-p.top && !p.Prose {
		frame.Foot = Line{Muted.Of(fmt.Sprintf("%d of %d", p.Cursor+1, p.Count))}
	}
	return frame
}

// drawThumb thickens the part of the right border that stands for the rows in sight.
func (p *Pane) drawThumb(c *Canvas, ink Style) {
	shown := p.end - p.top
	if p.rows.H == 0 || p.Count <= shown {
		return
	}
	length := max(1, p.rows.H*shown/p.Count)
	start := (p.rows.H - length) * p.top / (p.Count - shown)
	if ink == Border {
		ink = Muted
	}
	c.Fill(Rect{p.area.X + p.area.W - 1, p.rows.Y + start, 1, length}, ink.Of("┃"))
}
