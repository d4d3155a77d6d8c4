// Package widget holds the console's building blocks. They draw on a Canvas of
// cells, which is what keeps every frame inside the screen and every control
// character out of it. They know nothing of logs.
package widget

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"github.com/searchops-dev/searchops/core/doc/glyph"
)

// Canvas is one frame.
type Canvas struct {
	Rect
	cells []cell
}

// cell is blank when it has no glyph, unless the glyph to its left covers it.
type cell struct {
	glyph   string
	style   Style
	covered bool
}

// NewCanvas returns a blank frame.
func NewCanvas(width, height int) *Canvas {
	width, height = max(width, 0), max(height, 0)
	return &Canvas{Rect: Rect{W: width, H: height}, cells: make([]cell, width*height)}
}

// Print writes a line on the first row of an area, cut to its width.
func (c *Canvas) Print(area Rect, line Line) {
	if area.Empty() {
		return
	}
	x := area.X
	for _, span := range line.Truncate(area.W) {
		for rest := span.Text; rest != ""; {
			var glyph string
			var width int
			if glyph, width, rest = next(rest); width > 0 {
				c.put(x, area.Y, glyph, width, span.Style)
				x += width
			}
		}
	}
}

// PrintRight writes a line against the right edge of an area, and returns the
// room left of it.
func (c *Canvas) PrintRight(area Rect, line Line) Rect {
	c.Print(area.CutRight(line.Width()), line)
	return area
}

// PrintCentered writes each line in the middle of its row, and all of them in
// the middle of the area.
func (c *Canvas) PrintCentered(area Rect, lines []Line) {
	area = area.Center(area.W, len(lines))
	for i, line := range lines {
		c.Print(area.Row(i).Center(line.Width(), 1), line)
	}
}

func (c *Canvas) put(x, y int, glyph string, width int, style Style) {
	if !c.Contains(x, y) || x+width > c.W {
		return
	}
	row := c.cells[y*c.W : (y+1)*c.W]
	// A wide glyph that loses one of its cells loses them all.
	for left := x; row[left].covered; left-- {
		row[left].covered, row[left-1].glyph = false, ""
	}
	for right := x + width; right < c.W && row[right].covered; right++ {
		row[right].covered = false
	}
	style |= row[x].style & backgrounds
	row[x] = cell{glyph: glyph, style: style}
	for i := 1; i < width; i++ {
		row[x+i] = cell{style: style, covered: true}
	}
}

// Fill repeats a glyph of one cell over an area.
func (c *Canvas) Fill(area Rect, glyph Span) {
	for y := area.Y; y < area.Y+area.H; y++ {
		for x := area.X; x < area.X+area.W; x++ {
			c.put(x, y, glyph.Text, 1, glyph.Style)
		}
	}
}

// Clear blanks an area and its background.
func (c *Canvas) Clear(area Rect) {
	c.Fill(area, Span{})
	c.restyle(area, func(Style) Style { return Text })
}

// Tint gives an area the background Surface or Selected.
func (c *Canvas) Tint(area Rect, background Style) {
	c.restyle(area, func(style Style) Style { return style&^backgrounds | background })
}

// Dim fades an area that an overlay is about to lie on.
func (c *Canvas) Dim(area Rect) {
	c.restyle(area, func(style Style) Style { return style&(Surface|shade) | Border })
}

func (c *Canvas) restyle(area Rect, change func(Style) Style) {
	for y := max(area.Y, 0); y < min(area.Y+area.H, c.H); y++ {
		for x := max(area.X, 0); x < min(area.X+area.W, c.W); x++ {
			at := &c.cells[y*c.W+x]
			at.style = change(at.style)
		}
	}
}

// Render gives the frame as a terminal takes it.
func (c *Canvas) Render(palette *Palette) string {
	var out strings.Builder
	out.Grow(4 * len(c.cells))
	for y := range c.H {
		if y > 0 {
			out.WriteByte('\n')
		}
		current := ^Style(0)
		row := c.cells[y*c.W : (y+1)*c.W]
		for x, at := range row {
			if at.covered {
				continue
			}
			at = palette.adapt(at)
			// A space shows no ink, so most need no sequence of their own.
			const shownBySpace = backgrounds | shade | warm | Badge | Underline
			inkless := at.glyph == " " && at.style&(Badge|Underline) == 0 && at.style&shownBySpace == current&shownBySpace
			if at.style != current && !inkless {
				current = at.style
				palette.write(&out, current)
			}
			out.WriteString(at.glyph)
			if len(at.glyph) > utf8.UTFMax {
				realign(&out, row, x)
			}
		}
		out.WriteString(reset)
	}
	return out.String()
}

// realign moves to the cell after a glyph of several characters, so that a
// terminal which draws it at another width does not shift the rest of the row.
func realign(out *strings.Builder, row []cell, x int) {
	if after := slices.IndexFunc(row[x+1:], func(c cell) bool { return !c.covered }); after >= 0 {
		out.WriteString(ansi.CursorHorizontalAbsolute(x + after + 2))
	}
}

// adapt gives what a cell looks like in a palette that lacks a background it calls for.
func (p *Palette) adapt(at cell) cell {
	switch {
	case at.glyph == "":
		at.glyph = " "
	case at.style&shade != 0 && p.shade == "":
		// The cell can show only one of the two series, and goes to the larger.
		if slices.Index(glyph.Blocks[:], at.glyph) < len(glyph.Blocks)/2 {
			at.style = at.style&^inkBits | Border
		}
		at.glyph = "█"
	case at.style&Selected != 0 && p.selection == "" && (slices.Contains(glyph.Blocks[1:], at.glyph) || at.glyph == flat && at.style&inkBits == Border):
		at.style &^= Selected // a reversed chart would read upside down
	}
	return at
}
