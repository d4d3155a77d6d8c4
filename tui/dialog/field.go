package dialog

import (
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/widget"
)

// PickField offers the fields that fit, and takes any name that is typed.
func PickField(ui *screen.Context, title string, fits func(logs.FieldType) bool, picked func(field string)) {
	p := Pick(ui, title, nil)
	p.Other = func(typed string) widget.Choice { return Named(typed, "as typed", picked) }
	ui.WithFields(func() {
		var choices []widget.Choice
		for _, f := range ui.Fields.All {
			if fits(f) {
				choices = append(choices, Named(f.Path, f.Type, picked))
			}
		}
		p.SetChoices(choices)
	})
}

type line = widget.Line
