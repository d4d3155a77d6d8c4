package widget

import (
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/doc/glyph"
)

func TestASparklineTellsOneFromNone(t *testing.T) {
	expect(t, Sparkline([]int64{0, 1, 5000, 10000}, 4, Text).String(), "_▁▄▇")
	expect(t, Sparkline([]int64{3, 3, 3, 3, 3, 3, 3}, 5, Text).String(), "▇▇▇▇▇")
}

func TestABarTellsLittleFromNone(t *testing.T) {
	expect(t, glyph.Bar(0, 100, 4)+"|"+glyph.Bar(0.1, 100, 4)+"|"+glyph.Bar(50, 100, 4)+"|"+glyph.Bar(-1, 100, 4), "|▏|▇▇|")
}

func hour() *Timeline {
	from := time.Date(2026, time.March, 10, 10, 0, 0, 0, time.UTC)
	t := &Timeline{From: from, To: from.Add(time.Hour), Whole: []float64{1, 1, 8}, Mark: from.Add(40 * time.Minute), Label: "onset"}
	t.Place(Rect{W: 30, H: 3})
	return t
}

func TestATimelineMarksItsInstant(t *testing.T) {
	expect(t, drawn(30, 3, hour().Draw),
		"                    ██████████",
		"▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂██████████",
		"╵10:00              ▲ onset   ")
}

func TestAPickedSpanCoversItsColumnsInEitherDirection(t *testing.T) {
	line := hour()
	line.Anchor, line.Cursor = 20, 5
	if from, to := line.Picked(); from.Sub(line.From) != 10*time.Minute || to.Sub(line.From) != 42*time.Minute {
		t.Errorf("picked %v to %v", from, to)
	}
}

func TestWithoutColourASmallPartIsNotDrawnLarge(t *testing.T) {
	frame := func(part float64) string {
		timeline, c := hour(), NewCanvas(30, 3)
		timeline.Whole, timeline.Part, timeline.Ink = []float64{1000}, []float64{part}, Error
		timeline.Draw(c)
		return c.Render(colourless)
	}
	if frame(1) != frame(0) || frame(400) == frame(0) {
		t.Errorf("got %q and %q", frame(1), frame(400))
	}
}
