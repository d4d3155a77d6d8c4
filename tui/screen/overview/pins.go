package overview

import (
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// pinRows is the number of rows for the pins that came with a saved package. They
// are what its sender wanted read first, so they stand above the leads.
func (o *Screen) pinRows(body widget.Rect) int {
	return min(len(o.evidence.Pins), len(o.UI.Pins.All), max(body.H/8, 1))
}

func (o *Screen) drawPins(c *widget.Canvas) {
	pins := o.UI.Pins.All
	for i := range o.pins.H {
		row := o.pins.Row(i)
		if i == 0 {
			row = c.PrintRight(row, append(line{widget.Gap(2)}, show.KeyHint("P", doc.Counted(int64(len(pins)), "pin"))...))
		}
		c.Print(row, append(line{show.PinMark()}, pins[i].Line()...))
	}
}
