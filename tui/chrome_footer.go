package tui

import (
	"slices"

	"github.com/searchops-dev/searchops/tui/widget"
)

// placeHints fills the footer with as many of the actions that can run as fit.
func (a *app) placeHints() {
	ch := &a.chrome
	if ch.notice != nil {
		return
	}
	area := ch.footer.Inset(1, 0)
	var left, right []binding
	if a.overlay != nil {
		left = a.overlay.bindings()
	} else {
		groups := a.groups()
		left, right = flatten(groups[:len(groups)-1]), groups[len(groups)-1].bindings
		lags := func(b binding) int { return when(!b.leads && !b.takes("enter"), 1) }
		slices.SortStableFunc(left, func(x, y binding) int { return lags(x) - lags(y) })
	}
	for i := len(right) - 1; i >= 0; i-- {
		if text := hintOf(right[i]); text != nil {
			ch.targets = append(ch.targets, target{area.CutRight(text.Width()), text, right[i].run})
			area.CutRight(2)
		}
	}
	hinted := map[string]bool{}
	for _, b := range left {
		if text := hintOf(b); text != nil && text.Width() <= area.W && !hinted[text[0].Text] {
			hinted[text[0].Text] = true
			ch.targets = append(ch.targets, target{area.CutLeft(text.Width()), text, b.run})
			area.CutLeft(2)
		}
	}
}

func hintOf(b binding) line {
	if b.label == "" || b.reason() != "" {
		return nil
	}
	return keyHint(b.spelt()[0], b.label)
}

// tell and confirm put a notice in the footer for a while.
func (a *app) tell(text string) { a.notify(line{widget.Accent.Of("• "), plain(text)}) }

func (a *app) confirm(text string) { a.notify(line{widget.Success.Of("✓ "), plain(text)}) }

func (a *app) notify(text line) {
	a.chrome.notices++
	this := a.chrome.notices
	a.chrome.notice = text
	a.after(noticeFor, func() {
		if a.chrome.notices == this {
			a.chrome.notice = nil
		}
	})
}
