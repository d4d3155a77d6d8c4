package tui

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/searchops-dev/searchops/tui/widget"
)

const wheelRows = 3

func (a *app) mouse(msg tea.MouseMsg) {
	if clicked(msg) {
		a.chrome.complaint = nil
		for _, t := range a.chrome.targets {
			if t.area.Contains(msg.X, msg.Y) && (a.overlay == nil || msg.Y == a.chrome.footer.Y) {
				t.run()
				return
			}
		}
	}
	if a.overlay != nil {
		a.overlay.mouse(msg)
		return
	}
	p := a.page()
	if area := p.timeline.Area(); clicked(msg) && area.Contains(msg.X, msg.Y) && a.lacksTimeline() == "" {
		a.pickSpan(msg.X - area.X)
		return
	}
	for i, pane := range p.panes {
		if !pane.Area().Contains(msg.X, msg.Y) {
			continue
		}
		wasFocused := p.focus == i
		if clicked(msg) {
			p.focus = i
		}
		if again := point(pane, msg); again && wasFocused {
			a.press("enter", a.top().bindings())
		}
	}
}

func clicked(msg tea.MouseMsg) bool {
	return msg.Button == tea.MouseButtonLeft && msg.Action == tea.MouseActionPress
}

// point scrolls a pane or selects a row, and reports a click on the selected row.
func point(pane *widget.Pane, msg tea.MouseMsg) (again bool) {
	switch row, onRow := pane.RowAt(msg.X, msg.Y); {
	case msg.Button == tea.MouseButtonWheelUp:
		pane.Move(-wheelRows)
	case msg.Button == tea.MouseButtonWheelDown:
		pane.Move(wheelRows)
	case clicked(msg) && onRow:
		again, pane.Cursor = row == pane.Cursor, row
	}
	return again
}
