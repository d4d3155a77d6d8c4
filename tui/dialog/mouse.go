package dialog

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/searchops-dev/searchops/tui/widget"
)

const wheelRows = 3

// Clicked reports a press of the left button.
func Clicked(msg tea.MouseMsg) bool {
	return msg.Button == tea.MouseButtonLeft && msg.Action == tea.MouseActionPress
}

// Point scrolls a pane or selects a row, and reports a click on the selected row.
func Point(pane *widget.Pane, msg tea.MouseMsg) (again bool) {
	switch row, onRow := pane.RowAt(msg.X, msg.Y); {
	case msg.Button == tea.MouseButtonWheelUp:
		pane.Move(-wheelRows)
	case msg.Button == tea.MouseButtonWheelDown:
		pane.Move(wheelRows)
	case Clicked(msg) && onRow:
		again, pane.Cursor = row == pane.Cursor, row
	}
	return again
}
