package tui

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/searchops-dev/searchops/tui/dialog"
	"github.com/searchops-dev/searchops/tui/screen/scoping"
)

func (a *app) mouse(msg tea.MouseMsg) {
	if dialog.Clicked(msg) {
		a.Complaint = nil
		for _, t := range a.chrome.targets {
			if t.area.Contains(msg.X, msg.Y) && (a.Overlay == nil || msg.Y == a.chrome.footer.Y) {
				t.run()
				return
			}
		}
	}
	if a.Overlay != nil {
		a.Overlay.Mouse(msg)
		return
	}
	p := a.Page()
	if area := p.Timeline.Area(); dialog.Clicked(msg) && area.Contains(msg.X, msg.Y) && scoping.LacksTimeline(a.Context) == "" {
		scoping.PickStretch(a.Context, msg.X-area.X)
		return
	}
	for i, pane := range p.Panes {
		if !pane.Area().Contains(msg.X, msg.Y) {
			continue
		}
		wasFocused := p.Focus == i
		if dialog.Clicked(msg) {
			p.Focus = i
		}
		if again := dialog.Point(pane, msg); again && wasFocused {
			a.Press("enter", a.Top().Bindings())
		}
	}
}
