package tui

import (
	"strings"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/tui/widget"
)

// serviceInks deals out inks in the order in which services turn up, so that the
// first few, which matter most, never share one.
type serviceInks map[string]widget.Style

func (inks serviceInks) meet(names ...string) {
	for _, name := range names {
		if _, met := inks[name]; !met && len(inks) < maxServiceInks {
			inks[name] = widget.Series(len(inks))
		}
	}
}

func (inks serviceInks) name(service string) widget.Span { return styled(inks[service], service) }

func (inks serviceInks) list(services []string, separator string) line {
	var parts []line
	for _, service := range services {
		parts = append(parts, line{inks.name(service)})
	}
	return widget.Join(widget.Muted.Of(separator), parts...)
}

func levelStyle(level logs.Level) widget.Style {
	switch level {
	case logs.Fatal:
		return widget.Error | widget.Bold
	case logs.Error:
		return widget.Error
	case logs.Warn:
		return widget.Warning
	}
	return widget.Muted
}

func levelName(level logs.Level) widget.Span {
	return styled(levelStyle(level), strings.ToUpper(string(level)))
}

// levelSign tells levels apart by shape, where there is no room for a name.
func levelSign(level logs.Level) widget.Span {
	switch level {
	case logs.Fatal, logs.Error:
		return levelStyle(level).Of("✗")
	case logs.Warn:
		return widget.Warning.Of("▲")
	}
	return widget.Text.Of("●")
}

// rowText is as much of a message as a row can show.
func rowText(message string) string { return message[:min(len(message), maxRowBytes)] }

// templateLine sets a template's slots apart from its words.
func templateLine(text string, ink widget.Style) line {
	template, err := pattern.Parse(text)
	if err != nil {
		return line{styled(ink, text)}
	}
	var out line
	for _, part := range template.Parts() {
		if part.Slot {
			out = append(out, styled(widget.Slot, part.Text))
		} else {
			out = append(out, ink.Of(strings.ReplaceAll(doc.Lines(part.Text), "\n", " ↵ ")))
		}
	}
	return out
}

// messageRow is a message on one row, with the values of its template, if it has one, set apart.
func messageRow(template *pattern.Template, e *logs.Event) line {
	if template == nil || len(e.Message) > maxRowBytes {
		return line{plain(rowText(e.Message))}
	}
	return slotSpans(template, e)
}

// slotSpans sets the values of a template's slots apart in one of its messages.
func slotSpans(template *pattern.Template, e *logs.Event) line {
	values := template.Slots([]byte(e.Message))
	if values == nil && e.Stack != "" {
		values = template.Slots([]byte(e.Message + "\n" + e.Stack))
	}
	var text line
	rest, from := plain(e.Message).Text, 0
	for _, part := range template.Parts() {
		// Passing over the template's words first keeps a short value from being found inside them.
		if !part.Slot {
			for word := range strings.FieldsSeq(part.Text) {
				if at := strings.Index(rest[from:], word); at >= 0 {
					from += at + len(word)
				}
			}
			continue
		}
		if len(values) == 0 {
			break
		}
		value := values[0].Value
		if at := strings.Index(rest[from:], value); at >= 0 {
			text = append(text, widget.Text.Of(rest[:from+at]), widget.Slot.Of(value))
			rest, from = rest[from+at+len(value):], 0
		}
		values = values[1:]
	}
	return append(text, widget.Text.Of(rest))
}

func messageLines(message, stack string, cells int) []line {
	first, rest, _ := strings.Cut(message, "\n")
	return append(line{strong(first)}.Wrap(cells, 0), stackLines(rest+"\n"+stack, cells)...)
}

// stackLines lets the lines that name an exception stand out from the indented frames.
func stackLines(stack string, cells int) []line {
	if stack = strings.Trim(stack, "\n"); stack == "" {
		return nil
	}
	var rows []line
	for _, l := range textLines(stack, widget.Muted) {
		indent := len(l[0].Text) - len(strings.TrimLeft(l[0].Text, " "))
		if indent == 0 {
			l[0].Style = widget.Text
		}
		rows = append(rows, l.Wrap(cells, indent+2)...)
	}
	return rows
}
