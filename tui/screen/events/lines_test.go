package events

import (
	"testing"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/show"
)

func TestAFullListDropsItsOldestLinesAndKeepsTheSelection(t *testing.T) {
	ui := &screen.Context{Inks: show.Inks{}}
	l := NewLines(ui, screen.EmptyScope(), "")
	ui.Push(l)
	events := make([]logs.Event, maxLines)
	events[maxLines/2].Message = "being read"
	l.arrive(events)
	l.Pane.Cursor = maxLines / 2
	l.arrive(make([]logs.Event, 1))
	if len(l.Rows) >= maxLines || l.Rows[l.Pane.Cursor].Message != "being read" {
		t.Errorf("%d lines, at %d", len(l.Rows), l.Pane.Cursor)
	}
}
