package widget

import "github.com/charmbracelet/lipgloss"

// Frame is a border with words set into it.
type Frame struct {
	// Title stands at the top left, Note at the top right, Foot at the bottom right.
	Title, Note, Foot Line
	Ink               Style
}

// Draw draws the frame along the edge of an area. In one row it is a rule with the title.
func (f Frame) Draw(c *Canvas, area Rect) {
	if area.W < 2 || area.H < 1 {
		return
	}
	border := lipgloss.RoundedBorder()
	if area.H == 1 {
		border.TopLeft, border.TopRight = "╶", "╴"
	}
	top, bottom := area.CutTop(1), area.CutBottom(1)
	c.Fill(area.CutLeft(1), f.Ink.Of(border.Left))
	c.Fill(area.CutRight(1), f.Ink.Of(border.Right))
	c.Fill(top.CutLeft(1), f.Ink.Of(border.TopLeft))
	c.Fill(top.CutRight(1), f.Ink.Of(border.TopRight))
	c.Fill(bottom.CutLeft(1), f.Ink.Of(border.BottomLeft))
	c.Fill(bottom.CutRight(1), f.Ink.Of(border.BottomRight))
	c.Fill(top, f.Ink.Of(border.Top))
	c.Fill(bottom, f.Ink.Of(border.Bottom))

	top, bottom = top.Inset(1, 0), bottom.Inset(1, 0)
	title := padded(f.Title.Truncate(top.W - 2))
	c.Print(top.CutLeft(title.Width()), title)
	if note := padded(f.Note); note.Width() < top.W {
		c.PrintRight(top, note)
	}
	c.PrintRight(bottom, padded(f.Foot.Truncate(bottom.W-2)))
}

func padded(line Line) Line {
	if line.Width() == 0 {
		return nil
	}
	return append(append(Line{Gap(1)}, line...), Gap(1))
}
