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

func TestItemsOfSeveralRowsScrollWhole(t *testing.T) {
	p := &Pane{Count: 5, Rows: func(i int) []Line { return slices.Repeat([]Line{{Text.Of(strconv.Itoa(i))}}, 1+i%2) }}
	p.Cursor = 3
	p.Place(Rect{W: 6, H: 5})
	var items []int
	for y := 1; y <= 3; y++ {
		item, _ := p.RowAt(2, y)
		items = append(items, item)
	}
	if !slices.Equal(items, []int{2, 3, 3}) {
		t.Errorf("the rows show the items %v", items)
	}
}

func TestDivideServesTheLeastOfAllBeforeAnyGrows(t *testing.T) {
	demands := []Demand{{3, 10}, {4, 6}, {1, 3}}
	for height, want := range map[int][]int{6: {4, 1, 1}, 9: {4, 4, 1}, 16: {10, 5, 1}, 18: {10, 5, 3}, 25: {10, 12, 3}} {
		if got := Divide(height, demands, 0, 1); !slices.Equal(got, want) {
			t.Errorf("%d rows: got %v, want %v", height, got, want)
		}
	}
}

func TestANumberWrapsWithItsUnit(t *testing.T) {
	rows := Line{Text.Of("it usually takes 6.9 ms")}.Wrap(21, 0)
	expect(t, rows[1].String(), "6.9 ms")
}
