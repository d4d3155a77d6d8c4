package investigate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/pattern"
)

const anyRequest = "A request"

// titleOf says in one line what changed: the cause first, as a narrow screen cuts the end.
func (r *run) titleOf(ctx context.Context, c *change) string {
	if c.title != "" {
		return c.title
	}
	subject, times := r.subjectOf(ctx, c), r.analysis.timesOf(c)
	c.subject = subject
	switch {
	case c.kind == KindSlow:
		return slowTitle(c, subject)
	case c.kind == KindQuiet && c.stopped():
		return fmt.Sprintf("%s stopped%s (%s)", subject, r.lostLine(c), times)
	case c.kind == KindQuiet:
		return fmt.Sprintf("%s fell%s (%s)", subject, r.lostLine(c), times)
	}
	return fmt.Sprintf("%s (%s)", subject, times)
}

// timesOf gives a change's count beside the usual one.
func (a *analysis) timesOf(c *change) string {
	scale, about := 1.0, ""
	if c.sampled {
		scale, about = 1/a.sample.Share(c.service), "about "
	}
	count, usual := int64(math.Round(c.Count*scale)), int64(math.Round(c.Expected*scale))
	switch {
	case c.isNew() && count == 1:
		return "once, never before"
	case c.isNew() && !c.sampled:
		return doc.Count(count) + " times, never before"
	case usual == 0:
		return about + doc.Counted(count, "time") + ", usually none"
	}
	return about + doc.Counted(count, "time") + ", usually " + doc.Count(usual)
}

func slowTitle(c *change, subject string) string {
	some := ""
	if c.slowShare < mostRequests {
		some = " in " + doc.Percent(c.slowShare) + " of cases"
	}
	if subject == anyRequest && some != "" {
		return fmt.Sprintf("%s of requests take %s, usually %s", doc.Percent(c.slowShare), doc.Millis(c.observed), doc.Millis(c.usual))
	}
	return fmt.Sprintf("%s takes %s%s, usually %s", subject, doc.Millis(c.observed), some, doc.Millis(c.usual))
}

// subjectOf names the events of a change.
func (r *run) subjectOf(ctx context.Context, c *change) string {
	routes := routesOf(c.lines)
	switch {
	case c.kind == KindSlow && c.route == "":
		return r.analysis.slowSubject(c)
	case c.pattern != nil && c.kind == KindQuiet:
		return inQuotes(c.pattern)
	case c.pattern != nil:
		text := r.filled(ctx, c).Headline(maxHeadlineChars)
		// A structured access line says the same whatever happened.
		if status := strconv.Itoa(c.usualStatus()); c.usualStatus() >= http.StatusBadRequest && !strings.Contains(text, status) && !strings.Contains(text, ": ") {
			text += ", status " + status
		}
		return text
	case c.status != 0 && len(routes) == 1:
		return fmt.Sprintf("%s answers %d", routes[0], c.status)
	case c.status != 0:
		return fmt.Sprintf("Requests are answered with %d", c.status)
	case c.route != "" && c.kind == KindSurge:
		if status := c.usualStatus(); status >= http.StatusBadRequest {
			return fmt.Sprintf("%s surged, and answers %d", c.route, status)
		}
		return c.route + " surged"
	case c.route != "":
		return c.route
	case c.kind == KindError:
		return "Errors of many kinds rose"
	case c.kind == KindSurge:
		return "Events of " + cmp.Or(c.service, "every kind") + " surged"
	}
	return "Logging of " + cmp.Or(c.instance, c.service)
}

func inQuotes(p *logs.Pattern) string { return withQuotes(p.Template.Headline(maxQuotedChars)) }

// slowSubject names the route of most slow lines, which another line of their request may state, or else their pattern.
func (a *analysis) slowSubject(c *change) string {
	routes, patterns := map[string]int{}, map[*logs.Pattern]int{}
	top := c.pattern
	for _, line := range c.lines {
		if routes[line.Route]++; line.Pattern != nil {
			if patterns[line.Pattern]++; patterns[line.Pattern] > patterns[top] {
				top = line.Pattern
			}
		}
	}
	if routes[""] == len(c.lines) {
		for _, line := range during(a.lines[c.service], logs.Range{From: c.since.Add(-longestLeadUp), To: c.until}) {
			if c.requests[line.TraceID] {
				routes[line.Route]++
			}
		}
	}
	switch names := commonest(routes); {
	case len(names) > 0 && float64(routes[names[0]]) >= mostRequests*float64(len(c.lines)):
		return names[0]
	case len(names) > 0 || top == nil:
		return anyRequest
	}
	return inQuotes(top)
}

// lostLine names the line that a quiet service lost most of.
func (r *run) lostLine(c *change) string {
	if c.pattern != nil || c.instance != "" {
		return ""
	}
	var top *part
	for _, p := range r.analysis.parts {
		if before := (cells{0, c.From}); p.service == c.service && (top == nil || p.counts.sum(before) > top.counts.sum(before)) {
			top = p
		}
	}
	if top == nil {
		return ""
	}
	return ", mostly " + inQuotes(top.pattern)
}

// filled is a change's template with the values that all its events agree on in place
// of their slots, so that a title names the one address that refuses connections.
func (r *run) filled(ctx context.Context, c *change) *pattern.Template {
	template := c.pattern.Template
	var agreed []pattern.Slot
	for i, event := range r.read(ctx, spread(c.lines, maxEventsFilled)) {
		slots := template.Slots([]byte(event.Text()))
		if i == 0 {
			agreed = slots
		}
		for at := range agreed {
			if at >= len(slots) {
				agreed[at].Value = ""
			} else {
				agreed[at].Value = common(agreed[at], slots[at].Value)
			}
		}
	}
	var text strings.Builder
	for _, part := range template.Parts() {
		if part.Slot && len(agreed) > 0 {
			if slot := agreed[0]; readable(slot) {
				part.Text = slot.Value
			}
			agreed = agreed[1:]
		}
		text.WriteString(part.Text)
	}
	if filled, err := pattern.Parse(text.String()); err == nil {
		return filled
	}
	return template
}

// common is a slot's value if another event has it too. Of two URLs, it is the host that they share.
func common(slot pattern.Slot, other string) string {
	if slot.Value == other {
		return other
	}
	if parts := strings.SplitAfterN(other, "/", 4); slot.Name == "url" && len(parts) == 4 && strings.HasPrefix(slot.Value, strings.Join(parts[:3], "")) {
		return strings.Join(parts[:3], "") + "…"
	}
	return ""
}

// readable reports whether a slot's value says more to a reader than its name does.
func readable(slot pattern.Slot) bool {
	return slot.Value != "" && len(slot.Value) <= maxQuotedChars && !strings.ContainsAny(slot.Value, "\n\\") &&
		!slices.Contains([]string{"uuid", "hex", "id", "time", "date"}, slot.Name)
}

// spread picks some items evenly.
func spread[T any](lines []T, limit int) []T {
	if len(lines) <= limit {
		return lines
	}
	picked := make([]T, limit)
	for i := range picked {
		picked[i] = lines[i*len(lines)/limit]
	}
	return picked
}
