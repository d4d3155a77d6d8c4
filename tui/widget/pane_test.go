package widget

import (
	"slices"
	"strconv"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
)

func TestAPaneAsksOnlyForTheRowsInSight(t *testing.T) {
	var asked []int
	p := Pane{Title: "Lines", Count: 1_000_000, Row: func(i int) Line {
		asked = append(asked, i)
		return Line{Text.Of(strconv.Itoa(i))}
	}}
	p.Move(500_000)
	p.Place(Rect{W: 24, H: 5})
	expect(t, drawn(24, 5, func(c *Canvas) { p.Draw(c, true) }),
		"╭─ Lines ──────────────╮",
		"│ 499999               │",
		"│▌500000               ┃",
		"│ 500001               │",
		"╰── 500001 of 1000000 ─╯")
	if row, ok := p.RowAt(3, 3); !slices.Equal(asked, []int{499_999, 500_000, 500_001}) || !ok || row != 500_001 {
		t.Errorf("asked for %v; the third row is %d", asked, row)
	}
}

func TestAShiftedRowStaysWhereItIsOnScreen(t *testing.T) {
	p := Pane{Count: 100, Cursor: 50}
	p.Place(Rect{W: 20, H: 12})
	before := p.Cursor - p.top
	p.Shift(70)
	if p.Place(p.area); p.Cursor-p.top != before {
		t.Errorf("it moved from row %d to %d", before, p.Cursor-p.top)
	}
}

func TestMatchingPutsTheClosestFirst(t *testing.T) {
	got := Matching([]string{"log.Level", "levels", "service", "level"}, "level", func(s string) string { return s })
	if !slices.Equal(got, []string{"level", "levels", "log.Level"}) {
		t.Errorf("got %q", got)
	}
}

func TestAnInputKeepsItsCursorInSight(t *testing.T) {
	in := NewInput("a long text that scrolls")
	expect(t, in.Line(12, true).String(), "…scrolls ")
	in.Key(tea.KeyMsg{Type: tea.KeyHome})
	in.Key(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("end")})
	in.ReplaceBefore("ending ")
	expect(t, in.Line(12, true).Truncate(12).String(), "ending a lo…")
}
