package overview

import (
	"cmp"
	"slices"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/tui/dialog"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/screen/events"
	"github.com/searchops-dev/searchops/tui/widget"
)

// maxRelatedPatterns is how many patterns are searched for that of a related change.
const maxRelatedPatterns = 1000

// pickRelated opens the lines of one of the changes that are part of the selected lead.
func (o *Screen) pickRelated() {
	l := o.lead()
	if len(l.Related) == 1 {
		o.openRelated(l, l.Related[0])
		return
	}
	var choices []widget.Choice
	for _, r := range l.Related {
		choices = append(choices, widget.Choice{Label: doc.OneLine(r.Service + "  " + r.Title), Pick: func() { o.openRelated(l, r) }})
	}
	dialog.Pick(o.UI, "Open a related change", choices)
}

// openRelated lists what the change's service logged while the lead lasted, or just
// before for what stopped. A package has only the id of the change's pattern, so the template is looked up.
func (o *Screen) openRelated(l *investigate.Lead, r investigate.Related) {
	in := o.Scope.AnyLevel().Branch(func(s *query.Scope) {
		s.Service = cmp.Or(query.JoinNames(r.Service), s.Service)
		if r.Kind == investigate.KindQuiet {
			return
		}
		s.From = query.FormatTime(r.Since)
		if l.Until != nil && l.Until.After(r.Since) {
			s.To = query.FormatTime(*l.Until)
		}
	})
	open := func(template string) {
		lines := events.NewLines(o.UI, in, template)
		lines.Crumb = r.Title
		if r.Kind == investigate.KindQuiet {
			lines.Order = core.NewestFirst
		}
		o.UI.Push(lines)
	}
	if r.PatternID == "" {
		open("")
		return
	}
	// Templates are mined from the events, so only the whole window gives the same ones again.
	input := core.PatternsInput{Scope: o.Scope.AnyLevel().Pinned(), Limit: maxRelatedPatterns, ShowMuted: true}
	screen.Do(o.UI, core.Patterns, input, func(result *core.PatternsResult) {
		if o.UI.Top() != screen.Screen(o) {
			return
		}
		template := ""
		if at := slices.IndexFunc(result.Patterns, func(p core.PatternCount) bool { return p.ID == r.PatternID }); at >= 0 {
			template = result.Patterns[at].Pattern
		}
		open(template)
	})
}
