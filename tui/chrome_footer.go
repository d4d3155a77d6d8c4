package tui

import (
	"slices"

	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// placeHints fills the footer with as many of the actions that can run as fit.
func (a *app) placeHints() {
	ch := &a.chrome
	if a.Notice != nil {
		return
	}
	area := ch.footer.Inset(1, 0)
	var left, right []screen.Binding
	if a.Overlay != nil {
		left = a.Overlay.Bindings()
	} else {
		groups := a.groups()
		left, right = screen.Flatten(groups[:len(groups)-1]), groups[len(groups)-1].Bindings
		lags := func(b screen.Binding) int { return widget.When(!b.Essential && !b.Takes("enter"), 1) }
		slices.SortStableFunc(left, func(x, y screen.Binding) int { return lags(x) - lags(y) })
	}
	for i := len(right) - 1; i >= 0; i-- {
		if text := hintOf(right[i]); text != nil {
			ch.targets = append(ch.targets, target{area.CutRight(text.Width()), text, right[i].Run})
			area.CutRight(2)
		}
	}
	hinted := map[string]bool{}
	for _, b := range left {
		if text := hintOf(b); text != nil && text.Width() <= area.W && !hinted[text[0].Text] {
			hinted[text[0].Text] = true
			ch.targets = append(ch.targets, target{area.CutLeft(text.Width()), text, b.Run})
			area.CutLeft(2)
		}
	}
}

func hintOf(b screen.Binding) line {
	if b.Label == "" || b.Reason() != "" {
		return nil
	}
	return show.KeyHint(b.Spelt()[0], b.Label)
}
